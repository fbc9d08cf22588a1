// Seeddump gets records out: all of a source's, as seed records, or the answer
// to a question about a store. It never writes to either.
package main

import (
	"cmp"
	"context"
	"errors"

	"seedpipe/pkg/cli"
	"seedpipe/pkg/mcpserver/seedtools"
	"seedpipe/pkg/seed"
)

type command struct {
	Source string `arg:"" optional:"" help:"A store, or any source as LOCATION[#PART]: a file, a folder, a quoted glob, a URL or -."`
	cli.StoreFlag

	Raw        bool            `group:"Dump:" help:"Print the records as they are, without mapping them to seed records."`
	Set        []string        `group:"Dump:" sep:"none" placeholder:"FIELD=VALUE" help:"Give every record this value. Repeatable."`
	Duplicates seed.Duplicates `group:"Dump:" enum:",first,last" default:"" placeholder:"first|last" help:"Which to keep of records with one id (default: all, with a warning)."`
	Strict     bool            `group:"Dump:" help:"Fail on damaged text or a repeated id."`
	AsIngested bool            `group:"Dump:" help:"Dump a store without its approved changes."`

	Search  *string  `group:"Ask a store:" placeholder:"QUERY" help:"Find the records that hold every word of QUERY."`
	Phrase  bool     `group:"Ask a store:" help:"Take the whole query as one term."`
	Count   bool     `group:"Ask a store:" help:"Print only the number of hits."`
	Limit   *int     `group:"Ask a store:" placeholder:"N" help:"Print at most N hits, or all for 0 (default: 20)."`
	Get     []string `group:"Ask a store:" sep:"none" placeholder:"ID" help:"Print a record, with the titles of those that it links to. Repeatable."`
	NoLinks bool     `group:"Ask a store:" help:"Leave the links out of --get."`
	Steps   bool     `group:"Ask a store:" help:"Count the records of each step."`
	History []string `group:"Ask a store:" sep:"none" placeholder:"ID" help:"Print every version of a record, oldest first. Repeatable."`
	Pending bool     `group:"Ask a store:" help:"List the proposals that wait for a decision."`
	MCP     bool     `group:"Ask a store:" name:"mcp" help:"Answer an agent's questions as an MCP server, on standard input and output."`

	Tier    string `group:"Filter a dump, --search or --steps:" placeholder:"TIER" help:"Only proven, hypothesis or speculative records."`
	StepMin *int64 `group:"Filter a dump, --search or --steps:" placeholder:"N" help:"Only records of step N or later."`
	StepMax *int64 `group:"Filter a dump, --search or --steps:" placeholder:"N" help:"Only records of step N or earlier."`

	cli.SourceFlags `group:"Sources:"`

	Format          cli.Format `group:"Output:" enum:"auto,json,text" default:"auto" placeholder:"auto|json|text" help:"auto is text on a terminal, and JSON otherwise. Records are always JSON."`
	cli.OutputFlags `group:"Output:"`
}

func main() {
	cli.Main(cli.Tool{
		Name:    "seeddump",
		Summary: "Print a source's records as JSON lines, or search a store.",
		Examples: `
seeddump src/kernel.ts | seedingest kernel.db
seeddump notes.csv --key slug --rename text=body --set tier=speculative
seeddump kernel.db --search 龍樹
seeddump kernel.db -o records.jsonl.zst
seeddump /srv/kernel.db --mcp`,
		Exits: `
0  done, or found
1  no hit, an unknown id, a record that makes no seed record, or a finding under --strict
2  could not run: usage, an unreadable source or a missing store`,
	}, &command{})
}

func (c *command) Run(ctx context.Context, env *cli.Env) error {
	location, err := c.Path(c.Source)
	if err = cmp.Or(err, c.checkUsage()); err != nil {
		return err
	}
	spec, err := c.Spec(env, location)
	if err != nil {
		return err
	}
	if c.MCP {
		return seedtools.Reading(spec.Location, spec.Options).Run(ctx, env)
	}
	if len(c.questions().Names()) > 0 {
		return c.ask(ctx, env, spec)
	}
	return c.dump(ctx, env, spec)
}

func (c *command) questions() cli.Given {
	return cli.Given{"--search": c.Search != nil, "--get": c.Get != nil, "--steps": c.Steps, "--history": c.History != nil, "--pending": c.Pending, "--mcp": c.MCP}
}

func (c *command) filter() seed.Filter {
	return seed.Filter{Tier: c.Tier, StepMin: c.StepMin, StepMax: c.StepMax}
}

func (c *command) checkUsage() error {
	if c.Limit != nil && *c.Limit < 0 {
		return errors.New("--limit: the number must be positive, or 0 for all hits")
	}
	dump := len(c.questions().Names()) == 0
	return cmp.Or(
		c.questions().AtMostOne(),
		cli.Given{"--mcp": c.MCP, "-o": c.Output != ""}.AtMostOne(),
		cli.Given{"--phrase": c.Phrase, "--count": c.Count, "--limit": c.Limit != nil}.OnlyWith("--search", c.Search != nil),
		cli.Given{"--no-links": c.NoLinks}.OnlyWith("--get", c.Get != nil),
		cli.Given{"--tier": c.Tier != "", "--step-min": c.StepMin != nil, "--step-max": c.StepMax != nil}.
			OnlyWith("--search, --steps or a dump without --raw", dump && !c.Raw || c.Search != nil || c.Steps),
		cli.Given{
			"--raw": c.Raw, "--set": c.Set != nil, "--duplicates": c.Duplicates != "", "--strict": c.Strict,
			"--as-ingested": c.AsIngested, "--key": c.Key != nil, "--rename": c.Rename != nil,
		}.OnlyWith("a dump", dump),
		c.filter().Check(),
	)
}
