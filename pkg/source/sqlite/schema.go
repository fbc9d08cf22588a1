package sqlite

import (
	"strings"

	"seedpipe/pkg/source"
	"seedpipe/pkg/text"
)

// A role is what a table or a view is to the user.
type role int

const (
	ordinary      role = iota
	selfContained      // a full-text table or an R*Tree that holds its own rows
	view
	textIndex    // a full-text table whose content is in another table
	contentless  // a full-text table whose index is all that is left of its content
	otherVirtual // a virtual table of another module
	internal     // one of SQLite's own tables, or one in which a module keeps its data
)

var secondaryRoles = map[role]string{
	view: source.View, textIndex: "a full-text index", contentless: "a full-text index",
	otherVirtual: "a virtual table", internal: "an internal table",
}

// A relation is a table or a view.
type relation struct {
	name string
	role role
	// module is that of a virtual table, in lower case, if it is in shadowSuffixes.
	module string
	// compressed marks a table of FTS4 whose content only its writer can unpack.
	compressed bool
}

func (r relation) isFullText() bool { return strings.HasPrefix(r.module, "fts") }

// shadowSuffixes end the names of the tables in which a module keeps its index.
var shadowSuffixes = map[string][]string{
	"fts3":      {"_segdir", "_segments", "_stat"},
	"fts4":      {"_segdir", "_segments", "_stat", "_docsize"},
	"fts5":      {"_config", "_data", "_idx", "_docsize"},
	"rtree":     {"_node", "_parent", "_rowid"},
	"rtree_i32": {"_node", "_parent", "_rowid"},
	"geopoly":   {"_node", "_parent", "_rowid"},
}

// contentSuffix ends the name of the table in which a full-text table keeps its own rows.
const contentSuffix = "_content"

var (
	moduleClause   = text.LazyRegexp(`(?i)\bUSING\W+(fts[345]|rtree|rtree_i32|geopoly)\b`)
	contentOption  = text.LazyRegexp(`(?i)[(,]\s*content\s*=\s*(''|""|\x60\x60|\[\]|[,)]|)`)
	compressOption = text.LazyRegexp(`(?i)[(,]\s*compress\s*=`)
)

// relations lists the tables and views by name.
func (db *DB) relations() ([]relation, error) {
	rows, err := db.textRows(`SELECT name, type, iif(type = 'table' AND rootpage = 0, sql, '')
		FROM sqlite_schema WHERE type IN ('table', 'view') ORDER BY name`)
	if err != nil {
		return nil, err
	}
	exists := map[string]bool{}
	for _, row := range rows {
		exists[foldASCII(row[0])] = true
	}
	relations := make([]relation, len(rows))
	isShadow := map[string]bool{}
	for i, row := range rows {
		name, schemaType, virtualSQL := row[0], row[1], row[2]
		switch {
		case schemaType == "view":
			relations[i] = relation{name: name, role: view}
		case virtualSQL != "":
			relations[i] = virtualTable(name, virtualSQL, exists[foldASCII(name)+contentSuffix])
		default:
			relations[i] = relation{name: name, role: ordinary}
		}
		for _, shadow := range relations[i].shadows() {
			isShadow[foldASCII(shadow)] = true
		}
	}
	for i, r := range relations {
		name := foldASCII(r.name)
		if r.role == ordinary && (isShadow[name] || strings.HasPrefix(name, "sqlite_")) {
			relations[i].role = internal
		}
	}
	return relations, nil
}

// virtualTable reads a CREATE VIRTUAL TABLE statement. SQLite itself can tell a
// shadow table only for the modules that it has loaded.
func virtualTable(name, sql string, hasContentTable bool) relation {
	clause := moduleClause().FindStringSubmatch(sql)
	if clause == nil {
		return relation{name: name, role: otherVirtual}
	}
	r := relation{name: name, role: selfContained, module: strings.ToLower(clause[1])}
	r.compressed = compressOption().MatchString(sql)
	content := contentOption().FindStringSubmatch(sql)
	hasOption := content != nil && r.module != "fts3"
	namesTable := hasOption && content[1] == "" // The group matches each way to write an empty name.
	switch {
	case r.isFullText() && namesTable:
		r.role = textIndex
	case r.isFullText() && (hasOption || !hasContentTable):
		// A content table beside it is the user's own, or has only the unindexed columns. It counts as ordinary.
		r.role = contentless
	}
	return r
}

// stored returns the tables that hold r's data, and can be read without its module and its tokenizer.
func (r relation) stored() []relation {
	switch {
	case r.role == contentless && r.module == "fts5":
		return []relation{{name: r.name + "_data"}}
	case r.role == contentless:
		return []relation{{name: r.name + "_segdir"}, {name: r.name + "_segments"}}
	case r.isFullText(): // This also has the rowids, which often tie each text to an ordinary row.
		return []relation{{name: r.name + contentSuffix}}
	}
	return []relation{r}
}

func (r relation) shadows() []string {
	var names []string
	for _, suffix := range shadowSuffixes[r.module] {
		names = append(names, r.name+suffix)
	}
	if r.isFullText() && r.role == selfContained {
		names = append(names, r.name+contentSuffix)
	}
	return names
}

// foldASCII returns a name as SQLite compares it.
func foldASCII(name string) string {
	folded := []byte(name)
	for i, c := range folded {
		if 'A' <= c && c <= 'Z' {
			folded[i] = c - 'A' + 'a'
		}
	}
	return string(folded)
}

// numberType matches the declared types that mean a number. SQLite's affinity would
// not do: it is numeric for every name that it does not know, such as DATE or JSON.
var numberType = text.LazyRegexp(numberTypePattern)

const numberTypePattern = `(?i)^(unsigned\s+)?(` +
	`u?(tiny|small|medium|big|huge)?\s*int(eger|\d+)?|(small|big)?serial|` +
	`real|float\d*|double(\s+precision)?|numeric|number|dec(imal)?` +
	`)\s*(\([\d\s,+-]*\))?(\s+(un)?signed)?\s*(\([\d\s,+-]*\))?$`

func isTimestampType(declared string) bool {
	return strings.HasPrefix(foldASCII(declared), "timestamp") || strings.HasPrefix(foldASCII(declared), "datetime")
}
