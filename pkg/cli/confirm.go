package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"
)

// Confirm shows a question on standard error, which is a terminal, and reads
// the answer from the keyboard, since standard input may be a pipe. Only a
// whole line of "y" or "yes" is a yes.
func Confirm(ctx context.Context, question string) (bool, error) {
	keys, err := keyboard()
	if err != nil {
		return false, fmt.Errorf("cannot read from the terminal: %w", err)
	}
	if _, err := fmt.Fprint(os.Stderr, question, " [y/N] "); err != nil {
		return false, err
	}
	typed := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(keys).ReadString('\n') // A line that is cut short is a no.
		typed <- line
	}()
	var line string
	select {
	case line = <-typed:
	case <-ctx.Done():
	}
	if !strings.HasSuffix(line, "\n") {
		fmt.Fprintln(os.Stderr)
		return false, context.Cause(ctx)
	}
	answer := strings.ToLower(strings.TrimSpace(line))
	return answer == "y" || answer == "yes", nil
}
