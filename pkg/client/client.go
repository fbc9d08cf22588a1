// Package client knows which instructions file each agent client always loads, and what would keep it from doing so.
package client

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"seedpipe/pkg/safefile"
)

// A Scope says whose instructions a file holds.
type Scope string

// The scopes.
const (
	User    Scope = "user"
	Project Scope = "project"
)

// A client is a program that runs an agent.
type client struct {
	Name string

	session  string   // the variable that it sets for the commands it runs
	folder   string   // its user-level folder, in the home folder
	moved    string   // the variable that replaces that folder
	home     string   // the variable that replaces the home folder
	user     string   // its file in that folder; empty if user-level instructions are a setting
	projects []string // its file in a project: the first that exists, else the first
}

// In a file's name, the wildcard stands for the product.
const wildcard = "*"

var clients = []client{
	{Name: "claude", session: "CLAUDECODE", folder: ".claude", moved: "CLAUDE_CONFIG_DIR",
		user: "CLAUDE.md", projects: []string{"CLAUDE.md", ".claude/CLAUDE.md"}},
	{Name: "codex", session: "CODEX_THREAD_ID", folder: ".codex", moved: "CODEX_HOME",
		user: "AGENTS.md", projects: []string{"AGENTS.md"}},
	{Name: "cursor", session: "CURSOR_AGENT", folder: ".cursor",
		projects: []string{".cursor/rules/*.mdc"}},
	{Name: "vscode", session: "COPILOT_AGENT", folder: ".copilot",
		user: "instructions/*.instructions.md", projects: []string{".github/copilot-instructions.md"}},
	{Name: "gemini", session: "GEMINI_CLI", folder: ".gemini", home: "GEMINI_CLI_HOME",
		user: "GEMINI.md", projects: []string{"GEMINI.md"}},
}

// named returns the client of that name.
func named(name string) (client, error) {
	i := slices.IndexFunc(clients, func(c client) bool { return c.Name == name })
	if i < 0 {
		return client{}, fmt.Errorf("there is no client %q: choose from %s, or name the file with --target", name, names(clients))
	}
	return clients[i], nil
}

func names(list []client) string {
	var all []string
	for _, c := range list {
		all = append(all, c.Name)
	}
	return strings.Join(all, ", ")
}

// An Env is where a run takes place.
type Env struct {
	getenv func(string) string
	home   string // empty if unknown
	dir    string // the working directory, absolute
}

// Current returns this process's Env.
func Current() (Env, error) {
	dir, err := safefile.Resolve(".") // not $PWD, whose parents need not be the folder's
	if err != nil {
		return Env{}, fmt.Errorf("cannot tell the working directory: %w", err)
	}
	home, _ := os.UserHomeDir() // only user-level files need it
	return Env{getenv: os.Getenv, home: home, dir: dir}, nil
}

// detect returns the client that is running us, or else the only one that the user has.
func (e Env) detect() (client, error) {
	var running, present []client
	for _, c := range clients {
		if e.getenv(c.session) != "" {
			running = append(running, c)
		}
		if dir, err := e.userFolder(c); err == nil && isDir(dir) {
			present = append(present, c)
		}
	}
	var why string
	switch {
	case len(running) == 1:
		return running[0], nil
	case len(running) > 1:
		why = "the variables of " + names(running) + " are set"
	case len(present) == 1:
		return present[0], nil
	case len(present) > 1:
		why = names(present) + " each have a user-level folder"
	default:
		why = "none has a user-level folder"
	}
	return client{}, fmt.Errorf("cannot tell which client is meant (%s): pass --client with one of %s, or --target FILE", why, names(clients))
}

var errNoHome = errors.New("the home folder is unknown: set HOME (USERPROFILE on Windows), or use --scope project or --target")

func (e Env) userFolder(c client) (string, error) {
	if c.moved != "" && e.getenv(c.moved) != "" {
		return e.abs(e.getenv(c.moved)), nil
	}
	home := e.home
	if c.home != "" && e.getenv(c.home) != "" {
		home = e.getenv(c.home)
	}
	if home == "" {
		return "", errNoHome
	}
	return filepath.Join(e.abs(home), c.folder), nil
}

// projectRoot returns the git root, or else the working directory. In a worktree or a submodule, .git is a file.
func (e Env) projectRoot() string {
	for dir := e.dir; ; dir = filepath.Dir(dir) {
		if exists(filepath.Join(dir, ".git")) {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return e.dir
		}
	}
}

// abs also expands a "~" that no shell has seen, as in --target=~/AGENTS.md.
func (e Env) abs(path string) string {
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path)+"/", "~/"); ok && e.home != "" {
		path = filepath.Join(e.home, rest)
	}
	if !filepath.IsAbs(path) {
		path = e.dir + string(filepath.Separator) + path
	}
	// Cleaning alone would take "link/.." for ".", and so name another file.
	if dir, name := filepath.Split(path); slices.Contains(strings.Split(filepath.ToSlash(dir), "/"), "..") {
		if resolved, err := safefile.Resolve(dir); err == nil {
			return filepath.Join(resolved, name)
		}
	}
	return filepath.Clean(path)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
