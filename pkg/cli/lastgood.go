package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"seedpipe/pkg/compare/fingerprint"
	"seedpipe/pkg/safefile"
	"seedpipe/pkg/stream"
)

// lastGoodSuffix ends the name under which a file outlives a failed run.
const lastGoodSuffix = ".last-good"

// CommitFailed is Commit for a run that could not read everything. Its result takes the file's place all the same,
// so that nothing stale passes for new, and the last good result is kept beside it.
func (o *Output) CommitFailed(ctx context.Context, env *Env) error {
	if !o.Atomic() {
		return o.Commit()
	}
	kept := o.path + lastGoodSuffix
	if o.replacesGoodFile(ctx, kept) {
		if err := o.copyOldFile(ctx, kept); err != nil {
			return fmt.Errorf("%s is left as it was, since it cannot be kept: %w", o.path, err)
		}
	}
	if err := o.Commit(); err != nil {
		return err
	}
	if _, err := os.Stat(kept); err != nil {
		return nil //nolint:nilerr // There has been no good run.
	}
	env.Log.Error().Msgf("%s is now from a run that could not read everything; the last good one is %s", o.path, kept)
	written, err := os.Stat(o.path)
	if err != nil {
		return err
	}
	// This time is how the next run knows that the file is not one to keep.
	return os.Chtimes(kept, time.Time{}, written.ModTime())
}

// replacesGoodFile is also true for fingerprints of which only some are good, as long as no better ones are kept.
func (o *Output) replacesGoodFile(ctx context.Context, kept string) bool {
	old, err := os.Stat(o.path)
	if err != nil || old.Size() == 0 {
		return false
	}
	earlier, err := os.Stat(kept)
	isKept := err == nil
	lines, err := readFingerprints(ctx, o.path)
	if err != nil { // Differences do not tell whether their run has failed.
		return !isKept || !earlier.ModTime().Equal(old.ModTime())
	}
	defer fingerprint.Release(lines)
	if isKept {
		return !slices.ContainsFunc(lines, (*fingerprint.Line).HasFailed)
	}
	return slices.ContainsFunc(lines, func(line *fingerprint.Line) bool { return line.Reachable })
}

func readFingerprints(ctx context.Context, path string) ([]*fingerprint.Line, error) {
	in, err := stream.Input{}.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	return fingerprint.Read(ctx, in, path)
}

func (o *Output) copyOldFile(ctx context.Context, kept string) error {
	if err := checkReplaceable(ctx, "a copy as", kept, o.product, nil); err != nil {
		return err
	}
	old, err := os.Open(o.path)
	if err != nil {
		return safefile.Cause(err)
	}
	defer old.Close()
	info, err := old.Stat()
	if err != nil {
		return safefile.Cause(err)
	}
	file, err := safefile.Create(ctx, kept, safefile.Private)
	if err != nil {
		return err
	}
	defer file.Abort()
	if _, err := io.Copy(file, old); err != nil {
		return err
	}
	if err := file.Chmod(info.Mode()); err != nil {
		return err
	}
	return file.Commit()
}

// EmptyIfFailed passes on how a run that saves fingerprints has ended. If that run has failed or was stopped, it
// empties the file of -o, since yesterday's fingerprints would pass for today's. It spares the run's inputs.
func (f OutputFlags) EmptyIfFailed(ctx context.Context, env *Env, inputs []string, ended error) error {
	_, isResult := errors.AsType[Status](ended)
	if ended == nil || isResult || errors.Is(ended, errWouldReplace) || !f.ToFile() {
		return ended
	}
	if _, err := os.Stat(f.Output); err != nil {
		return ended
	}
	ctx = context.WithoutCancel(ctx)
	out, err := f.Open(ctx, JSON, Fingerprints, inputs...)
	if err != nil { // It is an input, or holds no fingerprints, or nothing can be written there.
		return ended
	}
	defer out.Abort()
	return errors.Join(ended, out.CommitFailed(ctx, env))
}
