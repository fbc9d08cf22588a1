package fingerprint

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"seedpipe/pkg/record"
	"seedpipe/pkg/text"
)

// Profile says what is made of a record before it is hashed.
type Profile string

// The profiles.
const (
	Plain Profile = "plain" // nothing
	Seed  Profile = "seed"  // a seed record, as seeddump writes it
)

// bookkeeping is what a store adds to a seed record, and its source lacks.
var bookkeeping = []string{"body_sha256", "created_at", "updated_at"}

// Rules shape the hashes. Fingerprints are comparable only under equal ones.
type Rules struct {
	// Key lists the key's fields. Until a record has been seen, empty means id or _id.
	Key []string `json:"key"`
	// Fields, unless empty, are the only ones compared besides the key's.
	Fields  []string        `json:"fields"`
	Ignore  []string        `json:"ignore"`
	Types   map[string]Type `json:"types"`
	Loose   bool            `json:"loose"`
	NFC     bool            `json:"nfc"`
	Exact   bool            `json:"exact_names"`
	Profile Profile         `json:"profile"`
	// Rename is what makes one source's names those of the others, so it may differ.
	Rename map[string]string `json:"rename,omitempty"`
}

// Tidy returns r with one spelling for each name and one order for each set.
func (r Rules) Tidy() (Rules, error) {
	fold := record.Naming{Exact: r.Exact}.Fold
	folded := func(names []string) []string {
		names = slices.Clone(names)
		for i, name := range names {
			names[i] = fold(name)
		}
		return names
	}
	r.Key, r.Fields, r.Ignore = folded(r.Key), union(folded(r.Fields), nil), union(folded(r.Ignore), nil)
	types := map[string]Type{}
	for _, name := range sortedKeys(r.Types) {
		t := r.Types[name]
		if parsers[t] == nil {
			return r, fmt.Errorf("the type %q of %s is not number, bool, time or json", t, text.Quote(name))
		}
		if earlier, ok := types[fold(name)]; ok && earlier != t {
			return r, fmt.Errorf("%s has two types, %s and %s", text.Quote(name), earlier, t)
		}
		types[fold(name)] = t
	}
	r.Types = types
	if len(r.Fields) > 0 && !slices.ContainsFunc(r.Fields, r.Compares) {
		return r, fmt.Errorf("every field that is to be compared is also ignored: %s", text.List(r.Fields))
	}
	return r, nil
}

// Compares reports whether a field that is no part of the key is hashed.
func (r Rules) Compares(name string) bool {
	switch {
	case slices.Contains(r.Ignore, name):
		return false
	case len(r.Fields) > 0:
		return slices.Contains(r.Fields, name)
	}
	return r.Profile != Seed || !slices.Contains(bookkeeping, name)
}

// A Mismatch is a flag on which two Rules differ, as each side had it.
type Mismatch struct {
	Flag, A, B string
}

// Mismatches lists what keeps fingerprints under a and b from being compared.
// A source with no record, and so perhaps no key, fits any key.
func Mismatches(a, b Rules, compareKeys bool) []Mismatch {
	var found []Mismatch
	note := func(flag string, same bool, describe func(Rules) string) {
		if !same {
			found = append(found, Mismatch{flag, describe(a), describe(b)})
		}
	}
	list := func(flag string, names func(Rules) []string) {
		note(flag, slices.Equal(names(a), names(b)), func(r Rules) string {
			return either(len(names(r)) > 0, flag+" "+strings.Join(names(r), ","), "no "+flag)
		})
	}
	note("--profile", a.Profile == b.Profile, func(r Rules) string { return "--profile " + string(r.Profile) })
	note("--exact-names", a.Exact == b.Exact, func(r Rules) string { return either(r.Exact, "--exact-names", "no --exact-names") })
	note("--loose", a.Loose == b.Loose, func(r Rules) string { return either(r.Loose, "--loose", "--no-loose") })
	note("--nfc", a.NFC == b.NFC, func(r Rules) string { return either(r.NFC, "--nfc", "no --nfc") })
	if compareKeys {
		list("--key", func(r Rules) []string { return r.Key })
	}
	list("--fields", func(r Rules) []string { return r.Fields })
	list("--ignore", func(r Rules) []string { return r.Ignore })
	note("--type", maps.Equal(a.Types, b.Types), func(r Rules) string {
		var flags []string
		for _, name := range sortedKeys(r.Types) {
			flags = append(flags, "--type "+name+"="+string(r.Types[name]))
		}
		return either(len(flags) > 0, strings.Join(flags, " "), "no --type")
	})
	return found
}

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
