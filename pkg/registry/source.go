package registry

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"seedpipe/pkg/probe"
	"seedpipe/pkg/source"
	"seedpipe/pkg/stream"
	"seedpipe/pkg/text"
)

// A config is the config of one source, while it is read into src.
type config struct {
	*section
	x   expander
	src *probe.Source
}

type reads []func(*config)

// settings lists the kinds, each with the keys that it takes beside the common ones.
var settings = []struct {
	kind  source.Kind
	reads reads
}{
	{source.JSONL, reads{(*config).path, (*config).encoding}},
	{source.JSON, reads{(*config).path, (*config).part, (*config).encoding}},
	{source.CSV, reads{(*config).path, (*config).encoding, (*config).csv}},
	{source.SQLite, reads{(*config).path, (*config).part}},
	{source.JSONDir, reads{(*config).path, (*config).encoding}},
	{source.MarkdownDir, reads{(*config).path, (*config).encoding}},
	{source.TypeScript, reads{(*config).path, (*config).part, (*config).encoding}},
	{source.Postgres, reads{(*config).url, (*config).part}},
	{source.HTTP, reads{(*config).url, (*config).headers, (*config).part, (*config).encoding, (*config).csv}},
	{source.Command, reads{(*config).program, (*config).encoding}},
	{source.MCPStdio, reads{(*config).program, (*config).tool}},
	{source.MCPHTTP, reads{(*config).url, (*config).headers, (*config).tool}},
	{source.Placeholder, reads{(*config).reason}},
}

// addSource reads one item of sources into its object.
func (r *Registry) addSource(s *section, options source.Options) {
	src := probe.Source{Spec: source.Spec{Name: s.required("name"), Options: options}}
	if src.Name != "" {
		s.what = "source " + text.Quote(src.Name) + ": "
		if first, taken := r.places[src.Name]; taken {
			s.fault("name", "the name is taken by the source on line %d", first.line)
		} else {
			r.places[src.Name] = place{len(r.places), s.lineOf("name")}
		}
	}
	objectName := s.required("object")
	object := r.object(objectName)
	if object == nil {
		if object = new(Object); objectName != "" {
			s.fault("object", "the object %s is not defined; objects has %s", text.Quote(objectName), text.List(r.names()))
		}
	}
	src.AsIngested = src.AsIngested || object.asIngested
	kind := source.Kind(s.word("kind"))
	c := &config{section: s.child("config"), x: expander{dir: s.dir}, src: &src}
	if c.read(kind, object); src.Kind == "" {
		var kinds []string
		for _, k := range settings {
			kinds = append(kinds, string(k.kind))
		}
		fault := "the kind " + text.Quote(string(kind)) + " is not known"
		if kind == "" {
			fault = "kind is missing"
		}
		s.fault("kind", "%s; the kinds are %s", fault, strings.Join(kinds, ", "))
	}
	freshness := s.child("freshness")
	if repo := freshness.word("git_repo"); repo != "" {
		x := expander{dir: s.dir}
		src.Git.Dir = x.path(repo)
		src.Git.Err = x.err
	}
	freshness.finish("freshness")
	s.word("description") // for whoever reads the file
	s.finish("a source")
	object.Sources = append(object.Sources, src)
}

// read leaves the source without a Kind if kind is unknown.
func (c *config) read(kind source.Kind, object *Object) {
	for _, k := range settings {
		if k.kind != kind {
			continue
		}
		c.src.Kind = kind
		for _, read := range k.reads {
			read(c)
		}
		c.common(object)
		c.finish("the config of kind " + string(kind))
		c.src.Variables, c.src.Err = c.x.used, c.x.err
	}
}

func (c *config) expanded(key string) string { return c.x.text(c.word(key)) }

func (c *config) common(object *Object) {
	if seconds := c.positive("timeout_sec"); seconds > 0 {
		c.src.Timeout = max(time.Millisecond, time.Duration(seconds*float64(time.Second)))
	}
	c.src.InputSchema, c.src.OutputSchema = c.word("input_schema"), c.word("output_schema")
	c.src.Rename = c.pairs("rename")
	key := "id"
	if len(object.Rules.Key) > 0 {
		key = object.Rules.Key[0]
	}
	if c.renameColumn("id_column", key) {
		if len(object.Rules.Key) > 1 {
			c.fault("id_column", "id_column cannot stand for a key of several fields; use rename")
		} else {
			object.Rules.Key = []string{key}
		}
	}
	if c.renameColumn("body_column", "body") && c.src.Kind != source.Placeholder {
		object.BodyOnly = true // as rei-meta-mcp compared
	}
	c.renameColumn("updated_at_column", "updated_at")
}

