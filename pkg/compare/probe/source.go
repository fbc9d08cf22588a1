package probe

import (
	"cmp"
	"context"
	"time"

	"seedpipe/pkg/compare/fingerprint"
	"seedpipe/pkg/compare/structure"
	"seedpipe/pkg/source"
)

// A probe is a source on its way to its line.
type probe struct {
	Source
	line    *fingerprint.Line
	listing listing
	// declared is what it says of itself before it is read. It is nil if it could not be opened.
	declared *declaration
	// isLocal says that it can be opened again, and takes only this machine's time to read.
	isLocal bool
	// isSetAside says that it has been closed until its turn comes.
	isSetAside bool
	// hasTwinReader says that it is a source.TwinReader, and isRead that it has been read with its twin.
	hasTwinReader, isRead bool
	// structure, if set, is read in the place of its records.
	structure *structure.Listing
	// pairedAs, which is set among tables, returns the shared name of another table of its source, and the Rename there.
	pairedAs func(table) (name string, rename map[string]string)
	// err is why it is unreachable.
	err   error
	found findings
	// unread is its line as it was before the reading, and repeats the order of a reading that is repeated.
	unread  fingerprint.Line
	repeats *order
	lane    lane
	// isPartImplied says that it stands for all its tables only because another source does.
	isPartImplied bool
}

func (p *probe) fail(err error) {
	p.err = err
	p.line.Fail(err)
}

// forget discards the records that were kept.
func (p *probe) forget() {
	if p.found.ledger != nil {
		p.found.ledger.Close()
		p.found.ledger = nil
	}
}

// begin learns what the source declares, and then asks git.
func (r *run) begin(ctx context.Context, p *probe) {
	p.line.CheckedAt = now()
	if err := r.declare(ctx, p); err != nil {
		p.fail(err)
	}
	p.askGit(ctx)
}

func now() time.Time { return time.Now().UTC().Truncate(time.Second) }

// declare leaves a local source closed where there are many, until its turn comes.
func (r *run) declare(ctx context.Context, p *probe) error {
	p.isLocal = !r.Kinds.IsLive(p.Spec)
	if !p.isLocal || r.holdsOpen {
		return r.open(ctx, p)
	}
	if err := r.local.Acquire(ctx, 1); err != nil {
		return err
	}
	defer r.local.Release(1)
	if err := r.open(ctx, p); err != nil {
		return err
	}
	return p.setAside(ctx)
}

func (p *probe) setAside(ctx context.Context) error {
	p.isSetAside = true
	return p.site.close(ctx)
}

// open opens the source and its one table.
func (r *run) open(ctx context.Context, p *probe) error {
	// A cluster has empty partitions, and reports failures itself.
	err := r.list(ctx, p, opening{Spec: p.Spec, MayBeEmpty: r.Run != "", IsShard: r.Shard.Count > 0})
	if err == nil && p.declared == nil { // It is set only once, since the other sources read it side by side.
		p.declared = p.listing.Declared
	}
	p.isSetAside, p.hasTwinReader = false, p.twinReader() != nil
	return err
}

func (r *run) list(ctx context.Context, p *probe, o opening) (err error) {
	if p.Err != nil {
		p.listing, err = presume(r.Kinds.Named(p.Kind), p.Spec), p.Err
	} else {
		p.listing, err = p.site.open(ctx, o)
	}
	p.line.Kind = string(cmp.Or(p.listing.Kind, p.Kind, source.KindName("unknown")))
	return err
}

// askGit does not fail the source if git fails.
func (p *probe) askGit(ctx context.Context) {
	if p.Git == (repository{}) {
		return
	}
	head, err := p.Git.Head(ctx, p.Timeout)
	p.line.GitHead, p.line.GitHeadDate, p.line.GitError = head.Hash, head.Date, ""
	if err != nil {
		p.line.GitError = err.Error()
	}
}

// finish completes the line of a source that has begun.
func (r *run) finish(ctx context.Context, s *set, p *probe, tidy fingerprint.Rules) {
	defer p.endDetail()
	if p.line.Rules == nil {
		tidy.Rename = p.Rename
		p.line.Rules = &tidy
	}
	if p.declared == nil || p.err != nil || p.isRead {
		return
	}
	if err := r.readInTurn(ctx, s, p); err != nil {
		p.fail(err)
	}
}

// awaitTurn returns when another source may be read. The caller then ends its turn.
func (r *run) awaitTurn(ctx context.Context, isLocal bool) (end func(), err error) {
	var cores int64
	if isLocal {
		cores = 1
		if err := r.local.Acquire(ctx, cores); err != nil {
			return nil, err
		}
	}
	if err := r.reading.Acquire(ctx, 1); err != nil {
		r.local.Release(cores)
		return nil, err
	}
	return func() {
		r.reading.Release(1)
		r.local.Release(cores)
	}, nil
}

func (r *run) readInTurn(ctx context.Context, s *set, p *probe) error {
	endTurn, err := r.awaitTurn(ctx, p.isLocal)
	if err != nil {
		return err
	}
	defer endTurn()
	if p.isSetAside {
		if err := r.open(ctx, p); err != nil {
			return err
		}
	}
	var detail *fingerprint.DetailWriter
	switch {
	case s.detail != nil:
		detail = s.newDetailWriter(p)
	case r.Listed:
		detail = fingerprint.NewDetailCollector(p.line)
	}
	p.found, err = p.site.read(ctx, r.orderFor(s, p), p.line, detail)
	return err
}
