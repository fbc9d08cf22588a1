// Package registry reads the YAML file that lists objects and their sources.
// It checks the whole file, and touches no source.
package registry

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"seedpipe/pkg/source"
	"seedpipe/pkg/stream"
	"seedpipe/pkg/text"
)

// maxSize stops a data file that was given as the registry.
const maxSize = 4 << 20

// A Registry lists its objects and sources in the file's order.
type Registry struct {
	Objects []Object
	Sources []Source

	name string
}

// An Object is a body of records of which there are copies.
type Object struct {
	Name, Description string
	// These are what the flags of the same names say. Loose is nil if it is not given.
	Key, Fields, Ignore []string
	Types               map[string]string
	Profile             string
	Loose               *bool
	NFC, ExactNames     bool
	// CategoryField is the field whose counts a server's categories are.
	CategoryField string
	// ExpectedFields are the members of a server's summary, with their types.
	ExpectedFields map[string]string

	asIngested bool
}

// Load reads the registry at path. Each source gets options, but for what the
// file says of it. The error lists every mistake, with its line.
func Load(ctx context.Context, path string, options source.Options) (*Registry, error) {
	in, err := stream.Open(ctx, path, options.Encoding)
	if err != nil {
		return nil, fmt.Errorf("cannot read the registry: %w", err)
	}
	defer in.Close()
	content, err := io.ReadAll(io.LimitReader(in, maxSize+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", in.Name, err)
	}
	if len(content) > maxSize {
		return nil, fmt.Errorf("%s: larger than the limit of %d MiB for a registry", in.Name, maxSize>>20)
	}
	l := &loader{name: in.Name}
	if l.dir, err = folderOf(path); err != nil {
		return nil, fmt.Errorf("%s: %w", in.Name, err)
	}
	var r *Registry
	if !utf8.Valid(content) {
		line := 1 + strings.Count(string(content[:stream.ValidPrefix(content)]), "\n")
		l.problem(line, "not UTF-8; save the registry as UTF-8, or pass --encoding")
	} else if root := l.parse(string(content)); root != nil {
		r = readRegistry(l.section(root, 1, ""), options)
	}
	if err := l.err(); err != nil {
		return nil, err
	}
	return r, nil
}

// folderOf resolves links in the folder's path, so that ../x is what a shell
// there would find. A registry from a pipe stands in the current folder.
func folderOf(path string) (string, error) {
	dir := "."
	if info, err := os.Stat(path); path != stream.Std && err == nil && info.Mode().IsRegular() {
		dir = filepath.Dir(path)
	}
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil || filepath.IsAbs(dir) {
		return dir, err
	}
	cwd, err := os.Getwd()
	if err == nil {
		cwd, err = filepath.EvalSymlinks(cwd)
	}
	return filepath.Join(cwd, dir), err
}

func readRegistry(top *section, options source.Options) *Registry {
	switch version := top.word("version"); version {
	case "1", "1.0":
	case "":
		top.fault("version", "version is missing; a registry begins with version: 1")
		return nil
	default:
		top.fault("version", "version %s is not known; this program reads version 1", text.Quote(version))
		return nil
	}
	r := &Registry{name: top.name}
	objects := top.child("objects")
	for _, e := range objects.entries {
		r.Objects = append(r.Objects, readObject(e.key, top.section(e.value, e.line, "object "+text.Quote(e.key)+": ")))
	}
	if len(r.Objects) == 0 && len(top.problems) == 0 {
		top.fault("objects", "no object is defined; list them under objects")
	}
	if list := top.value("sources", sequence); list != nil {
		firstLine := map[string]int{}
		for _, item := range list.items {
			s := top.section(item, item.line, "source: ")
			name := r.addSource(s, options)
			if line, repeated := firstLine[name]; repeated && name != "" {
				s.fault("name", "the name is taken by the source on line %d", line)
			} else {
				firstLine[name] = s.lineOf("name")
			}
		}
	}
	top.finish("a registry")
	return r
}

func readObject(name string, s *section) Object {
	defer s.finish("an object")
	if name == "" {
		s.problem(s.line, "an object needs a name")
	}
	return Object{
		Name:           name,
		Description:    strings.TrimSpace(s.word("description")),
		Key:            s.names("identity_key"),
		Fields:         s.names("fields"),
		Ignore:         s.names("ignore"),
		Types:          s.pairs("types", "number", "bool", "time", "json"),
		Profile:        s.oneOf("profile", "plain", "seed"),
		Loose:          s.flag("loose"),
		NFC:            s.isSet("nfc"),
		ExactNames:     s.isSet("exact_names"),
		asIngested:     s.isSet("as_ingested"),
		CategoryField:  s.word("category_field"),
		ExpectedFields: s.pairs("expected_fields"),
	}
}

// object returns nil for an unknown name.
func (r *Registry) object(name string) *Object {
	if at := slices.IndexFunc(r.Objects, func(o Object) bool { return o.Name == name }); at >= 0 {
		return &r.Objects[at]
	}
	return nil
}

// Names returns the names of the objects.
func (r *Registry) Names() []string {
	var names []string
	for _, o := range r.Objects {
		names = append(names, o.Name)
	}
	return names
}

// Select returns the part of r that is about the named objects, or r for none.
func (r *Registry) Select(names ...string) (*Registry, error) {
	if len(names) == 0 {
		return r, nil
	}
	for _, name := range names {
		if r.object(name) == nil {
			return nil, fmt.Errorf("%s has no object %s; it has %s", r.name, text.Quote(source.Redact(name)), text.List(r.Names()))
		}
	}
	return &Registry{
		name:    r.name,
		Objects: slices.DeleteFunc(slices.Clone(r.Objects), func(o Object) bool { return !slices.Contains(names, o.Name) }),
		Sources: slices.DeleteFunc(slices.Clone(r.Sources), func(s Source) bool { return !slices.Contains(names, s.Object) }),
	}, nil
}
