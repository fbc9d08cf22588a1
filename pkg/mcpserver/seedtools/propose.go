package seedtools

import (
	"bytes"
	"context"
	"errors"
	"strings"

	"seedpipe/pkg/jsonl"
	"seedpipe/pkg/mcpserver"
	"seedpipe/pkg/store"
)

// Proposing returns the server whose one tool stages a proposal. No tool decides
// on one: that is for a person, at the command line.
func Proposing(target store.Target) mcpserver.Server {
	return mcpserver.Server{
		Instructions: "Propose a new record or a change. It takes effect only when a person approves it; never approve one yourself.",
		Check:        reader{target.Path, target.Options}.check,
		Tools: []mcpserver.Tool{{
			Name: "seed_propose", Title: "Propose a record or a change", Writes: true,
			Description: "Stage a proposal for a person to approve or reject; until then no search sees it. " +
				"A new record needs id, title, body and tier. For a known id, give only the fields that are to change. " +
				"Gives the proposal's number, which the user needs.",
			Params: []mcpserver.Param{
				{Name: "id", Type: mcpserver.String, Required: true, Description: "The id of the record to change, or a new id."},
				{Name: "title", Type: mcpserver.String, Description: "A title of one line."},
				{Name: "body", Type: mcpserver.String, Description: "The whole text."},
				{Name: "tier", Type: mcpserver.String, Enum: tiers, Description: "How certain the record is."},
				{Name: "keywords", Type: mcpserver.Strings, Description: "The whole list of keywords. An empty list changes nothing."},
				{Name: "reason", Type: mcpserver.String, Description: "Why, for the person who decides."},
			},
			Call: func(ctx context.Context, args mcpserver.Args) (mcpserver.Result, error) {
				return mcpserver.Reply(propose(ctx, target, args))
			},
		}},
	}
}

// A draft leaves out what is empty, because some clients fill in every argument.
type draft struct {
	ID       string   `json:"id"`
	Title    string   `json:"title,omitempty"`
	Body     string   `json:"body,omitempty"`
	Tier     string   `json:"tier,omitempty"`
	Keywords []string `json:"keywords,omitempty"`
	Reason   string   `json:"reason,omitempty"`
}

type receipt struct {
	store.Receipt
	Warnings []string `json:"warnings,omitempty"`
}

func propose(ctx context.Context, target store.Target, args mcpserver.Args) (r receipt, err error) {
	given := args.String
	line, err := jsonl.Marshal(draft{given["id"], given["title"], given["body"], given["tier"], args.Strings["keywords"], given["reason"]})
	if err != nil {
		return r, err
	}
	// An agent has sent no file, so messages lose the place in it.
	const name, place = "the proposal", "the proposal:1: "
	target.NoMigration = true
	target.Warn = func(message string) { r.Warnings = append(r.Warnings, strings.TrimPrefix(message, place)) }
	receipts, err := store.Propose(ctx, target, store.Input{Reader: bytes.NewReader(line), Name: name})
	if err != nil {
		return r, errors.New(strings.ReplaceAll(err.Error(), place, ""))
	}
	r.Receipt = receipts[0]
	return r, nil
}
