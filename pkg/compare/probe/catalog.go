package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"seedpipe/pkg/compare/fingerprint"
	"seedpipe/pkg/source"
	"seedpipe/pkg/text"
)

// A catalog is one source's tables. Its probe has the source open, or has failed.
type catalog struct {
	*probe
	// chosen are those that its #PART stands for, and tables the same by their objects' names.
	chosen []table
	tables map[string]table
	// beside is what the source holds besides those.
	beside aside
}

// openAllTables opens sources of which one has a #PART with a *. That is implied for those without one.
func (r *run) openAllTables(ctx context.Context, object Object) *set {
	s := r.newSet(object)
	begin := func(p *probe) {
		p.line.CheckedAt = now()
		if p.Part == "" {
			p.Part, p.isPartImplied = source.AllTables, true
		}
		if err := r.list(ctx, p, opening{Spec: p.Spec, ListsOnly: true}); err != nil {
			p.fail(err)
		}
		p.askGit(ctx)
	}
	each(len(s.probes), true, func(i int) { begin(s.probes[i]) })
	return r.expandSaved(ctx, s, begin)
}

// listCatalogs lists the tables of sources that were opened, and forgets that they had too many.
func listCatalogs(ctx context.Context, whole *set) []*catalog {
	catalogs := make([]*catalog, len(whole.probes))
	holders := whole.countHolders()
	each(len(catalogs), true, func(i int) {
		c := &catalog{probe: whole.probes[i]}
		catalogs[i] = c
		if !c.listing.IsOpen || c.err != nil && !errors.Is(c.err, source.ErrNeedsPart) {
			return
		}
		c.chosen = slices.Clone(c.listing.Tables)
		for _, entry := range c.listing.Pairable {
			if holders[c.holderName(entry)] > 1 {
				c.chosen = append(c.chosen, entry)
			}
		}
		c.err = nil
		if whole.only == nil {
			c.beside, c.err = c.site.choose(ctx, c.chosen)
		}
		if c.err != nil {
			c.chosen = nil
		}
		if c.beside.LeftOut != nil && !c.isPartImplied {
			// A line without the member unread has no digest under a #PART, and must still compare.
			c.beside.LeftOut = &fingerprint.LeftOut{In: c.beside.LeftOut.In}
		}
	})
	return catalogs
}

// countHolders counts, for each table's name, the sources that have such a table to compare.
func (s *set) countHolders() map[string]int {
	holders := map[string]int{}
	for _, p := range s.probes {
		for _, entry := range slices.Concat(p.listing.Tables, p.listing.Pairable) {
			holders[p.holderName(entry)]++
		}
	}
	return holders
}

// holderName is without the schema, which may prove not to count.
func (p *probe) holderName(t table) string { return source.FoldTable(p.renamedTable(t, t.OwnName())) }

// sharePairedTables reports whether sources have more than one table in common, though each has only one of its own.
func (s *set) sharePairedTables() bool {
	holders := s.countHolders()
	return slices.ContainsFunc(s.probes, func(p *probe) bool {
		return slices.ContainsFunc(p.listing.Pairable, func(t table) bool { return holders[p.holderName(t)] > 1 })
	})
}

// choosesTables reports whether the user has said which of a database's tables count. Their names then matter,
// even if one is left.
func (s *set) choosesTables() bool {
	isChosenFrom := func(p *probe) bool { return p.listing.IsDatabase && p.ChoosesTables() }
	isOneTable := func(p *probe) bool {
		return p.Part != "" || p.err == nil && !p.listing.IsDatabase && len(p.listing.Tables) == 0
	}
	return len(s.probes) > 1 && slices.ContainsFunc(s.probes, isChosenFrom) && !slices.ContainsFunc(s.probes, isOneTable)
}

func (c *catalog) describeNoMatch() string {
	pattern := text.Quote(cmp.Or(c.Part, source.AllTables))
	if c.ChoosesTables() {
		pattern += " under the given include and exclude"
	}
	return fmt.Sprintf("no table matches %s; it has %s", pattern, text.List(c.beside.Names))
}
