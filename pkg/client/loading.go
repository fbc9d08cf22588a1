package client

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"seedpipe/pkg/markdown"
)

// Codex reads this much of a project's AGENTS.md, unless project_doc_max_bytes is raised.
const codexLimit = 32 << 10

// Header returns what a new file at this place must begin with to be always loaded.
func (p Place) Header() string {
	switch {
	case p.isRule():
		return "---\nalwaysApply: true\n---\n"
	case p.isInstructions():
		return "---\napplyTo: \"**\"\n---\n"
	}
	return ""
}

func (p Place) isRule() bool         { return strings.HasSuffix(p.Path, ".mdc") }
func (p Place) isInstructions() bool { return strings.HasSuffix(p.Path, ".instructions.md") }

// Warnings says why a block would not be loaded from this place, or what the file would hide.
// The file will hold content, the block ends at offset end, and isNew tells that the file does not exist yet.
func (p Place) Warnings(content []byte, end int, isNew bool) []string {
	var warnings []string
	warn := func(when bool, format string, args ...any) {
		if when {
			warnings = append(warnings, fmt.Sprintf(format, args...))
		}
	}
	dir, name := filepath.Split(p.Path)
	switch {
	case name == "AGENTS.md":
		override := dir + "AGENTS.override.md"
		warn(exists(override), "Codex reads %s instead of this file: remove it, or put the block there with --target", override)
		warn(p.Scope != User && end > codexLimit,
			"the block ends at byte %d, and Codex cuts a project's AGENTS.md at 32 KiB: move the block up, or use --scope user", end)
	case name == "CLAUDE.md":
		_, err := os.Stat(dir + "AGENTS.md")
		warn(isNew && err == nil,
			`a new CLAUDE.md hides %sAGENTS.md from Claude Code: add the line "@AGENTS.md" to it, or put the block there with --target`, dir)
	case p.isRule():
		warn(!strings.EqualFold(markdown.Parse(string(content)).Setting("alwaysApply"), "true"),
			`Cursor does not always load this rule: put "alwaysApply: true" in its frontmatter`)
	case p.isInstructions():
		applyTo := markdown.Parse(string(content)).Setting("applyTo")
		warn(applyTo != "**" && applyTo != "**/*", `VS Code does not always load this file: put applyTo: "**" in its frontmatter`)
	}
	return warnings
}
