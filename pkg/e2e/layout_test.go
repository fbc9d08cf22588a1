package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var sixTools = []string{"blockgen", "blockput", "coherent", "fprint", "seeddump", "seedingest"}

func goList(t *testing.T, args ...string) []string {
	t.Helper()
	cmd := exec.Command("go", append([]string{"list"}, args...)...)
	cmd.Dir, cmd.Stderr = repo, os.Stderr
	out, err := cmd.Output()
	must(t, err)
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}

func TestLayoutHasSixTools(t *testing.T) {
	var names []string
	for _, path := range goList(t, "./cmd/...") {
		names = append(names, filepath.Base(path))
	}
	equal(t, names, sixTools)
}

func TestLayoutImportsGoOneWay(t *testing.T) {
	heavy := []string{"sqlite", "pgx", "goja", "esbuild", "modelcontextprotocol", "seedpipe/pkg/store"}
	for pkg, banned := range map[string][]string{
		"./cmd/coherent":    heavy,
		"./cmd/blockgen":    heavy,
		"./cmd/blockput":    heavy,
		"./pkg/record":      {"seedpipe/pkg/source", "seedpipe/pkg/jsonl"},
		"./pkg/source":      {"seedpipe/pkg/source/", "seedpipe/pkg/fingerprint"},
		"./pkg/source/all":  {"seedpipe/pkg/probe", "seedpipe/pkg/coherence", "seedpipe/pkg/cli"},
		"./pkg/store":       {"seedpipe/pkg/fingerprint", "seedpipe/pkg/source/all", "seedpipe/pkg/cli"},
		"./pkg/fingerprint": {"seedpipe/pkg/source", "seedpipe/pkg/coherence"},
		"./pkg/coherence":   {"seedpipe/pkg/source", "seedpipe/pkg/history", "net/http"},
		"./pkg/block":       {"seedpipe/pkg/client", "seedpipe/pkg/install"},
	} {
		for _, dep := range goList(t, "-deps", pkg) {
			if slices.ContainsFunc(banned, func(part string) bool { return strings.Contains(dep, part) }) {
				t.Errorf("%s depends on %s", pkg, dep)
			}
		}
	}
}

func TestLayoutOnlyTheFrontEndsLogOrParseFlags(t *testing.T) {
	frontEnd := regexp.MustCompile(`zerolog|kong|seedpipe/pkg/cli\b`)
	for _, line := range goList(t, "-f", "{{.ImportPath}} {{.Imports}}", "./pkg/...") {
		pkg, imports, _ := strings.Cut(line, " ")
		if pkg != "seedpipe/pkg/cli" && pkg != "seedpipe/pkg/mcpserver" && frontEnd.MatchString(imports) {
			t.Errorf("%s imports %s", pkg, frontEnd.FindString(imports))
		}
	}
}

func TestEveryToolKeepsTheConventions(t *testing.T) {
	for _, tool := range sixTools {
		t.Run(tool, func(t *testing.T) {
			b := newBox(t)
			b.env = []string{"GORACE=atexit_sleep_ms=0"}
			b.run(tool, "--help").exits(0).prints("Usage: "+tool, "\nExamples:\n", "\nExit status:\n")
			b.run(tool, "--version").exits(0).prints(tool + " (seedpipe) ")
			equal(t, b.run(tool, "--no-such-flag").exits(2, tool+": ", "--no-such-flag").stdout, "")
			equal(t, b.files(), nil)
		})
	}
}
