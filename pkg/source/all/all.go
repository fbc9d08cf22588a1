// Package all opens a source of any kind. It is the one list of the kinds.
package all

import (
	"context"
	"errors"
	"fmt"

	"seedpipe/pkg/source"
	"seedpipe/pkg/source/command"
	"seedpipe/pkg/source/file"
	"seedpipe/pkg/source/jsondir"
	"seedpipe/pkg/source/markdowndir"
	"seedpipe/pkg/source/mcpstatus"
	"seedpipe/pkg/source/placeholder"
	"seedpipe/pkg/source/postgres"
	"seedpipe/pkg/source/typescript"
	"seedpipe/pkg/source/web"
	"seedpipe/pkg/store"
)

type opener func(context.Context, source.Spec) (*source.Source, error)

var kinds = map[source.Kind]opener{
	source.JSONL: file.Open,
	source.JSON:  file.Open,
	source.CSV:   file.Open,

	source.MarkdownDir: markdowndir.Open,
	source.TypeScript:  typescript.Open,
	source.JSONDir:     jsondir.Open,
	source.SQLite:      store.OpenSource,

	source.Postgres:    postgres.Open,
	source.HTTP:        web.Open,
	source.Command:     command.Open,
	source.MCPStdio:    mcpstatus.OpenStdio,
	source.MCPHTTP:     mcpstatus.OpenHTTP,
	source.Placeholder: placeholder.Open,
}

// Open opens the source that spec names. The kind's own Open sees spec.Kind as
// the user gave it, which may be empty.
func Open(ctx context.Context, spec source.Spec) (*source.Source, error) {
	if source.IsConnectionString(spec.Location) {
		return nil, errors.New("a connection string cannot be read; write it as a URL, such as postgres://user@host/database#table")
	}
	if isGlob(spec) {
		return openGlob(ctx, spec)
	}
	return openOne(ctx, spec)
}

func openOne(ctx context.Context, spec source.Spec) (*source.Source, error) {
	kind, err := Detect(spec)
	if err != nil {
		return nil, err
	}
	open := kinds[kind]
	if open == nil {
		return nil, fmt.Errorf("%s: unknown kind %q", spec.Name, kind)
	}
	src, err := open(ctx, spec)
	if err != nil {
		return nil, err
	}
	if src.Kind == "" || kind == source.HTTP || kind == source.Command { // These wrap another kind.
		src.Kind = kind
	}
	return src, nil
}
