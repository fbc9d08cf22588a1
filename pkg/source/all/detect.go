package all

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"seedpipe/pkg/source"
	"seedpipe/pkg/source/file"
	"seedpipe/pkg/source/jsondir"
	"seedpipe/pkg/source/markdowndir"
	"seedpipe/pkg/stream"
)

// Detect returns a source's kind, as far as that can be told without consuming
// it. spec.Kind decides, except for what is plainly something else: a URL, a
// folder, a SQLite file. That lets one --kind serve a call with several sources.
func Detect(spec source.Spec) (source.Kind, error) {
	if !isPath(spec.Kind) && spec.Kind != source.Postgres && spec.Kind != source.HTTP {
		return spec.Kind, nil
	}
	switch scheme := source.Scheme(spec.Location); scheme {
	case "postgres", "postgresql":
		return source.Postgres, nil
	case "http", "https":
		return source.HTTP, nil
	case "":
	default:
		return "", fmt.Errorf("%s: cannot read %s:// URLs; use a path, postgres://, http:// or https://", source.Redact(spec.Location), scheme)
	}
	if info, err := os.Stat(spec.Location); err == nil && spec.Location != stream.Std {
		if info.IsDir() {
			return folderKind(spec)
		}
		if stream.IsSQLite(spec.Location) {
			return source.SQLite, nil
		}
		if strings.EqualFold(filepath.Ext(spec.Location), ".md") && (spec.Kind == "" || spec.Kind == source.MarkdownDir) {
			return "", fmt.Errorf("%s: notes are read by the folder; name %s instead", spec.Location, filepath.Dir(spec.Location))
		}
		if yields(spec.Kind, spec.Location) {
			spec.Kind = ""
		}
	}
	return cmp.Or(spec.Kind, kindByName(spec.Location)), nil
}

// yields reports whether an existing file is plainly not of the kind asked for.
// Among JSON lines, JSON and CSV, package file decides.
func yields(kind source.Kind, path string) bool {
	switch kind {
	case source.JSONL, source.JSON, source.CSV:
		return kindByName(path) == source.TypeScript && !strings.EqualFold(filepath.Ext(path), ".js")
	case source.SQLite:
		return file.KindOf(path) != "" || kindByName(path) == source.TypeScript
	case source.TypeScript:
		return file.KindOf(path) != ""
	}
	return true
}

// isPath reports whether a source of this kind, or of none yet, may be a path.
func isPath(kind source.Kind) bool {
	switch kind {
	case source.Postgres, source.HTTP, source.Command, source.MCPStdio, source.MCPHTTP, source.Placeholder:
		return false
	}
	return true
}

func kindByName(path string) source.Kind {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".ts", ".mts", ".cts", ".tsx", ".js", ".mjs", ".cjs":
		return source.TypeScript
	case ".db", ".sqlite", ".sqlite3":
		return source.SQLite
	}
	return cmp.Or(file.KindOf(path), source.JSONL) // Package file looks at the content.
}

func folderKind(spec source.Spec) (source.Kind, error) {
	if spec.Kind == source.JSONDir || spec.Kind == source.MarkdownDir {
		return spec.Kind, nil
	}
	records, err := jsondir.Files(spec.Location)
	if err != nil {
		return "", err
	}
	switch note := markdowndir.First(spec.Location); {
	case len(records) > 0 && note != "":
		return "", fmt.Errorf("%s: the folder holds both .json (%s) and .md (%s); choose --kind json_dir or --kind markdown_dir",
			spec.Location, records[0], note)
	case len(records) > 0:
		return source.JSONDir, nil
	case note != "":
		return source.MarkdownDir, nil
	}
	return "", fmt.Errorf("%s: the folder holds no .json or .md file; for other files give a quoted glob, such as '%s'",
		spec.Location, filepath.Join(spec.Location, "*.jsonl"))
}
