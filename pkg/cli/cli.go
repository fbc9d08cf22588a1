// Package cli is what the six tools share: flags, logging, signals, output and
// exit statuses. It is the only package that prints or exits.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"seedpipe/pkg/stream"
)

// A Tool describes a program for its --help.
type Tool struct {
	Name string
	// Examples has a command on each line, the most useful first. Exits is printed as given.
	Summary, Examples, Exits string
	// Usual names the flags that -h shows, and that come first elsewhere.
	Usual []string
	// UnknownFlag, if any, is the advice on a flag that the tool lacks.
	UnknownFlag string
}

// A Command is a pointer to a kong struct. Run's error decides the exit status:
// 0 for nil, a Status or the one given to Status.Because, and otherwise Trouble.
type Command interface {
	Run(ctx context.Context, env *Env) error
}

// Status is an exit status. As an error it prints nothing.
type Status int

// The exit statuses other than 0.
const (
	No         Status = 1 // divergent, no hit, refused, a change pending
	Trouble    Status = 2 // could not run
	Unchecked  Status = 3 // could not check
	closedPipe Status = 141
)

func (s Status) Error() string { return "exit status " + strconv.Itoa(int(s)) }

// Because returns an error that prints err and ends the tool with s.
func (s Status) Because(err error) error { return &statusError{s, err} }

type statusError struct {
	status Status
	error
}

func (e *statusError) Unwrap() error { return e.error }

// Main parses the command line into cmd, runs it and exits.
func Main(tool Tool, cmd Command) {
	debug.SetTraceback("none") // A stack trace helps no user. GOTRACEBACK still brings one.
	time.Local = time.UTC      // A module's dates must not depend on the machine's time zone.
	postponeFirstCollection()
	flags, err := parse(tool, cmd, os.Args[1:])
	env := newEnv(tool.Name, flags)
	ctx, finish := watchSignals(env)
	if err == nil {
		err = run(ctx, env, cmd)
	}
	finish()
	os.Exit(int(report(env, err)))
}

func run(ctx context.Context, env *Env, cmd Command) (err error) {
	defer func() {
		p := recover()
		if p != nil {
			env.Log.Debug().Msg(string(debug.Stack()))
			err = fmt.Errorf("internal error: %v; please report it, with the output of -v", p)
		}
	}()
	return cmd.Run(ctx, env)
}

// report prints err, a log line for each of its lines, and returns the status.
func report(env *Env, err error) Status {
	if err == nil {
		return 0
	}
	if errors.Is(err, stream.ErrClosedPipe) {
		return closedPipe
	}
	status, ok := errors.AsType[Status](err)
	if ok {
		return status
	}
	for line := range strings.Lines(withoutSecrets(err.Error(), os.Args[1:])) {
		env.Log.Error().Msg(strings.TrimSuffix(line, "\n"))
	}
	e, ok := errors.AsType[*statusError](err)
	if ok {
		return e.status
	}
	return Trouble
}

// postponeFirstCollection doubles the heap at which garbage is first collected. The libraries' tables fill most of
// the usual 4 MiB, so even the shortest run would spend a tenth of its time on that.
func postponeFirstCollection() {
	usual := debug.SetGCPercent(200)
	runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
