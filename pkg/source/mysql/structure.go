package mysql

import (
	"errors"
	"fmt"
	"strings"

	"seedpipe/pkg/source"
	"seedpipe/pkg/source/sqldb"
	"seedpipe/pkg/text"
)

// A table's structure is read from SHOW CREATE TABLE, which has a line for each key. MariaDB's information
// schema would hide the foreign ones from a user who may only read.
const identifier = "(?:`(?:[^`]|``)*`|\"(?:[^\"]|\"\")*\")"

var (
	indexLine = text.LazyRegexp(`(?m)^  (UNIQUE |FULLTEXT |SPATIAL |VECTOR )?KEY (` + identifier + `) ` +
		`\(((?:` + identifier + `|'(?:[^'\\]|\\.)*'|[^\n])*?)\)((?: [A-Z/` + "`" + `][^\n]*?)?),?$`)
	foreignKeyLine = text.LazyRegexp(`(?m)^  CONSTRAINT (` + identifier + `) FOREIGN KEY \((` + identifiers + `)\) ` +
		`REFERENCES (?:(` + identifier + `)\.)?(` + identifier + `) \((` + identifiers + `)\)` +
		`(?: ON DELETE (` + action + `))?(?: ON UPDATE (` + action + `))?`)
	indexPart = text.LazyRegexp(`(?s)^(` + identifier + `)(.*)$`)
	// displayWidth is no part of a type. MySQL has dropped it, and MariaDB shows it.
	displayWidth = text.LazyRegexp(`^(\w*int|year)\(\d+\)`)
	nextValue    = text.LazyRegexp(`^nextval\(((?:` + identifier + `\.)?` + identifier + `)\)$`)
)

const (
	identifiers = identifier + `(?:, ?` + identifier + `)*`
	action      = `CASCADE|RESTRICT|NO ACTION|SET NULL|SET DEFAULT`
)

func (sc *scan) structure() (*source.Structure, error) {
	if sc.mayHideColumns {
		return nil, errors.New("this user may read only single columns, so the server hides the table's structure")
	}
	structure := &source.Structure{HasConstraints: !sc.computes, PrimaryKey: sc.schema.Key}
	for _, d := range sc.declared {
		column := d.asColumn()
		state, err := sc.stateOfSequence(d)
		if err != nil {
			return nil, err
		}
		column.Sequence = state
		structure.Columns = append(structure.Columns, column)
	}
	for _, line := range foreignKeyLine().FindAllStringSubmatch(sc.creation, -1) {
		key := source.ForeignKey{
			Columns: unquoteAll(line[2]), Table: sqldb.Unquote(line[4]), Targets: unquoteAll(line[5]),
			OnDelete: line[6], OnUpdate: line[7],
		}
		if line[3] != "" {
			key.Details = "in " + sqldb.Unquote(line[3])
		}
		structure.ForeignKeys = append(structure.ForeignKeys, key)
	}
	for _, line := range indexLine().FindAllStringSubmatch(sc.creation, -1) {
		structure.Indexes = append(structure.Indexes, parseIndex(strings.TrimSpace(line[1]), line[3], line[4]))
	}
	return structure, nil
}

func unquoteAll(list string) (names []string) {
	for _, item := range sqldb.SplitList(list) {
		names = append(names, sqldb.Unquote(item))
	}
	return names
}

func (d declaration) asColumn() source.Column {
	column := source.Column{Name: d.name, Type: d.fullType, NotNull: d.notNull}
	switch {
	case d.isJSON: // MariaDB's is text with a check.
		column.Type = "json"
	case !d.isFlag && !strings.Contains(d.fullType, "zerofill"):
		column.Type = displayWidth().ReplaceAllString(d.fullType, "$1")
	}
	column.Families = sqldb.FamiliesOf(column.Type)
	return column
}

// parseIndex takes the word before KEY, the list of its parts, and what follows that.
func parseIndex(sort, parts, options string) source.Index {
	index := source.Index{IsUnique: sort == "UNIQUE", IsForSearch: sort != "UNIQUE" && sort != ""}
	var spelt []string
	isPlain := true
	for _, part := range sqldb.SplitList(parts) {
		named := indexPart().FindStringSubmatch(part)
		if named == nil {
			index.Columns, spelt, isPlain = append(index.Columns, ""), append(spelt, part), false
			continue
		}
		name := sqldb.Unquote(named[1])
		index.Columns, spelt = append(index.Columns, name), append(spelt, name+named[2])
		isPlain = isPlain && named[2] == ""
	}
	if !index.IsUnique {
		index.Details = sort
	}
	if !isPlain {
		index.Details = sqldb.Words(index.Details, "("+strings.Join(spelt, ", ")+")")
	}
	if strings.HasSuffix(options, " INVISIBLE */") || strings.HasSuffix(options, " IGNORED") {
		index.Details = sqldb.Words(index.Details, "INVISIBLE")
	}
	return index
}

// stateOfSequence trusts AUTO_INCREMENT, which the server keeps ahead. Of a sequence of
// MariaDB's, only the end of the numbers that the server has put by can be read.
func (sc *scan) stateOfSequence(d declaration) (source.Sequence, error) {
	sequence := nextValue().FindStringSubmatch(d.defaultValue)
	switch {
	case d.autoIncrements:
		return source.SequenceAhead, nil
	case sequence == nil || typeOf(d.typeName, d).form != asNumber:
		return source.NoSequence, nil
	}
	rows, err := sc.session.textRows(fmt.Sprintf(
		"SELECT IF(s.increment < 0, s.next_not_cached_value >= t.least, s.next_not_cached_value <= t.greatest) "+
			"FROM %s s, (SELECT min(%s) AS least, max(%[2]s) AS greatest%s) t", sequence[1], quote(d.name), sc.from))
	switch {
	case errorNumber(err) == tableDenied:
		return source.SequenceHidden, nil
	case err != nil:
		return 0, err
	case len(rows) == 1 && rows[0][0] == "1":
		return source.SequenceBehind, nil
	}
	return source.SequenceAhead, nil
}
