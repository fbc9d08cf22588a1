// Coherent reads fingerprint lines, says whether the copies agree, and names the
// records that differ. It never opens a source.
package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"seedpipe/pkg/cli"
	"seedpipe/pkg/coherence"
	"seedpipe/pkg/fingerprint"
	"seedpipe/pkg/history"
	"seedpipe/pkg/report"
	"seedpipe/pkg/stream"
	"seedpipe/pkg/text"
)

var tool = cli.Tool{
	Name:    "coherent",
	Summary: "Say whether copies agree, from their fingerprints, and name the records that differ.",
	Examples: `
fprint kernel.ts kernel.db | coherent
fprint kernel.db | coherent monday.fp -
{ fprint here=kernel.db; ssh prod fprint prod=kernel.db; } | coherent --expect 2
fprint --registry sources.yaml | coherent --history checks.jsonl --notify "$HOOK" --silent-ok
coherent --timeline checks.jsonl`,
	Exits: `
0  coherent: the copies agree, and all were checked
1  divergent: some copies differ
2  could not run: no input, a cut-off line, different rules, a lost notice
3  could not check: a source is unchecked, or there is only one`,
}

const prometheus cli.Format = "prometheus"

type command struct {
	Files []string `arg:"" optional:"" name:"file" sep:"none" help:"Files of fingerprint lines, or - (default: standard input)."`

	Expect         int             `group:"What passes:" placeholder:"N" help:"Count an object with fewer than N sources as unchecked."`
	MaxAge         cli.Duration    `group:"What passes:" placeholder:"TIME" help:"Count a fingerprint older than this, such as 26h or 2d, as unchecked."`
	Require        coherence.Depth `group:"What passes:" enum:"count,summary,content" default:"count" placeholder:"content|summary" help:"Exit 3 if the copies agree only by a weaker comparison."`
	AllowUnchecked []string        `group:"What passes:" sep:"none" placeholder:"NAME" help:"Exit 0 if the others agree and this source is unchecked. Repeatable."`

	History  string `group:"Unattended:" placeholder:"FILE" help:"Append each verdict to FILE, and say since when a state has lasted."`
	Notify   string `group:"Unattended:" placeholder:"URL" env:"SEEDPIPE_NOTIFY" help:"Post each change of state to a chat webhook. Needs --history."`
	SilentOK bool   `group:"Unattended:" name:"silent-ok" help:"Print nothing if the exit status is 0."`

	Timeline string   `group:"Other questions:" xor:"question" placeholder:"FILE" help:"Print the changes of state in a history."`
	Compose  []string `group:"Other questions:" xor:"question" sep:"none" values:"2" placeholder:"FROM TO" help:"Say whether FROM's output schema is TO's input schema: exit 0 or 1."`

	Limit           *int       `group:"Output:" placeholder:"N" help:"Cap each list of ids; 0 for all (default: 1000, of which text shows 50)."`
	Format          cli.Format `group:"Output:" enum:"auto,json,text,prometheus" default:"auto" placeholder:"auto|json|text|prometheus" help:"Text on a terminal and JSON elsewhere, unless given."`
	cli.OutputFlags `group:"Output:"`
}

func main() { cli.Main(tool, new(command)) }

func (c *command) Run(ctx context.Context, env *cli.Env) error {
	if len(c.Files) == 0 && c.Timeline == "" {
		c.Files = []string{stream.Std}
	}
	switch {
	case c.Expect < 0 || c.Limit != nil && *c.Limit < 0:
		return errors.New("--expect and --limit cannot be negative")
	case slices.ContainsFunc(c.Files, func(path string) bool { return strings.Contains(path, "://") }):
		return errors.New("an argument is a URL, and not a file of fingerprints; a webhook goes after --notify, and a source to fprint")
	case c.Timeline == "" && c.Compose == nil:
		return c.check(ctx, env)
	case c.Format == prometheus || c.History != "":
		return errors.New("--format prometheus and --history are for a check, not for --timeline or --compose")
	case c.Timeline != "":
		return c.timeline(ctx, env)
	}
	return c.compose(ctx, env)
}

func (c *command) needInput(env *cli.Env) error {
	if slices.Contains(c.Files, stream.Std) {
		return env.NeedPipe("fprint a.jsonl b.db | coherent")
	}
	return nil
}

func (c *command) read(ctx context.Context) (all []*fingerprint.Line, err error) {
	for i, path := range c.Files {
		in, err := stream.Open(ctx, path, "")
		if err != nil {
			return nil, err
		}
		lines, err := fingerprint.Read(ctx, in, in.Name)
		in.Close()
		if err != nil {
			return nil, err
		}
		if slices.Contains(c.Files[:i], path) {
			lines[0].Warnings = append(lines[0].Warnings, "NOTE: "+path+" is given twice, so its agreement with itself says nothing")
		}
		all = append(all, lines...)
	}
	return all, nil
}

func (c *command) compose(ctx context.Context, env *cli.Env) error {
	if len(c.Compose) != 2 {
		return errors.New("--compose takes two names, as in: --compose FROM TO")
	}
	if err := c.needInput(env); err != nil {
		return err
	}
	out, err := c.Open(ctx, c.Format, c.Files...)
	if err != nil {
		return err
	}
	defer out.Abort()
	lines, err := c.read(ctx)
	if err != nil {
		return err
	}
	composition := coherence.Compose(lines, c.Compose[0], c.Compose[1])
	if err := cli.Print(out, composition, report.Composition); err != nil {
		return err
	}
	if err := out.Commit(); err != nil || composition.Composable {
		return err
	}
	return cli.No
}

func (c *command) timeline(ctx context.Context, env *cli.Env) error {
	if len(c.Files) > 0 {
		return fmt.Errorf("--timeline reads one history, and not %s too; join several with cat and --timeline -", c.Files[0])
	}
	c.Files = []string{c.Timeline}
	if err := c.needInput(env); err != nil {
		return err
	}
	in, err := stream.Open(ctx, c.Timeline, "")
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := c.Open(ctx, c.Format, c.Timeline)
	if err != nil {
		return err
	}
	defer out.Abort()
	damaged, err := history.Timeline(in, in.Name, func(v *coherence.Verdict) error { return cli.Print(out, v, report.Change) })
	if err != nil {
		return err
	}
	if damaged > 0 {
		env.Log.Warn().Msgf("%s: passed over %s", in.Name, text.Count(damaged, "torn or damaged line"))
	}
	return out.Commit()
}
