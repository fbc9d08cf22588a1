package jsondoc

import (
	"fmt"
	"slices"
	"strings"

	"seedpipe/pkg/text"
)

// A survey is what the members of a top-level object proved to be.
type survey struct {
	names []string
	// empty are arrays without elements. In mixed ones an object follows something else.
	empty, mixed []string
	// complaint is the name of an error member that has something to say.
	complaint string
}

// onlyArray reads the one array of objects under the top-level object or,
// failing that, accepts one empty array, if the records can be nowhere else.
func (w *walker) onlyArray() (err error) {
	var s survey
	if s.names, err = w.members(func(name string) error { return w.member(name, &s) }); err != nil {
		return err
	}
	candidates := slices.Concat(w.arrays, s.mixed)
	if len(candidates) == 0 {
		candidates = s.empty
	}
	keyed := slices.ContainsFunc(s.names, func(name string) bool { return strings.EqualFold(name, "id") })
	switch {
	case s.complaint != "":
		return fmt.Errorf("the member %s reports a failure; to read the document anyway, name the array, as in %s#%s",
			text.Quote(s.complaint), w.name, append(candidates, "data.items")[0])
	case len(candidates) > 1:
		return fmt.Errorf("several arrays could hold the records: %s; choose one, as in %s#%s", text.List(candidates), w.name, candidates[0])
	case len(candidates) == 0 || len(w.arrays) == 0 && (w.nested || keyed || len(s.mixed) > 0):
		return fmt.Errorf("no array of objects is among the members %s; name the array, as in %s#data.items, "+
			"or pass --kind jsonl if this object is a record", text.List(s.names), w.name)
	case slices.Contains(s.names, "_id"): // as mongoexport writes a collection of one
		return fmt.Errorf("the object has an _id, like a record; pass --kind jsonl if it is one, or name the array, as in %s#%s", w.name, candidates[0])
	case keyed: // An envelope may have an id too.
		w.note = fmt.Sprintf("%s: only the array %s was read; pass --kind jsonl if the whole object is a record, or name the array with #%s",
			w.name, text.Quote(candidates[0]), candidates[0])
	}
	return nil
}

// member consumes one value. It yields the elements of the first array of objects.
func (w *walker) member(name string, s *survey) error {
	token, err := w.json.ReadToken()
	if err != nil {
		return err
	}
	kind := token.Kind()
	says := kind == 't' || kind == '"' && token.String() != ""
	if kind == '[' || kind == '{' {
		says = w.json.PeekKind() != ']' && w.json.PeekKind() != '}'
	}
	if says && (strings.EqualFold(name, "error") || strings.EqualFold(name, "errors")) {
		s.complaint = name
	}
	switch {
	case kind != '[':
	case !says:
		s.empty = append(s.empty, name)
	case w.json.PeekKind() == '{':
		if w.arrays = append(w.arrays, name); len(w.arrays) == 1 && s.complaint == "" {
			return w.elements()
		}
	default:
		for next := w.json.PeekKind(); next != ']' && next != '{'; next = w.json.PeekKind() {
			if err := w.skip(); err != nil {
				return err
			}
		}
		if w.json.PeekKind() == '{' {
			s.mixed = append(s.mixed, name)
		}
	}
	return w.skipTo(1)
}