// renameColumn reports whether the config has key. A column that has the new name
// already, such as a serial id beside theory_id, takes the old one.
func (c *config) renameColumn(key, to string) bool {
	column := c.word(key)
	if column == "" || column == to {
		return column != ""
	}
	if c.src.Rename == nil {
		c.src.Rename = map[string]string{}
	}
	c.src.Rename[column] = to
	if !strings.EqualFold(column, to) {
		c.src.Rename[to] = cmp.Or(c.src.Rename[to], column)
	}
	return true
}

func (c *config) path() {
	written := c.required("path")
	if source.Scheme(written) != "" {
		c.fault("path", "path is a URL; use the kind http or postgres, with url")
	}
	c.src.Location = c.x.glob(written)
	// As on the command line, a path that exists is never split.
	if at := strings.LastIndex(written, "#"); at > 0 && !exists(c.src.Location) {
		c.src.Location, c.src.Part = c.x.glob(written[:at]), c.x.text(written[at+1:])
	}
}

func (c *config) url() {
	url := c.x.text(c.required("url"))
	if c.src.Location = url; source.Scheme(url) != "" {
		parsed := source.ParseArgument(url, c.src.Options)
		c.src.Location, c.src.Part = parsed.Location, parsed.Part
	} else if c.x.err == nil {
		c.x.err = errors.New("url does not begin with a scheme, such as https:// or postgres://")
	}
}

func (c *config) part() {
	for _, key := range []string{"table", "export", "part"} {
		part := c.expanded(key)
		if part != "" && c.src.Part != "" && part != c.src.Part {
			c.fault(key, "%s is %s, but %s is chosen already", key, text.Quote(part), text.Quote(c.src.Part))
		}
		c.src.Part = cmp.Or(part, c.src.Part)
	}
}

func (c *config) encoding() {
	encoding := c.word("encoding")
	if err := stream.CheckEncoding(encoding); err != nil {
		c.fault("encoding", "encoding: %v", err)
	}
	c.src.Encoding = cmp.Or(encoding, c.src.Encoding)
}

func (c *config) csv() {
	delimiter, err := source.ParseDelimiter(c.word("delimiter"))
	if err != nil {
		c.fault("delimiter", "delimiter: %v", err)
	}
	c.src.Delimiter = cmp.Or(delimiter, c.src.Delimiter)
	row := c.positive("header_row")
	if row != float64(int(row)) {
		c.fault("header_row", "header_row must be a whole number")
	}
	c.src.HeaderRow = cmp.Or(int(row), c.src.HeaderRow)
}

func (c *config) headers() { c.src.Headers = c.x.values(c.pairs("headers")) }

func (c *config) program() {
	command := c.required("command")
	for _, arg := range c.list("args") {
		c.src.Args = append(c.src.Args, c.x.text(arg))
	}
	c.src.Dir = c.x.path(cmp.Or(c.word("cwd"), "."))
	c.src.Command = c.x.program(command, c.src.Dir)
	c.src.Env = c.x.values(c.pairs("env"))
}

func (c *config) tool() {
	c.src.Tool = c.expanded("tool")
	if args := c.value("tool_args", mapping); args != nil {
		var err error
		if c.src.ToolArgs, err = args.appendJSON(nil, c.x.text); err != nil {
			c.fault("tool_args", "tool_args %v", err)
		}
	}
	c.src.CountPath = c.word("count_path")
	c.src.LatestIDPath = c.word("latest_id_path")
	c.src.CategoriesPath = c.word("categories_path")
}

// reason also passes over the keys that say where any other kind is, so that a
// placeholder can record the place of the copy.
func (c *config) reason() {
	c.src.Reason = strings.TrimSpace(c.word("reason"))
	c.known = append(c.known, "url", "path", "table", "headers", "command", "args", "cwd", "env", "tool")
}
