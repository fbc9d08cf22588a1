package store

import (
	"sync/atomic"

	"seedpipe/pkg/text"
)

// Progress tells another goroutine how far the work is. The zero value is
// ready, and a nil one follows nothing.
type Progress struct {
	stage   atomic.Pointer[string]
	records atomic.Int64
}

func (p *Progress) String() string {
	stage, records := p.stage.Load(), p.records.Load()
	switch {
	case stage == nil:
		return "opening the store"
	case records == 0:
		return *stage
	}
	return *stage + ", " + text.Count(records, "record")
}

func (p *Progress) begin(stage string) {
	if p != nil {
		p.records.Store(0)
		p.stage.Store(&stage)
	}
}

func (p *Progress) advance() {
	if p != nil {
		p.records.Add(1)
	}
}
