package client

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// scratch returns an Env with a home folder, a git repository and a working directory inside it, and the root of them all.
func scratch(t *testing.T, vars map[string]string, files ...string) (Env, string) {
	t.Helper()
	root := filepath.Join(t.TempDir(), "a[b]")
	for _, file := range append(files, "repo/.git") {
		path := filepath.Join(root, file)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return Env{func(name string) string { return vars[name] }, filepath.Join(root, "home"), filepath.Join(root, "repo", "sub")}, root
}

func relative(root, path string) string {
	return filepath.ToSlash(strings.TrimPrefix(path, root+string(filepath.Separator)))
}

func TestPlace(t *testing.T) {
	moved := map[string]string{"CLAUDE_CONFIG_DIR": "~/c", "CODEX_HOME": "x", "GEMINI_CLI_HOME": "../../g"}
	for _, c := range []struct {
		client        string
		vars          map[string]string
		files         []string
		user, project string
	}{
		{"claude", nil, nil, "home/.claude/CLAUDE.md", "repo/CLAUDE.md"},
		{"claude", moved, []string{"repo/.claude/CLAUDE.md"}, "home/c/CLAUDE.md", "repo/.claude/CLAUDE.md"},
		{"claude", nil, []string{"repo/.claude/CLAUDE.md", "repo/CLAUDE.md"}, "home/.claude/CLAUDE.md", "repo/CLAUDE.md"},
		{"codex", nil, nil, "home/.codex/AGENTS.md", "repo/AGENTS.md"},
		{"codex", moved, []string{"repo/sub/.git/HEAD"}, "repo/sub/x/AGENTS.md", "repo/sub/AGENTS.md"},
		{"cursor", nil, nil, "", "repo/.cursor/rules/acme.mdc"},
		{"vscode", nil, nil, "home/.copilot/instructions/acme.instructions.md", "repo/.github/copilot-instructions.md"},
		{"gemini", nil, nil, "home/.gemini/GEMINI.md", "repo/GEMINI.md"},
		{"gemini", moved, nil, "g/.gemini/GEMINI.md", "repo/GEMINI.md"},
	} {
		env, root := scratch(t, c.vars, c.files...)
		client, _ := named(c.client)
		user, _ := env.place(client, User, "acme")
		project, _ := env.place(client, Project, "acme")
		if relative(root, user.Path) != c.user || relative(root, project.Path) != c.project {
			t.Errorf("%+v: got %q and %q", c, user.Path, project.Path)
		}
		if !slices.Equal(user.Alternatives, []string{project.Path}) || strings.Join(project.Alternatives, "") != user.Path {
			t.Errorf("%+v: the alternatives are %q and %q", c, user.Alternatives, project.Alternatives)
		}
	}
}

func TestPlaceRefuses(t *testing.T) {
	env, _ := scratch(t, nil)
	for _, product := range []string{"../x", `a\b`, "..", "", "c:x", "*"} {
		if places, err := env.Places(Choice{Clients: []string{"cursor"}, Scope: Project}, product); err == nil {
			t.Errorf("product %q led to %v", product, places)
		}
	}
	env.home = ""
	if place, err := env.place(clients[0], User, "acme"); err == nil {
		t.Errorf("without a home folder, got %s", place.Path)
	}
}

func TestDetect(t *testing.T) {
	for _, c := range []struct {
		vars  map[string]string
		files []string
		want  string
	}{
		{map[string]string{"COPILOT_AGENT": "1"}, []string{"home/.claude/x"}, "vscode"},
		{map[string]string{"CLAUDECODE": ""}, []string{"home/.gemini/x", "home/.codex"}, "gemini"},
		{map[string]string{"CODEX_HOME": "~/moved"}, []string{"home/moved/x"}, "codex"},
		{map[string]string{"CLAUDECODE": "1", "CURSOR_AGENT": "1"}, []string{"home/.claude/x"}, ""},
		{nil, []string{"home/.claude/x", "home/.cursor/x"}, ""},
		{nil, nil, ""},
	} {
		env, _ := scratch(t, c.vars, c.files...)
		got, err := env.detect()
		if got.Name != c.want || c.want == "" && !strings.Contains(err.Error(), "claude, codex, cursor, vscode, gemini") {
			t.Errorf("%+v: got %q, %v", c, got.Name, err)
		}
	}
}

func TestExisting(t *testing.T) {
	want := []string{"repo/CLAUDE.md", "repo/.claude/CLAUDE.md", "repo/.cursor/rules/a.mdc", "repo/.cursor/rules/b.mdc"}
	env, root := scratch(t, nil, append([]string{"repo/.cursor/rules/notes.txt"}, want...)...)
	var got []string
	for _, c := range clients {
		places, err := env.existing(c, Project)
		if err != nil {
			t.Fatal(err)
		}
		for _, place := range places {
			got = append(got, relative(root, place.Path))
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWarnings(t *testing.T) {
	env, root := scratch(t, nil, "repo/AGENTS.md", "over/AGENTS.override.md")
	for _, c := range []struct {
		path, content string
		end           int
		isNew         bool
		want          string
	}{
		{"over/AGENTS.md", "", 0, true, "AGENTS.override.md"},
		{"over/GEMINI.md", "", 0, true, ""},
		{"repo/AGENTS.md", "", 32768, false, ""},
		{"repo/AGENTS.md", "", 32769, false, "32 KiB"},
		{"home/.codex/AGENTS.md", "", 32769, false, ""},
		{"repo/CLAUDE.md", "", 0, true, "hides"},
		{"repo/CLAUDE.md", "", 0, false, ""},
		{"over/CLAUDE.md", "", 0, true, ""},
		{"a.mdc", "---\nglobs: *.ts\nalwaysApply: true\n---\n", 0, false, ""},
		{"a.mdc", "---\nalwaysApply: false\n---\nalwaysApply: true\n", 0, false, "alwaysApply"},
		{"a.instructions.md", Place{Path: "a.instructions.md"}.Header(), 0, true, ""},
		{"a.instructions.md", "---\napplyTo: '*.go'\n---\n", 0, false, "applyTo"},
	} {
		got := strings.Join(env.target(filepath.Join(root, c.path)).Warnings([]byte(c.content), c.end, c.isNew), "\n")
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
