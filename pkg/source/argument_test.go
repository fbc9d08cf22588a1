package source_test

import (
	"net/url"
	"strings"
	"testing"

	"seedpipe/pkg/source"
	"seedpipe/pkg/source/sourcetest"
)

func TestParseArgument(t *testing.T) {
	sourcetest.Files(t, map[string]string{"a=b.csv": "", "c#1.db": "", "k.db": "", "year=2026/a.csv": ""})
	for arg, want := range map[string][3]string{
		"a.jsonl":                     {"a.jsonl", "a.jsonl", ""},
		"-":                           {"-", "-", ""},
		"prod=-#rows":                 {"prod", "-", "rows"},
		"prod=k.db#t":                 {"prod", "k.db", "t"},
		"k.db#a#b":                    {"k.db#a#b", "k.db", "a#b"},
		"k.db#a=b":                    {"k.db#a=b", "k.db", "a=b"},
		"a=b.csv":                     {"a=b.csv", "a=b.csv", ""},
		"n=a=b.csv":                   {"n", "a=b.csv", ""},
		"c#1.db":                      {"c#1.db", "c#1.db", ""},
		"c#1.db#t":                    {"c#1.db#t", "c#1.db", "t"},
		"year=2026/*.csv":             {"year=2026/*.csv", "year=2026/*.csv", ""},
		"d/x=y.csv":                   {"d/x=y.csv", "d/x=y.csv", ""},
		`C:\x=y.csv`:                  {`C:\x=y.csv`, `C:\x=y.csv`, ""},
		"=x":                          {"=x", "=x", ""},
		"https://u:p@h/a?k=v#rows":    {"https://h/a#rows", "https://u:p@h/a?k=v", "rows"},
		"https://h/@scope/a?to=a@b":   {"https://h/@scope/a", "https://h/@scope/a?to=a@b", ""},
		"db=postgres://u:p@h/d#s.t":   {"db", "postgres://u:p@h/d", "s.t"},
		"postgres://u:p#/?x@h/d":      {"postgres://h/d", "postgres://u:p#/?x@h/d", ""},
		"postgres://u:p:1?a=b@h/d":    {"postgres://h/d", "postgres://u:p:1?a=b@h/d", ""},
		"pg://h:1,[::1]:2/d?p=a@b":    {"pg://h:1,[::1]:2/d", "pg://h:1,[::1]:2/d?p=a@b", ""},
		"postgres://h/d?password=a@b": {"postgres://h/d", "postgres://h/d?password=a@b", ""},
	} {
		spec := sourcetest.Spec(arg)
		if got := [3]string{spec.Name, spec.Location, spec.Part}; got != want {
			t.Errorf("%s: name, location and part are %q, want %q", arg, got, want)
		}
	}
}

func FuzzArgumentLosesNothing(f *testing.F) {
	for _, seed := range []string{"a=b#c", "#", "a#", "x://u:p@h?q#f", "=#="} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, arg string) {
		spec := sourcetest.Spec(arg)
		rest := strings.TrimSuffix(spec.Location+"#"+spec.Part, "#")
		for _, whole := range []string{rest, spec.Name + "=" + rest} {
			if arg == whole || arg == whole+"#" {
				return
			}
		}
		t.Errorf("%q became %q, %q and %q", arg, spec.Name, spec.Location, spec.Part)
	})
}

// People paste a password into a URL without escaping it.
func FuzzNameHidesThePassword(f *testing.F) {
	for _, seed := range []string{"", "/", "#", "?", "@", ":", "%", "?a=", "1/", "@x/"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, middle string) {
		const secret = "hunter2"
		password := secret + middle + secret
		if at := strings.Index(middle, "@"); at >= 0 && strings.Contains(middle[at:], "?") {
			t.Skip() // It cannot be told from a host and a query.
		}
		for _, arg := range []string{
			"postgres://user:" + password + "@host/db#t",
			"https://user:" + password + "@host/a.json",
			"https://host/a.json?token=" + url.QueryEscape(password),
		} {
			if spec := sourcetest.Spec(arg); strings.Contains(spec.Name+source.Redact(spec.Location), secret) {
				t.Errorf("%q is shown as %q", arg, spec.Name)
			}
		}
	})
}
