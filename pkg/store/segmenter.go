package store

import (
	"seedpipe/pkg/record"
	"seedpipe/pkg/record/seed"
	"seedpipe/pkg/store/search"
)

const (
	// maxSegmentSize bounds the memory that indexing takes, in bytes.
	maxSegmentSize = 40 << 20
	// A parcel is sent when it holds parcelSize bytes, and so many may wait.
	parcelSize     = 128 << 10
	waitingParcels = 32
)

// A segmenter turns records into segments of the index. Another core finds their
// terms, while its caller goes on with the database and sorts each full segment.
type segmenter struct {
	// save receives each segment, on the caller's goroutine.
	save     func(search.Segment) error
	filling  *parcel
	parcels  chan *parcel
	segments chan *search.SegmentBuilder
	stopped  chan struct{}
}

// A parcel is copies of some records.
type parcel struct {
	notes  []*seed.Note
	docs   []int64
	fields []record.Field
	bytes  []byte
}

// startSegmenter returns a segmenter that the caller stops.
func startSegmenter(save func(search.Segment) error) *segmenter {
	s := &segmenter{
		save:     save,
		filling:  &parcel{},
		parcels:  make(chan *parcel, waitingParcels),
		segments: make(chan *search.SegmentBuilder),
		stopped:  make(chan struct{}),
	}
	go s.work()
	return s
}

func (s *segmenter) work() {
	defer close(s.segments)
	var indexer search.Indexer
	builder := new(search.SegmentBuilder)
	for {
		var p *parcel
		select {
		case p = <-s.parcels:
		case <-s.stopped:
			return
		}
		isLast := p == nil
		if !isLast {
			for i, n := range p.notes {
				indexer.Add(builder, n, p.docs[i])
			}
		}
		if isLast || builder.Size() >= maxSegmentSize {
			select {
			case s.segments <- builder:
				builder = new(search.SegmentBuilder)
			case <-s.stopped:
				return
			}
		}
		if isLast {
			return
		}
	}
}

// add takes a copy of a record. Documents must come in ascending order.
func (s *segmenter) add(n *seed.Note, doc int64) error {
	p := s.filling
	start := len(p.fields)
	for _, f := range n.Fields {
		f.Name = p.keep(f.Name)
		f.Value = p.keep(f.Value)
		p.fields = append(p.fields, f)
	}
	kept := seed.NoteOf(seed.Fields(p.fields[start:]), n.Collection)
	kept.File = n.File
	p.notes = append(p.notes, kept)
	p.docs = append(p.docs, doc)
	if len(p.bytes) < parcelSize {
		return nil
	}
	s.filling = &parcel{fields: make([]record.Field, 0, len(p.fields)), bytes: make([]byte, 0, parcelSize+parcelSize/8)}
	if err := s.send(p); err != nil {
		return err
	}
	// Huge records must not pile up: the empty parcels push this one out of the queue.
	for range min(len(p.bytes)/parcelSize-1, waitingParcels) {
		if err := s.send(&parcel{}); err != nil {
			return err
		}
	}
	return nil
}

func (p *parcel) keep(b []byte) []byte {
	start := len(p.bytes)
	p.bytes = append(p.bytes, b...)
	return p.bytes[start:]
}

// send hands a parcel over, or nil for the end, and saves the segments that are ready meanwhile.
func (s *segmenter) send(p *parcel) error {
	for {
		select {
		case s.parcels <- p:
			return nil
		case full := <-s.segments:
			if err := s.save(full.Finish()); err != nil {
				return err
			}
		}
	}
}

// finish saves the remaining segments.
func (s *segmenter) finish() error {
	for _, p := range []*parcel{s.filling, nil} {
		if err := s.send(p); err != nil {
			return err
		}
	}
	for builder := range s.segments {
		segment := builder.Finish()
		if len(segment.Docs) == 0 {
			continue
		}
		if err := s.save(segment); err != nil {
			return err
		}
	}
	return nil
}

func (s *segmenter) stop() { close(s.stopped) }
