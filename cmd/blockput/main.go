// Blockput splices policy blocks into the instructions file that an agent always loads, once a person has consented.
// It changes nothing outside a block's markers. See docs/blocks.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"seedpipe/pkg/cli"
	"seedpipe/pkg/client"
	"seedpipe/pkg/install"
)

var tool = cli.Tool{
	Name: "blockput",
	Summary: "Put the policy blocks from blockgen into an agent's instructions file, with consent. " +
		"On a terminal it shows the diff and asks. Elsewhere it prints the plan and writes nothing, unless given --approve or --yes.",
	Examples: `
blockgen SKILL.md | blockput                                 show the diff and ask
blockgen SKILL.md | blockput --client codex --check          print the plan and its token
blockgen SKILL.md | blockput --client codex --approve TOKEN  write exactly that plan
blockgen SKILL.md | blockput --target AGENTS.md --yes        from make or cron
blockput --remove acme --client claude
blockput --list`,
	Exits: `
0  every file is now as asked
1  a change is pending, declined or left to do by hand, the token is stale, or a newer version is installed
2  could not run: usage, bad input, broken markers, a file that cannot be written`,
}

type command struct {
	Input string `arg:"" optional:"" help:"A file of block lines (default: standard input)."`

	Client []string `group:"Where:" placeholder:"NAME" help:"claude, codex, cursor, vscode or gemini; repeatable (default: the one that is running, else the only one set up)."`
	Scope  string   `group:"Where:" enum:",user,project" default:"" placeholder:"user|project" help:"The client's user-level file (default), or the one at the project's git root."`
	Target []string `group:"Where:" sep:"none" placeholder:"FILE" help:"Any other file; repeatable."`

	Approve *string `group:"Consent:" xor:"consent" placeholder:"TOKEN" help:"Write if the blocks, paths and files are those of the plan that had this token."`
	Yes     bool    `group:"Consent:" xor:"consent" help:"Write without asking, for make and cron."`
	Check   bool    `group:"Consent:" xor:"consent" help:"Never ask or write: print the plan, and exit 1 unless all is up to date."`

	Remove    *string    `xor:"job" placeholder:"PRODUCT" help:"Take this product's block out. Reads no input."`
	List      bool       `xor:"job,consent" help:"Show the blocks installed in every known file."`
	Downgrade bool       `xor:"job" help:"Replace a newer version too."`
	Format    cli.Format `enum:"auto,json,text" default:"auto" placeholder:"auto|json|text" help:"auto is text on a terminal, else JSON lines."`
	cli.OutputFlags
}

func main() { cli.Main(tool, &command{}) }

func (c *command) Run(ctx context.Context, env *cli.Env) error {
	if c.Input != "" && (c.List || c.Remove != nil) {
		return errors.New("--list and --remove read no input: name an instructions file with --target")
	}
	here, err := client.Current()
	if err != nil {
		return err
	}
	where := client.Choice{Clients: c.Client, Scope: client.Scope(c.Scope), Targets: c.Target}
	if c.List {
		return c.list(ctx, here, where)
	}
	requests, err := c.requests(ctx, env)
	if err != nil {
		return err
	}
	for i, r := range requests {
		if requests[i].Places, err = here.Places(where, r.Product); err != nil {
			return err
		}
	}
	return c.put(ctx, env, requests)
}

func (c *command) requests(ctx context.Context, env *cli.Env) ([]install.Request, error) {
	if c.Remove != nil {
		return []install.Request{{Product: *c.Remove}}, nil
	}
	if ext := filepath.Ext(c.Input); ext == ".md" || ext == ".mdc" {
		return nil, fmt.Errorf("%s is Markdown, not block lines: pipe it through blockgen, or name it with --target to write into it", c.Input)
	}
	if c.Input == "" || c.Input == "-" {
		if err := env.NeedPipe("blockgen SKILL.md | blockput"); err != nil {
			return nil, err
		}
		c.Input = "-"
	}
	blocks, err := install.ReadBlocks(ctx, c.Input)
	var requests []install.Request
	for _, b := range blocks {
		requests = append(requests, install.Request{Product: b.Product(), Block: &b, Downgrade: c.Downgrade})
	}
	return requests, err
}
