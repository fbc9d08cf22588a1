package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"seedpipe/pkg/cli"
	"seedpipe/pkg/coherence"
	"seedpipe/pkg/history"
	"seedpipe/pkg/report"
	"seedpipe/pkg/text"
	"seedpipe/pkg/webhook"
)

// screenful is how many ids of a list are shown as text, unless --limit is given.
const screenful = 50

// check is the main job. Unusable input is a verdict like any other, so that a
// check that has stopped working is heard of.
func (c *command) check(ctx context.Context, env *cli.Env) error {
	notifier, err := c.notifier()
	if err == nil {
		err = c.needInput(env)
	}
	if err != nil {
		return err
	}
	if c.History != "" && filepath.Clean(c.History) == filepath.Clean(c.Output) {
		return errors.New("-o would replace the history; choose another name")
	}
	verdicts, failure := c.judge(ctx)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	out, unwritable := c.Open(ctx, c.Format, append(slices.Clone(c.Files), c.History)...)
	if unwritable == nil {
		defer out.Abort()
	} else if failure == nil && statusOf(verdicts) == 0 { // Worse news than this is told as it is.
		failure, unwritable = unwritable, nil
	}
	if failure != nil {
		verdicts = []*coherence.Verdict{coherence.Failure(failure, time.Now())}
	}
	status := statusOf(verdicts)
	var trouble error
	if c.History != "" {
		if trouble = history.Record(ctx, c.History, verdicts, notifier); trouble != nil && status == 0 {
			status = cli.Trouble
		}
	}
	silent := status == 0 && c.SilentOK || failure != nil && c.Format != prometheus
	if out != nil && (c.ToFile() || !silent) {
		unwritable = c.write(out, verdicts)
	}
	if unwritable != nil {
		status, trouble = cli.Trouble, errors.Join(trouble, unwritable)
	}
	if err := errors.Join(failure, trouble); err != nil {
		return status.Because(err)
	}
	if status != 0 {
		return status
	}
	return nil
}

func (c *command) notifier() (*history.Notifier, error) {
	if c.Notify == "" {
		return nil, nil
	}
	if c.History == "" {
		return nil, errors.New("--notify (or SEEDPIPE_NOTIFY) needs --history FILE, to know what has changed")
	}
	hook, err := webhook.New(c.Notify)
	if err != nil {
		return nil, fmt.Errorf("--notify (or SEEDPIPE_NOTIFY): %w", err)
	}
	return &history.Notifier{Word: report.Notice, Send: hook.Post}, nil
}

func (c *command) judge(ctx context.Context) ([]*coherence.Verdict, error) {
	lines, err := c.read(ctx)
	if err != nil {
		return nil, err
	}
	options := coherence.Options{
		Now: time.Now(), Expect: c.Expect, MaxAge: time.Duration(c.MaxAge), Require: c.Require,
		AllowUnchecked: c.AllowUnchecked, Limit: coherence.DefaultLimit,
	}
	for _, names := range c.AllowUnchecked { // A name may hold a comma, or be a list.
		options.AllowUnchecked = append(options.AllowUnchecked, strings.Split(names, ",")...)
	}
	if c.Limit != nil {
		options.Limit = *c.Limit
	}
	return coherence.Judge(lines, options)
}

func statusOf(verdicts []*coherence.Verdict) cli.Status {
	switch {
	case verdicts[0].Status == coherence.Failed:
		return cli.Trouble
	case slices.ContainsFunc(verdicts, func(v *coherence.Verdict) bool { return v.Status == coherence.Divergent }):
		return cli.No
	case slices.ContainsFunc(verdicts, func(v *coherence.Verdict) bool { return !v.Passed }):
		return cli.Unchecked
	}
	return 0
}

func (c *command) write(out *cli.Output, verdicts []*coherence.Verdict) error {
	if c.Format == prometheus {
		// node_exporter runs as another user. Its format has no escape for --ascii.
		if err := out.Chmod(0o644); err != nil {
			return err
		}
		if _, err := out.Writer.WriteString(report.Prometheus(verdicts)); err != nil {
			return err
		}
		return out.Commit()
	}
	most, gap := screenful, ""
	if c.Limit != nil {
		most = 0
	}
	for _, v := range verdicts {
		render := func(v *coherence.Verdict, style text.Style) string { return gap + report.Verdict(v, style, most) }
		if err := cli.Print(out, v, render); err != nil {
			return err
		}
		gap = "\n"
	}
	return out.Commit()
}
