package postgres

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"seedpipe/pkg/source"
	"seedpipe/pkg/text"
)

// An extension's own tables, such as PostGIS's, are not ordinary.
const relationsQuery = `
SELECT c.oid, n.nspname, c.relname, pg_catalog.pg_table_is_visible(c.oid),
       c.relkind IN ('r', 'p') AND NOT c.relispartition AND NOT EXISTS (
         SELECT FROM pg_catalog.pg_depend d
         WHERE d.classid = c.tableoid AND d.objid = c.oid AND d.deptype = 'e')
FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname !~ '^(pg_|information_schema$)'
ORDER BY 2, 3`

// columnsQuery looks through domains and arrays to each column's base type.
const columnsQuery = `
WITH RECURSIVE col(num, name, type, nested) AS (
  SELECT attnum, attname, atttypid, false FROM pg_catalog.pg_attribute
  WHERE attrelid = $1 AND attnum > 0 AND NOT attisdropped
  UNION ALL
  SELECT num, name, CASE t.typtype WHEN 'd' THEN t.typbasetype ELSE t.typelem END, nested OR t.typtype <> 'd'
  FROM col JOIN pg_catalog.pg_type t ON t.oid = col.type WHERE t.typtype = 'd' OR t.typcategory = 'A')
SELECT name, CASE t.typnamespace WHEN 'pg_catalog'::regnamespace THEN t.typname END, nested OR t.typtype = 'c'
FROM col JOIN pg_catalog.pg_type t ON t.oid = col.type WHERE t.typtype <> 'd' AND t.typcategory <> 'A'
ORDER BY num`

const keyQuery = `
SELECT a.attname
FROM pg_catalog.pg_constraint c, unnest(c.conkey) WITH ORDINALITY k(num, place), pg_catalog.pg_attribute a
WHERE c.conrelid = $1 AND c.contype = 'p' AND a.attrelid = c.conrelid AND a.attnum = k.num
ORDER BY k.place`

// A relation is a table or a view.
type relation struct {
	oid, schema, name string
	// visible says that the search path finds it, and ordinary that it is a table.
	visible, ordinary bool
}

func (r relation) String() string {
	if r.visible {
		return r.name
	}
	return r.schema + "." + r.name
}

func (r relation) quoted() string { return quote(r.schema) + "." + quote(r.name) }

func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// describe finds the table, and tells src its columns and its key.
func (t *table) describe(src *source.Source) error {
	rows, err := t.query(relationsQuery)
	if err != nil {
		return err
	}
	var all []relation
	for _, row := range rows {
		all = append(all, relation{row[0], row[1], row[2], row[3] == "t", row[4] == "t"})
	}
	if t.relation, err = choose(all, t.spec.Part); err != nil {
		return err
	}
	t.name += "#" + t.relation.String()
	// The lock comes first, so that the columns cannot change before the read.
	if _, err := t.query("SELECT FROM " + t.relation.quoted() + " LIMIT 0"); err != nil {
		return err
	}
	if rows, err = t.query(columnsQuery, []byte(t.relation.oid)); err != nil {
		return err
	}
	for _, row := range rows {
		t.columns, src.Columns = append(t.columns, newColumn(row[0], row[1], row[2] == "t")), append(src.Columns, row[0])
	}
	rows, err = t.query(keyQuery, []byte(t.relation.oid))
	src.Key = slices.Concat(rows...)
	return err
}

func (t *table) query(sql string, parameters ...[]byte) (rows [][]string, err error) {
	result := t.conn.ExecParams(t.ctx, sql, parameters, nil, nil, nil)
	for result.NextRow() {
		var row []string
		for _, value := range result.Values() {
			row = append(row, string(value))
		}
		rows = append(rows, row)
	}
	_, err = result.Close()
	return rows, err
}

// choose takes part as it is spelt, and failing that as SQL would read it.
func choose(all []relation, part string) (relation, error) {
	if part == "" {
		return onlyTable(all)
	}
	for _, name := range []string{part, strings.ReplaceAll(part, `"`, ""), strings.ToLower(part)} {
		for _, r := range all {
			if r.String() == name || r.schema+"."+r.name == name {
				return r, nil
			}
		}
	}
	if len(all) == 0 {
		return relation{}, fmt.Errorf("no table or view %s; the database has none", text.Quote(part))
	}
	return relation{}, fmt.Errorf("no table or view %s; the database has %s", text.Quote(part), list(all))
}

func onlyTable(all []relation) (relation, error) {
	tables := slices.DeleteFunc(slices.Clone(all), func(r relation) bool { return !r.ordinary })
	switch {
	case len(tables) == 1:
		return tables[0], nil
	case len(all) == 0:
		return relation{}, errors.New("the database has no table")
	}
	return relation{}, fmt.Errorf("choose one of %s, with #TABLE after the URL or with table in a registry", list(all))
}

func list(relations []relation) string {
	names := make([]string, len(relations))
	for i, r := range relations {
		names[i] = r.String()
	}
	return text.List(names)
}
