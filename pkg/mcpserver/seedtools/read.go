// Package seedtools offers a store over MCP, under the names of rei-memory-mcp.
// Each call opens the store anew, and so sees the latest ingest.
package seedtools

import (
	"context"
	"fmt"

	"seedpipe/pkg/mcpserver"
	"seedpipe/pkg/seed"
	"seedpipe/pkg/source"
	"seedpipe/pkg/store"
)

// maxHits keeps a result within what an agent's context can take.
const maxHits = 200

var (
	tiers   = []string{seed.Proven, seed.Hypothesis, seed.Speculative}
	stepMin = mcpserver.Param{Name: "step_min", Type: mcpserver.Integer, Description: "Only records of this step or a later one."}
	stepMax = mcpserver.Param{Name: "step_max", Type: mcpserver.Integer, Description: "Only records of this step or an earlier one."}
)

// Reading returns the server that searches and reads a store, and cannot write.
func Reading(path string, options source.Options) mcpserver.Server {
	r := reader{path, options}
	return mcpserver.Server{
		Instructions: "A store of records (theories), each of the tier proven, hypothesis or speculative. " +
			"Find records with seed_search, and read one with seed_get before you rely on it.",
		Check: r.check,
		Tools: []mcpserver.Tool{{
			Name: "seed_search", Title: "Search the store", Call: r.with(search),
			Description: "Find the records whose title, body or keywords hold every term of the query, best first. " +
				"Gives total, and results with id, title, tier, step, snippet and score (lower is better).",
			Params: []mcpserver.Param{
				{Name: "query", Type: mcpserver.String, Required: true, Description: "Terms separated by spaces, of any length and language. " +
					"Each matches as a substring, whatever its letter case. There are no operators or quotes."},
				{Name: "tier", Type: mcpserver.String, Enum: tiers, Description: "Only records of this tier."},
				stepMin, stepMax,
				{Name: "limit", Type: mcpserver.Integer, Default: "20", Description: fmt.Sprintf("How many hits to give, at most %d.", maxHits)},
			},
		}, {
			Name: "seed_get", Title: "Read a record", Call: r.with(get),
			Description: `Give one whole record. An unknown id gives {"error":"not_found"}.`,
			Params: []mcpserver.Param{
				{Name: "theory_id", Type: mcpserver.String, Required: true, Description: "The record's id, as seed_search gives it."},
				{Name: "include_links", Type: mcpserver.Boolean, Default: "true", Description: "Also give the id and title of each record that it links to."},
			},
		}, {
			Name: "seed_list_steps", Title: "Count the records of each step", Call: r.with(steps),
			Description: "Give each step with its number of records, by tier, and their sum as total_theories.",
			Params:      []mcpserver.Param{stepMin, stepMax},
		}, {
			Name: "get_kernel_status", Title: "Count the records", Call: r.with(status),
			Description: "Give the number of records as totalTheories, and the number in each category.",
		}},
	}
}

type reader struct {
	path    string
	options source.Options
}

func (r reader) check(ctx context.Context) error {
	s, err := store.Open(ctx, r.path, r.options)
	if err != nil {
		return err
	}
	return s.Close()
}

func (r reader) with(query func(*store.Store, mcpserver.Args) (mcpserver.Result, error)) mcpserver.Call {
	return func(ctx context.Context, args mcpserver.Args) (mcpserver.Result, error) {
		s, err := store.Open(ctx, r.path, r.options)
		if err != nil {
			return nil, err
		}
		defer s.Close()
		return query(s, args)
	}
}

func search(s *store.Store, args mcpserver.Args) (mcpserver.Result, error) {
	limit := args.Integer["limit"]
	if limit < 0 {
		return nil, fmt.Errorf("limit must be from 1 to %d, not %d", maxHits, limit)
	}
	if limit == 0 || limit > maxHits { // 0 asks for all, as on the command line.
		limit = maxHits
	}
	return mcpserver.Reply(s.Search(store.Query{Text: args.String["query"], Filter: filter(args), Limit: int(limit)}))
}

func get(s *store.Store, args mcpserver.Args) (mcpserver.Result, error) {
	object, _, err := s.Get(args.String["theory_id"], args.Boolean["include_links"])
	return mcpserver.Result(object), err
}

func steps(s *store.Store, args mcpserver.Args) (mcpserver.Result, error) {
	return mcpserver.Reply(s.Steps(filter(args)))
}

func status(s *store.Store, _ mcpserver.Args) (mcpserver.Result, error) {
	return mcpserver.Reply(s.Status())
}

func filter(args mcpserver.Args) seed.Filter {
	f := seed.Filter{Tier: args.String["tier"]}
	if step, ok := args.Integer[stepMin.Name]; ok {
		f.StepMin = &step
	}
	if step, ok := args.Integer[stepMax.Name]; ok {
		f.StepMax = &step
	}
	return f
}
