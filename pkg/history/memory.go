package history

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"time"

	"seedpipe/pkg/coherence"
	"seedpipe/pkg/text"
)

const (
	// mostUnsent keeps a dead webhook and a flapping source from swelling every line.
	mostUnsent    = 20
	longestNotice = 2000
	// wholeCheck stands in for the objects after a failure, which befalls them all.
	wholeCheck = ""
)

// An entry is a line of the file.
type entry struct {
	coherence.Verdict
	Memory *memory `json:"memory,omitzero"`
}

// memory is what a run hands on besides its last verdict.
type memory struct {
	// Others has the spell of each object but that verdict's.
	Others map[string]spell `json:"others,omitempty"`
	// Told has, for each object, the state of the last notice that was made.
	Told map[string]string `json:"told,omitempty"`
	// Unsent are the notices not yet delivered. Skipped counts those that did not fit.
	Unsent  []string `json:"unsent,omitempty"`
	Skipped int      `json:"skipped,omitzero"`
}

// A spell is a state, and when it began.
type spell struct {
	State string    `json:"state"`
	Since time.Time `json:"since"`
}

// past is what the file says of earlier runs.
type past struct {
	spells map[string]spell
	memory
}

func subject(v *coherence.Verdict) string {
	if v.Status == coherence.Failed {
		return wholeCheck
	}
	return v.Object
}

func stateOf(v *coherence.Verdict) string {
	digest := sha256.Sum256([]byte(v.State()))
	return hex.EncodeToString(digest[:8])
}

// advance sets each verdict's Since, and returns the memory for the next run.
func (p past) advance(verdicts []*coherence.Verdict, notifier *Notifier) *memory {
	next := &memory{Others: map[string]spell{}, Told: map[string]string{}, Unsent: p.Unsent, Skipped: p.Skipped}
	failed := verdicts[0].Status == coherence.Failed
	if !failed {
		maps.Copy(next.Others, p.spells)
		delete(next.Others, wholeCheck)
	}
	if !failed || notifier == nil {
		maps.Copy(next.Told, p.Told)
	}
	for _, v := range verdicts {
		current := spell{stateOf(v), v.CheckedAt}
		if before := p.spells[subject(v)]; before.State == current.State && !before.Since.IsZero() {
			current.Since = before.Since
		}
		v.Since, next.Others[subject(v)] = current.Since, current
		if notifier != nil {
			delete(next.Told, wholeCheck)
			next.tell(v, p.Told, notifier)
		}
	}
	delete(next.Others, subject(verdicts[len(verdicts)-1]))
	return next
}

// tell queues a notice, unless the state is the one last told, or all is well
// from the start. A run without a notifier tells nobody, and so changes nothing here.
func (m *memory) tell(v *coherence.Verdict, told map[string]string, notifier *Notifier) {
	before, known := told[subject(v)]
	if !known {
		before, known = told[wholeCheck]
	}
	state := fmt.Sprintf("%s %t", stateOf(v), v.Passed)
	if m.Told[subject(v)] = state; state == before || !known && v.Passed {
		return
	}
	m.Unsent = append(m.Unsent, text.Cut(notifier.Word(v), longestNotice))
}

// send delivers the queue in order. What is left after a failure is trimmed to
// its first notice, which tells when the trouble began, and the newest.
func (m *memory) send(ctx context.Context, notifier *Notifier) error {
	for ; notifier != nil && len(m.Unsent) > 0; m.Unsent, m.Skipped = m.Unsent[1:], 0 {
		notice := m.Unsent[0]
		if m.Skipped > 0 {
			notice = fmt.Sprintf("(%s after this one could not be sent; see coherent --timeline)\n%s", text.Count(m.Skipped, "notice"), notice)
		}
		if err := notifier.Send(ctx, notice); err != nil {
			surplus := max(0, len(m.Unsent)-mostUnsent)
			m.Unsent, m.Skipped = slices.Delete(m.Unsent, 1, 1+surplus), m.Skipped+surplus
			return err
		}
	}
	return nil
}
