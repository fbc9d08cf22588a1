package probe

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"seedpipe/pkg/fingerprint"
	"seedpipe/pkg/freshness"
	"seedpipe/pkg/record"
	"seedpipe/pkg/seed"
	"seedpipe/pkg/source"
	"seedpipe/pkg/source/all"
	"seedpipe/pkg/text"
)

// A probe is a source on its way to its line.
type probe struct {
	Source
	src  *source.Source // nil if it could not be opened
	line *fingerprint.Line
}

// begin opens the source, and then asks git, whose failure is not the source's.
func (p *probe) begin(ctx context.Context) {
	if p.open(ctx); p.Git == (freshness.Repo{}) {
		return
	}
	head, err := p.Git.Head(ctx, p.Timeout)
	if p.line.GitHead, p.line.GitHeadDate, p.line.GitError = head.Hash, head.Date, ""; err != nil {
		p.line.GitError = err.Error()
	}
}

func (p *probe) open(ctx context.Context) {
	p.line.CheckedAt = time.Now().UTC().Truncate(time.Second)
	if p.Err != nil {
		p.line.Kind = string(p.Kind)
		p.line.Fail(p.Err.Error())
		return
	}
	src, err := all.Open(ctx, p.Spec)
	if err != nil {
		kind, _ := all.Detect(p.Spec) // Open has reported why there may be none.
		p.line.Kind = string(cmp.Or(kind, p.Kind, "unknown"))
		p.line.Fail(err.Error())
		return
	}
	p.src, p.line.Kind = src, string(src.Kind)
	if src.Fingerprint != nil {
		if err := p.adopt(ctx); err != nil {
			p.line.Fail(err.Error())
		}
	}
}

// finish completes the line of a source that has been opened, and closes it.
func (r *run) finish(ctx context.Context, s *set, p *probe) {
	if p.line.Rules == nil {
		rules := s.Rules
		rules.Rename = p.Rename
		p.line.Rules = &rules
	}
	if p.src == nil {
		return
	}
	var err error
	switch {
	case p.src.Fingerprint != nil:
		if p.line.Reachable && r.NoSketch {
			p.line.Fingerprint.Sketch = nil
		}
		if p.line.IsFull() {
			p.vetAdopted(s)
		}
	case p.src.Summary != nil:
		p.summarise(s.Expected)
	default:
		err = r.read(ctx, s, p)
	}
	if err = cmp.Or(err, p.src.Close()); err != nil {
		p.line.Fail(err.Error())
	}
}

func (p *probe) summarise(expected map[string]string) {
	summary := p.src.Summary
	f := &fingerprint.Fingerprint{
		Flavour: fingerprint.Partial, Count: summary.Count, LatestID: summary.LatestID,
		PayloadKeys: slices.Sorted(maps.Keys(summary.Payload)),
	}
	if summary.Categories != nil {
		f.Categories = fingerprint.HashCategories(summary.Categories)
	}
	p.line.Reachable, p.line.Fingerprint = true, f
	p.warnOfContract(expected)
}

func (r *run) read(ctx context.Context, s *set, p *probe) error {
	if err := r.reading.Acquire(ctx, 1); err != nil {
		return err
	}
	defer r.reading.Release(1)

	rules := p.line.Rules
	naming := record.Naming{Key: rules.Key, Rename: rules.Rename, Exact: rules.Exact}
	if rules.Profile == fingerprint.Seed {
		rules.Key = []string{"id"}
	} else if len(rules.Key) == 0 {
		for _, name := range p.src.Key {
			rules.Key = append(rules.Key, naming.Fold(naming.Renamed(name)))
		}
	}
	job := fingerprint.Job{Rules: *rules, Category: s.CategoryField, Untyped: p.src.Untyped, NoSketch: r.NoSketch}
	if r.Detail != nil {
		job.Detail = fingerprint.NewDetailWriter(detailOutput{r}, p.line)
	}
	builders, sinks := make([]*fingerprint.Builder, r.workers), make([]record.Sink, r.workers)
	for i := range builders {
		builders[i] = fingerprint.NewBuilder(job)
		if sinks[i] = builders[i].Add; rules.Profile == fingerprint.Seed {
			sinks[i] = mapped(seed.NewMapper(naming, p.src), sinks[i])
		}
		sinks[i] = r.counted(sinks[i])
	}
	if err := p.src.Read(ctx, sinks...); err != nil {
		return err
	}
	declared := p.src.Columns
	if rules.Profile == fingerprint.Seed {
		declared = nil // The mapping has renamed some of them.
	}
	result, err := fingerprint.Finish(builders, declared)
	if err == nil && result.Count == 0 {
		err = p.checkHeader(naming)
	}
	if err != nil {
		return err
	}
	rules.Key = result.Key
	p.line.Reachable, p.line.Fingerprint, p.line.Untyped = true, result.Fingerprint, p.src.Untyped
	if !p.AsIngested {
		p.line.Approved = p.src.Approved
	}
	p.warnOfReading(result.Damage, s.BodyOnly)
	return nil
}

// checkHeader refuses CSV without records whose header lacks the key. Any one
// line of text, an error message too, would pass for that.
func (p *probe) checkHeader(naming record.Naming) error {
	if !p.src.Untyped || len(p.src.Columns) == 0 {
		return nil
	}
	var header record.Record
	for _, name := range p.src.Columns {
		header.Fields = append(header.Fields, record.Field{Name: []byte(name), Kind: record.Text})
	}
	if _, err := record.NewResolver(naming).Resolve(&header); err != nil {
		return fmt.Errorf("%s: the only row is no header, since it lacks the key; it has %s; if it is one, choose with --key",
			p.line.Name, text.List(p.src.Columns))
	}
	return nil
}

func mapped(mapper *seed.Mapper, sink record.Sink) record.Sink {
	return func(rec *record.Record) error {
		rec, err := mapper.Map(rec)
		if err != nil {
			return err
		}
		return sink(rec)
	}
}

// counted adds to r.Read in batches, so that the cores do not fight over it.
func (r *run) counted(sink record.Sink) record.Sink {
	if r.Read == nil {
		return sink
	}
	const batch = 1000
	local := new(struct {
		n int
		_ record.Pad
	})
	return func(rec *record.Record) error {
		if local.n++; local.n%batch == 0 {
			r.Read.Add(batch)
		}
		return sink(rec)
	}
}

// detailOutput remembers a failure to write, which is the run's and not a source's.
type detailOutput struct{ *run }

func (d detailOutput) Write(p []byte) (n int, err error) {
	if d.detailErr == nil {
		n, d.detailErr = d.Detail.Write(p)
	}
	return n, d.detailErr
}
