package probe

import (
	"bytes"
	"cmp"
	"io"

	"seedpipe/pkg/compare/fingerprint"
	"seedpipe/pkg/record"
)

// detailChunk is how many bytes of record lines are passed on at once.
const detailChunk = 256 << 10

// detailOutput writes whole lines while the next ones are made. It remembers a failure to write, which is the
// run's and not a source's. It is for one goroutine at a time.
type detailOutput struct {
	out              io.Writer
	filling, writing []byte
	// done is set while a chunk is being written.
	done chan error
	err  error
}

func (d *detailOutput) Write(lines []byte) (int, error) {
	d.filling = append(d.filling, lines...)
	if len(d.filling) >= detailChunk {
		d.pass()
	}
	return len(lines), d.err
}

// pass waits for the chunk before, and begins to write the one that has been filled.
func (d *detailOutput) pass() {
	if d.done != nil {
		d.err, d.done = <-d.done, nil
	}
	d.writing, d.filling = d.filling, d.writing[:0]
	if d.err != nil || len(d.writing) == 0 {
		return
	}
	chunk, done := d.writing, make(chan error, 1)
	d.done = done
	go func() {
		_, err := d.out.Write(chunk)
		done <- err
	}()
}

// finish writes what is left. d may be nil.
func (d *detailOutput) finish() error {
	if d == nil {
		return nil
	}
	d.pass()
	d.pass()
	return d.err
}

// A lane takes the record lines of one source, whole ones in each Write. It passes them on in long runs,
// since a reader is slow where those of two sources alternate.
type lane struct {
	out     io.Writer
	waiting []byte
	// taken counts its lines. repeated is how many of the next ones it has had already, from a reading that was given up.
	taken, repeated int64
}

func (l *lane) Write(lines []byte) (int, error) {
	fresh := lines
	for ; l.repeated > 0 && len(fresh) > 0; l.repeated-- {
		_, fresh, _ = bytes.Cut(fresh, []byte("\n"))
	}
	l.taken += int64(bytes.Count(fresh, []byte("\n")))
	l.waiting = append(l.waiting, fresh...)
	if len(l.waiting) < detailChunk {
		return len(lines), nil
	}
	return len(lines), l.flush()
}

func (l *lane) flush() error {
	_, err := l.out.Write(l.waiting)
	l.waiting = l.waiting[:0]
	return err
}

// openLane begins a reading of p from its start. The caller ends with endDetail.
func (s *set) openLane(p *probe) *lane {
	p.lane.out, p.lane.repeated = s.detail, p.lane.taken
	return &p.lane
}

func (s *set) newDetailWriter(p *probe) *fingerprint.DetailWriter {
	return fingerprint.NewDetailWriter(s.openLane(p), p.line)
}

// newTwinWriters returns one worker's writers for both sources. If there are other workers, the
// lines wait for endBatch, so that they keep the order of the records.
func (s *set) newTwinWriters(hasOthers bool) (writers [2]*fingerprint.DetailWriter, endBatch func() error) {
	if !hasOthers {
		return [2]*fingerprint.DetailWriter{s.newDetailWriter(s.probes[0]), s.newDetailWriter(s.probes[1])}, nil
	}
	lanes := [2]*lane{s.openLane(s.probes[0]), s.openLane(s.probes[1])}
	batch := new(struct {
		lines [2]bytes.Buffer
		_     record.Pad
	})
	for side, p := range s.probes {
		writers[side] = fingerprint.NewDetailWriter(&batch.lines[side], p.line)
	}
	return writers, func() error {
		_, errFirst := batch.lines[0].WriteTo(lanes[0])
		_, errSecond := batch.lines[1].WriteTo(lanes[1])
		return cmp.Or(errFirst, errSecond)
	}
}

func (p *probe) endDetail() {
	if p.lane.out != nil {
		_ = p.lane.flush() // The output remembers a failure.
		p.lane.waiting = nil
	}
}
