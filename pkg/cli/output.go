package cli

import (
	"context"
	"os"

	"seedpipe/pkg/jsonl"
	"seedpipe/pkg/stream"
	"seedpipe/pkg/text"
)

// Format is the value of --format.
type Format string

// The formats that every tool knows.
const (
	Auto Format = "auto"
	JSON Format = "json"
	Text Format = "text"
)

// OutputFlags say where results go. A tool embeds them beside its own --format.
type OutputFlags struct {
	Output string `short:"o" placeholder:"FILE" help:"Write to FILE by atomic replace, compressed if it ends in .gz or .zst."`
	ASCII  bool   `name:"ascii" help:"Escape every character outside ASCII, for pipes that damage UTF-8."`
}

// ToFile reports whether -o names a file.
func (f OutputFlags) ToFile() bool { return f.Output != "" && f.Output != stream.Std }

// An Output takes a tool's results. Defer Abort, and end with Commit, which
// also reports a failure of any earlier write.
type Output struct {
	*stream.Writer
	// Text says that a person reads the results, in Style.
	Text  bool
	Style text.Style

	ascii   bool
	escaped []byte
}

// Open opens the output. It refuses to change any of the paths in keep, which
// are the files and folders that the tool reads or maintains.
func (f OutputFlags) Open(ctx context.Context, format Format, keep ...string) (*Output, error) {
	out := &Output{Text: format == Text, ascii: f.ASCII}
	path := f.Output
	if !f.ToFile() {
		path = stream.Std
		out.Text = out.Text || format == Auto && IsTerminal(os.Stdout)
		out.Style = StyleOf(os.Stdout)
	} else if err := refuseOverwrite(path, keep); err != nil {
		return nil, err
	}
	var err error
	if out.Writer, err = stream.Create(ctx, path); err != nil {
		return nil, err
	}
	return out, nil
}

// Write writes p, which ends between characters, and applies --ascii.
func (o *Output) Write(p []byte) (int, error) {
	if !o.ascii {
		return o.Writer.Write(p)
	}
	o.escaped = jsonl.AppendASCII(o.escaped[:0], p)
	if _, err := o.Writer.Write(o.escaped); err != nil {
		return 0, err
	}
	return len(p), nil
}

// WriteString is Write for a string.
func (o *Output) WriteString(s string) (int, error) { return o.Write([]byte(s)) }

// Print writes one result: as a JSON line or, if a person reads it, as render
// words it. render may be nil for a result that is always JSON.
func Print[T any](o *Output, v T, render func(T, text.Style) string) error {
	if o.Text && render != nil {
		_, err := o.WriteString(render(v, o.Style))
		return err
	}
	line, err := jsonl.Marshal(v)
	if err != nil {
		return err
	}
	_, err = o.Write(append(line, '\n'))
	return err
}
