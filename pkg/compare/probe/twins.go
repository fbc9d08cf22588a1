package probe

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"

	"seedpipe/pkg/compare/fingerprint"
	"seedpipe/pkg/record"
	"seedpipe/pkg/source"
)

// mostTwinCapacity keeps large sketches from being held a third time, for the common records.
const mostTwinCapacity = 2000

// readTwins is the fast path for two local files that are read alike: what they
// have in common is parsed and hashed once, and counts for both. If it does not
// apply, or meets any fault, it leaves each to be read on its own.
func (r *run) readTwins(ctx context.Context, s *set) {
	// Names are folded after a reading of their own.
	if !s.isWhole || len(s.probes) != 2 || r.Listed || s.Rules.FoldNames || r.Capacity > mostTwinCapacity {
		return
	}
	if !s.probes[0].mayBeTwin() || !s.probes[1].mayBeTwin() {
		return
	}
	endTurn, err := r.awaitTurn(ctx, true)
	if err != nil {
		return
	}
	defer endTurn()

	var readings [2]*reading
	for i, p := range s.probes {
		if p.isSetAside && r.open(ctx, p) != nil || !p.hasTwinReader {
			return
		}
		readings[i], err = p.site.(*local).beginReading(ctx, r.orderFor(s, p), p.line)
		if err != nil {
			return
		}
		defer readings[i].reader.Close()
	}
	twins := s.probes[0].twinReader().Twins(readings[1].site.table.Reader)
	if twins == nil || !areAlike(readings[0], readings[1]) {
		return
	}
	readings[0].outcome, readings[1].outcome = twins.Outcomes[0], twins.Outcomes[1]
	err = r.readTogether(ctx, s, readings, twins)
	for i, p := range s.probes {
		if err == nil {
			p.takeTwin(ctx, readings[i])
			continue
		}
		p.found = readings[i].findings()
		p.forget()
		_ = p.setAside(ctx) // Each is opened again, and then tells its own fault, with the line.
	}
}

func (p *probe) takeTwin(ctx context.Context, g *reading) {
	err := g.complete(ctx)
	p.isRead, p.found = true, g.findings()
	if err := cmp.Or(err, p.site.close(ctx)); err != nil {
		p.fail(err)
	}
}

// twinReader returns nil unless the source is open here, and has one.
func (p *probe) twinReader() source.TwinReader {
	here, isHere := p.site.(*local)
	if !isHere {
		return nil
	}
	reader, _ := here.table.Reader.(source.TwinReader)
	return reader
}

// mayBeTwin needs a source that starts from its beginning when it is opened again, as /dev/stdin may not.
func (p *probe) mayBeTwin() bool {
	return p.isLocal && p.err == nil && p.hasTwinReader && !strings.HasPrefix(p.Location, "/dev/")
}

// areAlike reports whether a record would add the same to either fingerprint.
func areAlike(a, b *reading) bool {
	jobA, jobB := a.job, b.job
	jobA.Kept, jobB.Kept = nil, nil
	return a.reader.ChangesNothing() && b.reader.ChangesNothing() && reflect.DeepEqual(jobA, jobB)
}

// readTogether gives each of readings its result.
func (r *run) readTogether(ctx context.Context, s *set, readings [2]*reading, twins *source.Twins) error {
	jobs := [...]fingerprint.Job{
		record.FirstTwin: readings[0].job, record.SecondTwin: readings[1].job, record.BothTwins: readings[0].job,
	}
	jobs[record.BothTwins].Kept = nil // No value of theirs can differ.
	sinks := make([]record.TwinSinks, r.workers)
	if s.detail != nil && twins.ReadBlocks != nil { // Blocks come in no order.
		sinks = sinks[:1]
	}
	sources := [...]int64{record.FirstTwin: 1, record.SecondTwin: 1, record.BothTwins: 2}
	var builders [len(jobs)][]*fingerprint.Builder
	blockSinks := make([]record.TwinBlockSinks, len(sinks))
	for i := range sinks {
		if s.detail != nil {
			var writers [2]*fingerprint.DetailWriter
			writers, sinks[i].EndBatch = s.newTwinWriters(len(sinks) > 1)
			jobs[record.FirstTwin].Detail, jobs[record.SecondTwin].Detail = writers[0], writers[1]
			jobs[record.BothTwins].Detail = writers[0].And(writers[1])
		}
		for owner, job := range jobs {
			if record.TwinOwner(owner) == record.BothTwins && readings[0].Selection != nil { // Only what differs is wanted.
				continue
			}
			builder := fingerprint.NewBuilder(job)
			builders[owner] = append(builders[owner], builder)
			sinks[i].ByOwner[owner] = readings[0].site.sinkFor(builder, sources[owner])
			blockSinks[i][owner] = readings[0].site.blockSinkFor(builder, sources[owner])
		}
	}
	var err error
	if twins.ReadBlocks != nil {
		err = twins.ReadBlocks(ctx, blockSinks)
	} else {
		err = twins.Read(ctx, sinks)
	}
	if err != nil {
		return err
	}
	for i, reading := range readings {
		if err := reading.sum(slices.Concat(builders[i], builders[record.BothTwins])); err != nil {
			return err
		}
	}
	return nil
}
