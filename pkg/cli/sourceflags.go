package cli

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"seedpipe/pkg/record"
	"seedpipe/pkg/source"
	"seedpipe/pkg/stream"
)

// SourceFlags are the flags of the tools that read sources.
type SourceFlags struct {
	Kind       source.Kind `enum:",jsonl,json,csv,sqlite,json_dir,markdown_dir,typescript,postgres,http" default:"" placeholder:"KIND" help:"Read as jsonl, json, csv, sqlite, json_dir, markdown_dir, typescript, postgres or http, whatever the extension says."`
	Key        []string    `placeholder:"FIELD" help:"The fields that identify a record (default: the primary key, else id, else _id)."`
	Rename     []string    `sep:"none" placeholder:"OLD=NEW" help:"Rename a field. Repeatable."`
	ExactNames bool        `help:"Keep field names apart that differ only in letter case."`
	Encoding   string      `placeholder:"NAME" help:"The encoding of files that are not UTF-8, such as shift_jis."`
	Delimiter  string      `placeholder:"CHAR" help:"The CSV delimiter: one character, or tab (default: found from the header)."`
	HeaderRow  int         `placeholder:"N" help:"The line of a CSV file that holds the header, from 1 (default: found)."`
	MaxRecord  Size        `default:"64MiB" placeholder:"SIZE" help:"Refuse a larger record (default: 64MiB)."`
	Timeout    Duration    `default:"30s" placeholder:"TIME" help:"How long to wait for a module, a server or a lock (default: 30s)."`
}

// Options checks the flags and returns what they say to every source.
func (f *SourceFlags) Options(env *Env) (source.Options, error) {
	options := source.Options{
		Encoding:  f.Encoding,
		HeaderRow: f.HeaderRow,
		MaxRecord: int64(f.MaxRecord),
		Timeout:   time.Duration(f.Timeout),
		Console:   func(line string) { env.Log.Info().Msg(line) },
	}
	var err error
	if options.Delimiter, err = source.ParseDelimiter(f.Delimiter); err != nil {
		return options, fmt.Errorf("--delimiter: %w", err)
	}
	if f.HeaderRow < 0 {
		return options, errors.New("--header-row: lines count from 1")
	}
	if err := stream.CheckEncoding(f.Encoding); err != nil {
		return options, fmt.Errorf("--encoding: %w", err)
	}
	return options, nil
}

// Spec reads a source argument under the flags.
func (f *SourceFlags) Spec(env *Env, arg string) (source.Spec, error) {
	options, err := f.Options(env)
	if err != nil {
		return source.Spec{}, err
	}
	spec := source.ParseArgument(arg, options)
	spec.Kind = f.Kind
	if spec.Location == stream.Std {
		err = env.NeedPipe("cat records.jsonl | " + env.tool + " -")
	}
	return spec, err
}

// Naming returns what the flags say of field names and the key.
func (f *SourceFlags) Naming() (record.Naming, error) {
	rename, err := Pairs("--rename", f.Rename)
	naming := record.Naming{Key: Names(f.Key), Rename: rename, Exact: f.ExactNames}
	byFolded := map[string]string{}
	for _, old := range slices.Sorted(maps.Keys(rename)) {
		if rename[old] == "" {
			return record.Naming{}, fmt.Errorf("--rename: %q needs a new name", old)
		}
		if other, ok := byFolded[naming.Fold(old)]; ok && rename[other] != rename[old] {
			return record.Naming{}, fmt.Errorf("--rename: %q and %q are one field; pass --exact-names to keep them apart", other, old)
		}
		byFolded[naming.Fold(old)] = old
	}
	return naming, err
}

// Names tidies a flag's list of field names, as in --key "a, b".
func Names(list []string) []string {
	var names []string
	for _, name := range list {
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, name)
		}
	}
	return names
}
