package store

import (
	"cmp"

	"github.com/ncruces/go-sqlite3"

	"seedpipe/pkg/record"
	"seedpipe/pkg/seed"
)

// Steps count the records of each step, ascending, and last those without one.
type Steps struct {
	Steps []Step `json:"steps"`
	// Total is the sum of their counts.
	Total int64 `json:"total_theories"`
}

// A Step counts the records of one step.
type Step struct {
	Step  *int64 `json:"step"`
	Count int64  `json:"count"`
	Tiers struct {
		Proven      int64 `json:"proven"`
		Hypothesis  int64 `json:"hypothesis"`
		Speculative int64 `json:"speculative"`
	} `json:"tiers"`
}

// Steps counts the records that a filter selects.
func (s *Store) Steps(filter seed.Filter) (Steps, error) {
	const query = `
		SELECT step, count(*), sum(tier = 'proven'), sum(tier = 'hypothesis'), sum(tier = 'speculative')
		FROM (SELECT iif(typeof(step) = 'integer', step, NULL) AS step, tier FROM theories)
		WHERE ?1 IN ('', tier) AND (?2 IS NULL OR step >= ?2) AND (?3 IS NULL OR step <= ?3)
		GROUP BY step ORDER BY step NULLS LAST`
	var all Steps
	if err := filter.Check(); err != nil {
		return all, err
	}
	err := s.each(query, func(stmt *sqlite3.Stmt) error {
		step := Step{Count: stmt.ColumnInt64(1)}
		if stmt.ColumnType(0) != sqlite3.NULL {
			step.Step = new(stmt.ColumnInt64(0))
		}
		step.Tiers.Proven, step.Tiers.Hypothesis, step.Tiers.Speculative = stmt.ColumnInt64(2), stmt.ColumnInt64(3), stmt.ColumnInt64(4)
		all.Steps, all.Total = append(all.Steps, step), all.Total+step.Count
		return nil
	}, textValue(filter.Tier), optional(filter.StepMin), optional(filter.StepMax))
	return all, cmp.Or(err, s.verify())
}

func optional(n *int64) record.Field {
	if n == nil {
		return record.Field{}
	}
	return numberValue(*n)
}

// Status is a store's account of itself, under the names that a kernel's own
// status tool uses.
type Status struct {
	Total int64 `json:"totalTheories"`
	// Categories counts the records that have a category.
	Categories map[string]int64 `json:"categories,omitempty"`
}

// Status counts the records.
func (s *Store) Status() (Status, error) {
	status := Status{Categories: map[string]int64{}}
	err := s.each("SELECT category, count(*) FROM "+s.table()+" GROUP BY category", func(stmt *sqlite3.Stmt) error {
		if status.Total += stmt.ColumnInt64(1); stmt.ColumnType(0) != sqlite3.NULL {
			status.Categories[stmt.ColumnText(0)] = stmt.ColumnInt64(1)
		}
		return nil
	})
	return status, cmp.Or(err, s.verify())
}
