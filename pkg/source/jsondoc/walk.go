package jsondoc

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"seedpipe/pkg/jsonl"
	"seedpipe/pkg/record"
	"seedpipe/pkg/text"
)

// An item is one element of the array, lent until the next.
type item struct {
	json  []byte
	place record.Place
}

// A walker streams through a document to the array of records, and on to the
// end, so that damage after the array fails the source too.
type walker struct {
	name  string
	in    *input
	json  *jsontext.Decoder
	yield func(item) bool
	// arrays are the members that could hold the records, when no part is given.
	arrays []string
	// nested says that a member that was passed over holds an array or an object.
	nested bool
	// note is a doubt about the array that was taken.
	note string
	err  error
}

var errStopped = errors.New("stopped")

func newWalker(r io.Reader, name string, maxSize int64) *walker {
	in := &input{r: r, maxSize: maxSize, line: 1}
	// Records are checked for invalid text when they are parsed.
	return &walker{name: name, in: in, json: jsontext.NewDecoder(in, jsontext.AllowInvalidUTF8(true))}
}

// items yields the array's elements. w.err is set when it has ended.
func (w *walker) items(part string) iter.Seq[item] {
	return func(yield func(item) bool) {
		w.yield = yield
		if err := w.document(part); err != nil && !errors.Is(err, errStopped) {
			if w.in.err != nil && errors.Is(err, w.in.err) {
				err = w.in.err
			}
			offset, err := jsonl.Explain(err)
			w.err = w.at(max(offset, w.json.InputOffset())).Wrap(err)
		}
	}
}

func (w *walker) at(offset int64) record.Place {
	return record.Place{File: w.name, Line: w.in.lineAt(offset)}
}

func (w *walker) document(part string) (err error) {
	if w.json.PeekKind() == 0 {
		if _, err = w.json.ReadToken(); err == io.EOF {
			return nil // An empty file has no records.
		}
		return err
	}
	if part == "" && w.json.PeekKind() == '{' {
		err = w.onlyArray()
	} else {
		err = w.follow(part)
	}
	if err != nil {
		return err
	}
	if _, err = w.json.ReadToken(); err == nil {
		return errors.New("more JSON follows the document; for a record on each line, pass --kind jsonl")
	} else if err == io.EOF {
		return nil
	}
	return err
}

// follow reads the array at a dotted path inside the next value. A name in the
// path may itself hold dots, and a number picks an element.
func (w *walker) follow(path string) error {
	kind := w.json.PeekKind()
	if kind != '[' && (kind != '{' || path == "") {
		if _, err := w.json.ReadToken(); err != nil {
			return err
		}
		return fmt.Errorf("found %s where an array of records should be", jsonl.Describe(kind))
	}
	if path == "" {
		if _, err := w.json.ReadToken(); err != nil {
			return err
		}
		return w.elements()
	}
	found := ""
	names, err := w.members(func(name string) error {
		rest, ok := strings.CutPrefix(path, name)
		if !ok || rest != "" && rest[0] != '.' {
			return w.skip()
		}
		if found != "" {
			return fmt.Errorf("the part %s could start with %s or with %s", text.Quote(path), text.Quote(found), text.Quote(name))
		}
		found = name
		return w.follow(strings.TrimPrefix(rest, "."))
	})
	if err == nil && found == "" {
		err = fmt.Errorf("there is no %s; the members here are %s", text.Quote(path), text.List(names))
	}
	return err
}

// members calls each before every value of the next object or array, which each
// must consume. It returns the first names.
func (w *walker) members(each func(name string) error) (names []string, err error) {
	open, err := w.json.ReadToken()
	if err != nil {
		return nil, err
	}
	isObject := open.Kind() == '{'
	for i := 0; w.json.PeekKind() != '}' && w.json.PeekKind() != ']'; i++ {
		name := strconv.Itoa(i)
		if isObject {
			token, err := w.json.ReadToken()
			if err != nil {
				return nil, err
			}
			name = token.String()
		}
		if i == record.MaxNames && isObject {
			return nil, record.ErrTooManyNames
		} else if i < record.MaxNames {
			names = append(names, name)
		}
		if err := each(name); err != nil {
			return nil, err
		}
	}
	_, err = w.json.ReadToken()
	return names, err
}

// elements yields the rest of the open array.
func (w *walker) elements() error {
	for row, lastLine := int64(1), int64(0); w.json.PeekKind() != ']'; row++ {
		value, err := w.json.ReadValue()
		if err != nil {
			return err
		}
		end := w.json.InputOffset()
		place := w.at(end - int64(len(value)))
		if int64(len(value)) > w.in.maxSize {
			return record.TooLarge(w.in.maxSize)
		}
		if place.Line == lastLine {
			place.Row = row
		}
		if lastLine = w.in.lineAt(end); !w.yield(item{value, place}) {
			return errStopped
		}
	}
	_, err := w.json.ReadToken()
	return err
}

// skip passes over the next value in constant memory, however large it is.
func (w *walker) skip() error {
	depth := w.json.StackDepth()
	if _, err := w.json.ReadToken(); err != nil {
		return err
	}
	return w.skipTo(depth)
}

func (w *walker) skipTo(depth int) error {
	for w.in.lineAt(w.json.InputOffset()); w.json.StackDepth() > depth; w.in.lineAt(w.json.InputOffset()) {
		if w.nested = w.nested || w.json.StackDepth() > 2; w.json.StackDepth() > record.MaxDepth {
			return record.ErrTooDeep
		}
		if _, err := w.json.ReadToken(); err != nil {
			return err
		}
	}
	return nil
}
