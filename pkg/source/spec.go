package source

import (
	"strings"
	"time"
)

// A Spec says where a source is and how to read it.
type Spec struct {
	// Name is the source's name in results. It holds no secret.
	Name string
	// Kind may be empty. Unless KindIsForced, it yields to a source that is plainly something else.
	Kind         KindName
	KindIsForced bool
	// KindIsGuessed says that Kind comes from a look at all the sources of a call, and not from the user.
	KindIsGuessed bool
	// Location is a path, a glob, a URL or "-". A URL may hold secrets: see Redact.
	Location string
	// Part picks a table, an export or an array. A * in it stands for any text.
	Part string
	// Via, unless empty, are the words of the command that runs an fprint where Location is. See Route.
	Via []string
	// Variables are the values that ${NAME} put into this Spec. Messages show the name in place of the value.
	Variables map[string]string
	Options
	// mounted is set for a source within one. See Files.
	mounted *Mount
}

// Options say how a source is read, wherever it is.
type Options struct {
	// MaxRecord limits a record's bytes. It is positive.
	MaxRecord int64
	// Timeout limits a module's evaluation, and each wait for a server or a lock. It is positive.
	Timeout time.Duration
	// AsIngested reads a seed store without its approved changes.
	AsIngested bool
	// Key is the key that the user chose, if any, as the source may spell it. It helps to find a table's header.
	Key []string
	// MayLackKey makes a table deliver its rows of empty cells, which are records where there is no key.
	MayLackKey bool
	// IsAlone says that it is the only source of its call, and may be compared with those of others.
	IsAlone bool
	// Describes says that each table's Structure is wanted, and none of the source's data.
	Describes bool
	// OnlyNamesUnread spares a reader the digests of unread data, where nothing is compared.
	OnlyNamesUnread bool
	// isOneOfPages says that a glob has other files, which may be the further pages.
	isOneOfPages bool
	// Settings are the options of its kind, as the user gave them. ConfigOf reads them.
	Settings []Setting
	// Console, if set, receives each line that a module prints.
	Console func(line string) `json:"-"`
}

// AllTables is the Part that stands for every table.
const AllTables = "*"

// NamesSeveral reports whether the Part stands for any number of tables.
func (s Spec) NamesSeveral() bool { return strings.Contains(s.Part, AllTables) }

// NamesOne reports whether the Part is the name of one table. An empty one is neither this nor several.
func (s Spec) NamesOne() bool { return s.Part != "" && !s.NamesSeveral() }

// ForEachOfSeveral returns the options for a table that is one of several. Its key is not known until it is read.
func (o Options) ForEachOfSeveral() Options {
	o.Key, o.MayLackKey = nil, true
	return o
}

// Within returns the spec of a file or a folder that this source holds. outer is the kind of this one.
func (s Spec) Within(outer KindName, path string) Spec {
	s.Location = path
	if s.Kind == outer {
		s.Kind, s.KindIsForced = "", false
	}
	return s
}
