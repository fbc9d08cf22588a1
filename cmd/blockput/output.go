package main

import (
	"context"
	"fmt"
	"slices"

	"seedpipe/pkg/cli"
	"seedpipe/pkg/client"
	"seedpipe/pkg/install"
	"seedpipe/pkg/safefile"
)

// open opens the output, which must be none of the instructions files, not even one that is yet to be created.
func (c *command) open(ctx context.Context, files []string) (*cli.Output, error) {
	if path, err := safefile.Resolve(c.Output); err == nil && slices.Contains(files, path) {
		return nil, fmt.Errorf("-o %s would replace an instructions file: -o takes the report, and --target the block", c.Output)
	}
	return c.Open(ctx, c.Format, append(files, c.Input)...)
}

// report prints the plan's lines. It does not repeat for a person what a prompt has shown.
func report(env *cli.Env, out *cli.Output, plan *install.Plan, shown bool) error {
	render := install.Splice.Render
	if shown {
		render = install.Splice.Summary
	}
	for _, s := range plan.Splices() {
		if shown && out.Text && !out.Atomic() && !s.Written {
			continue
		}
		if err := cli.Print(out, s, render); err != nil {
			return err
		}
		if !shown && !out.Text {
			for _, warning := range s.Warnings {
				env.Log.Warn().Msgf("%s: %s", *s.Path, warning)
			}
		}
	}
	return out.Commit()
}

func (c *command) list(ctx context.Context, here client.Env, where client.Choice) error {
	places, err := here.Known(where)
	if err != nil {
		return err
	}
	var paths []string
	for _, place := range places {
		paths = append(paths, place.Path)
	}
	out, err := c.open(ctx, paths)
	if err != nil {
		return err
	}
	defer out.Abort()
	entries, unread := install.List(places)
	if out.Text {
		_, _ = out.WriteString(install.Table(entries, out.Style)) // Commit reports a failure.
	} else {
		for _, entry := range entries {
			if err := cli.Print(out, entry, nil); err != nil {
				return err
			}
		}
	}
	if err := out.Commit(); err != nil {
		return err
	}
	return unread
}
