package main

import (
	"cmp"
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"seedpipe/pkg/cli"
	"seedpipe/pkg/source"
	"seedpipe/pkg/store"
	"seedpipe/pkg/text"
)

// An answer prints what was read from a store. It returns cli.No for a no.
type answer func(*cli.Output) error

func (c *command) ask(ctx context.Context, env *cli.Env, spec source.Spec) error {
	out, err := c.Open(ctx, c.Format, spec.Location)
	if err != nil {
		return err
	}
	defer out.Abort()
	reply, err := c.consult(ctx, env, spec)
	if err != nil {
		return err
	}
	err = reply(out)
	return cmp.Or(out.Commit(), err)
}

// consult lets go of the store before anything is printed, so that a pager
// cannot keep an ingest waiting.
func (c *command) consult(ctx context.Context, env *cli.Env, spec source.Spec) (answer, error) {
	defer env.Progress(func() string { return "reading the store" })()
	s, err := store.Open(ctx, spec.Location, spec.Options)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	switch {
	case c.Search != nil:
		return c.search(env, s)
	case c.Steps:
		steps, err := s.Steps(c.filter())
		return func(out *cli.Output) error {
			if out.Text {
				return cli.Print(out, steps, store.Steps.Render)
			}
			return printAll(out, steps.Steps, nil)
		}, err
	case c.Pending:
		proposals, err := s.Pending()
		return func(out *cli.Output) error {
			if out.Text && len(proposals) == 0 {
				env.Log.Info().Msg("no proposal is pending")
			}
			return printAll(out, proposals, store.Proposal.Render)
		}, err
	case c.History != nil:
		return lookUp(c.History, s.History)
	}
	return lookUp(c.Get, func(id string) ([]jsontext.Value, bool, error) {
		object, found, err := s.Get(id, !c.NoLinks)
		return []jsontext.Value{object}, found, err
	})
}

func (c *command) search(env *cli.Env, s *store.Store) (answer, error) {
	query := store.Query{Text: *c.Search, Phrase: c.Phrase, Filter: c.filter(), Limit: *cmp.Or(c.Limit, new(20))}
	if c.Count {
		query.Limit = 1
	}
	hits, err := s.Search(query)
	return func(out *cli.Output) (err error) {
		switch {
		case c.Count:
			err = cli.Print(out, map[string]int{"total": hits.Total}, func(map[string]int, text.Style) string { return text.Count(hits.Total, "hit") + "\n" })
		case hits.Total == 0 && out.Text:
			env.Log.Info().Msg("no hit")
		default:
			if err = cmp.Or(printAll(out, hits.Results, store.Hit.Render), out.Flush()); err == nil && len(hits.Results) < hits.Total {
				env.Log.Info().Msgf("%d of %d hits; --limit 0 prints all", len(hits.Results), hits.Total)
			}
		}
		return cmp.Or(err, noUnless(hits.Total > 0))
	}, err
}

func lookUp(ids []string, find func(id string) ([]jsontext.Value, bool, error)) (answer, error) {
	var lines []jsontext.Value
	foundAll := true
	for _, id := range ids {
		objects, found, err := find(id)
		if err != nil {
			return nil, err
		}
		lines, foundAll = append(lines, objects...), foundAll && found
	}
	return func(out *cli.Output) error { return cmp.Or(printAll(out, lines, nil), noUnless(foundAll)) }, nil
}

func noUnless(yes bool) error {
	if yes {
		return nil
	}
	return cli.No
}

func printAll[T any](out *cli.Output, results []T, render func(T, text.Style) string) error {
	for _, result := range results {
		if err := cli.Print(out, result, render); err != nil {
			return err
		}
	}
	return nil
}
