package policy

import (
	"context"
	"fmt"
	"io"

	"seedpipe/pkg/stream"
)

// A document is written by hand, so anything larger is the wrong file.
const maxDocument = 16 << 20

// ReadFile returns the text of an author's document, or of standard input for "-", and its name in messages.
func ReadFile(ctx context.Context, path string) (src, name string, err error) {
	in, err := stream.Open(ctx, path, "")
	if err != nil {
		return "", "", err
	}
	defer in.Close()
	content, err := io.ReadAll(io.LimitReader(in, maxDocument+1))
	switch {
	case err != nil:
		return "", "", fmt.Errorf("%s: %w", in.Name, err)
	case len(content) > maxDocument:
		return "", "", fmt.Errorf("%s is larger than the limit of %d MiB: name the Markdown file that is meant", in.Name, maxDocument>>20)
	}
	return string(content), in.Name, nil
}
