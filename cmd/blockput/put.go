package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"seedpipe/pkg/cli"
	"seedpipe/pkg/install"
	"seedpipe/pkg/safefile"
)

// put plans the requests, writes them if there is consent, and prints the outcome.
func (c *command) put(ctx context.Context, env *cli.Env, requests []install.Request) error {
	plan, err := install.Make(requests)
	if err != nil {
		return err
	}
	out, err := c.open(ctx, plan.Paths())
	if err != nil {
		return err
	}
	defer out.Abort()
	shown, outcome := c.settle(ctx, plan)
	switch {
	case isNo(outcome), outcome == nil && plan.Manual() != nil:
		outcome = cli.No.Because(errors.Join(outcome, plan.Manual()))
	case outcome != nil && !plan.Written():
		return outcome
	}
	return cmp.Or(report(env, out, plan, shown), outcome)
}

var (
	errPending  = errors.New("nothing was written")
	errDeclined = errors.New("declined: nothing was written")
)

func isNo(err error) bool {
	return slices.ContainsFunc([]error{errPending, errDeclined, install.ErrStale, install.ErrNewer, safefile.ErrChanged},
		func(no error) bool { return errors.Is(err, no) })
}

// settle gets consent and writes. shown tells that the person has seen the plan at a prompt.
func (c *command) settle(ctx context.Context, plan *install.Plan) (shown bool, err error) {
	switch refusal := plan.Refusal(); {
	case !plan.Pending():
		return false, nil
	case c.Check && refusal != nil:
		return false, fmt.Errorf("%w\nnot up to date, and %w", refusal, errPending)
	case c.Check:
		return false, fmt.Errorf("not up to date, and %w: to write this plan, pass --approve %s", errPending, plan.Token())
	case refusal != nil:
		return false, refusal
	case c.Yes:
		return false, plan.ApplyUnseen(ctx)
	case c.Approve != nil:
		return false, plan.Apply(ctx, *c.Approve)
	case !cli.IsTerminal(os.Stderr):
		return false, fmt.Errorf("%w: show the user this plan and, if they agree, run again with --approve %s", errPending, plan.Token())
	}
	err = ask(ctx, plan)
	return !errors.Is(err, install.ErrStale), err
}

func ask(ctx context.Context, plan *install.Plan) error {
	var question strings.Builder
	for _, s := range plan.Splices() {
		question.WriteString(s.Render(cli.StyleOf(os.Stderr)) + "\n")
	}
	yes, err := cli.Confirm(ctx, question.String()+"Write this?")
	if err != nil || !yes {
		return cmp.Or(err, errDeclined)
	}
	return plan.Apply(ctx, plan.Token())
}
