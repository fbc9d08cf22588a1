//go:build unix

package e2e

import (
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"
)

// The pipe ends only when each process that holds it has ended.
func TestRegistryLeavesNoProcessAfterASignal(t *testing.T) {
	for _, kind := range []string{"command", "mcp_stdio"} {
		for _, flag := range []string{"-q", "--mcp"} {
			t.Run(kind+flag, func(t *testing.T) {
				b := newBox(t)
				must(t, syscall.Mkfifo(b.path("held"), 0o600))
				registryFile(b, "", registrySource("a", kind, `command: sh, args: [-c, 'trap "" TERM; sleep 100 >held & wait']`))
				cmd := b.command("fprint", "--registry", "r.yaml", flag)
				cmd.Stdin = strings.NewReader(mcpHello + mcpRequest(1, mcpCall{tool: "meta_list_sources", arguments: "{}"}))
				must(t, cmd.Start())
				held, err := os.Open(b.path("held"))
				must(t, err)
				defer held.Close()
				must(t, cmd.Process.Signal(syscall.SIGTERM))
				equal(t, cmd.Wait().Error(), "signal: terminated")
				_ = held.SetReadDeadline(time.Now().Add(30 * time.Second)) // macOS has none for such a pipe.
				_, err = io.ReadAll(held)
				must(t, err)
			})
		}
	}
}

func TestAStoppedRunLeavesNoStaleFingerprint(t *testing.T) {
	b := newBox(t)
	b.write("a.jsonl", `{"id":1}`)
	b.run("fprint", "a.jsonl", "-o", "a.fp").exits(0)
	good := b.read("a.fp")
	must(t, syscall.Mkfifo(b.path("slow.jsonl"), 0o600))
	cmd := b.command("fprint", "slow.jsonl", "-o", "a.fp")
	must(t, cmd.Start())
	slow, err := os.OpenFile(b.path("slow.jsonl"), os.O_WRONLY, 0)
	must(t, err)
	defer slow.Close()
	must(t, cmd.Process.Signal(syscall.SIGTERM))
	equal(t, cmd.Wait().Error(), "signal: terminated")
	equal(t, b.read("a.fp"), "")
	equal(t, b.read("a.fp.last-good"), good)
}
