package postgres

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5/pgconn"

	"seedpipe/pkg/source"
	"seedpipe/pkg/source/sqldb"
	"seedpipe/pkg/text"
)

// structureQuery describes the relation $1 as JSON. A type of the user's goes by its own name, so that two schemas
// can be compared, and an enum has its labels. A sequence counts if it gives a column its values as they are.
const structureQuery = `
SELECT pg_catalog.json_build_object(
'Columns', (
  SELECT pg_catalog.json_agg(pg_catalog.json_build_object(
    'Name', a.attname, 'NotNull', a.attnotnull OR t.typnotnull,
    'Type', CASE WHEN item.typnamespace = 'pg_catalog'::regnamespace THEN pg_catalog.format_type(t.oid, a.atttypmod)
                 ELSE pg_catalog.regexp_replace(pg_catalog.format_type(t.oid, a.atttypmod), '^("([^"]|"")*"|\w+)\.', '')
            END,
    'Base', CASE item.typtype
      WHEN 'd' THEN pg_catalog.format_type(item.typbasetype, item.typtypmod)
      WHEN 'e' THEN (SELECT 'enum(' || pg_catalog.string_agg(pg_catalog.quote_literal(enumlabel), ','
                                                             ORDER BY enumsortorder) || ')'
                     FROM pg_catalog.pg_enum WHERE enumtypid = item.oid)
      WHEN 'c' THEN (SELECT 'struct(' || pg_catalog.string_agg(attname || ' ' ||
                            pg_catalog.format_type(atttypid, atttypmod), ', ' ORDER BY attnum) || ')'
                     FROM pg_catalog.pg_attribute WHERE attrelid = item.typrelid AND attnum > 0 AND NOT attisdropped)
      END,
    'Sequence', s.seqrelid::regclass::text, 'Step', s.seqincrement) ORDER BY a.attnum)
  FROM pg_catalog.pg_attribute a
  JOIN pg_catalog.pg_type t ON t.oid = a.atttypid
  JOIN pg_catalog.pg_type item ON item.oid = CASE WHEN t.typcategory = 'A' AND t.typelem <> 0 THEN t.typelem ELSE t.oid END
  LEFT JOIN pg_catalog.pg_attrdef def ON def.adrelid = a.attrelid AND def.adnum = a.attnum
  LEFT JOIN LATERAL (
    SELECT q.* FROM pg_catalog.pg_depend d JOIN pg_catalog.pg_sequence q ON q.seqrelid = d.objid
    WHERE d.classid = 'pg_catalog.pg_class'::regclass AND d.refclassid = d.classid
      AND d.refobjid = a.attrelid AND d.refobjsubid = a.attnum AND d.deptype = 'i'
    UNION ALL
    SELECT q.* FROM pg_catalog.pg_depend d JOIN pg_catalog.pg_sequence q ON q.seqrelid = d.refobjid
    WHERE d.classid = def.tableoid AND d.objid = def.oid AND d.refclassid = 'pg_catalog.pg_class'::regclass
      AND t.typcategory = 'N'
      AND pg_catalog.pg_get_expr(def.adbin, def.adrelid) ~ '^[(]?nextval[(][^()]*[)]([)]::\w+)?$'
    LIMIT 1) s ON true
  WHERE a.attrelid = $1::regclass AND a.attnum > 0 AND NOT a.attisdropped),
'Indexes', (
  SELECT pg_catalog.json_agg(pg_catalog.json_build_object(
    'IsUnique', i.indisunique, 'IsPartial', i.indpred IS NOT NULL, 'IsExclusion', i.indisexclusion,
    'Definition', pg_catalog.pg_get_indexdef(i.indexrelid), 'Name', pg_catalog.quote_ident(c.relname),
    'Parts', (SELECT pg_catalog.json_agg(pg_catalog.json_build_object('Column', a.attname,
                       'SQL', pg_catalog.pg_get_indexdef(i.indexrelid, n, false)) ORDER BY n)
              FROM pg_catalog.generate_series(1, i.indnkeyatts) n
              LEFT JOIN pg_catalog.pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = i.indkey[n - 1])))
  FROM pg_catalog.pg_index i JOIN pg_catalog.pg_class c ON c.oid = i.indexrelid
  WHERE i.indrelid = $1::regclass AND i.indisvalid AND NOT i.indisprimary),
'ForeignKeys', (
  SELECT pg_catalog.json_agg(pg_catalog.json_build_object(
    'Table', target.relname, 'OnDelete', k.confdeltype, 'OnUpdate', k.confupdtype,
    'Schema', (SELECT nspname FROM pg_catalog.pg_namespace WHERE oid = target.relnamespace AND oid <> k.connamespace),
    'Columns', (SELECT pg_catalog.json_agg(attname ORDER BY pg_catalog.array_position(k.conkey, attnum))
                FROM pg_catalog.pg_attribute WHERE attrelid = k.conrelid AND attnum = ANY (k.conkey)),
    'Targets', (SELECT pg_catalog.json_agg(attname ORDER BY pg_catalog.array_position(k.confkey, attnum))
                FROM pg_catalog.pg_attribute WHERE attrelid = k.confrelid AND attnum = ANY (k.confkey)),
    'Details', pg_catalog.concat_ws(' ',
      CASE WHEN target.relnamespace <> k.connamespace THEN 'in ' || target.relnamespace::regnamespace END,
      CASE WHEN k.confmatchtype = 'f' THEN 'MATCH FULL' END, CASE WHEN k.condeferrable THEN 'DEFERRABLE' END,
      CASE WHEN k.condeferred THEN 'INITIALLY DEFERRED' END, CASE WHEN NOT k.convalidated THEN 'NOT VALID' END)))
  FROM pg_catalog.pg_constraint k JOIN pg_catalog.pg_class target ON target.oid = k.confrelid
  WHERE k.conrelid = $1::regclass AND k.contype = 'f'
    AND NOT EXISTS (SELECT FROM pg_catalog.pg_constraint whole -- It has a copy for each partition of its target.
                    WHERE whole.oid = k.conparentid AND whole.conrelid = k.conrelid)))`

// described is the answer to structureQuery.
type described struct {
	Columns     []describedColumn
	Indexes     []describedIndex
	ForeignKeys []source.ForeignKey
}

type describedColumn struct {
	// Base is what stands behind a Type of the user's.
	Name, Type, Base string
	NotNull          bool
	// Sequence is its name in SQL.
	Sequence string
	Step     int64
}

type describedIndex struct {
	IsUnique, IsPartial, IsExclusion bool
	Name, Definition                 string
	Parts                            []struct{ Column, SQL string }
}

var actions = map[string]string{"r": "RESTRICT", "c": "CASCADE", "n": "SET NULL", "d": "SET DEFAULT"}

func (sc *scan) structure() (*source.Structure, error) {
	rows, err := sc.session.textRows(structureQuery, sc.from)
	if err != nil {
		return nil, err
	}
	var d described
	if err := json.Unmarshal([]byte(rows[0][0]), &d); err != nil {
		return nil, err
	}
	structure := &source.Structure{HasConstraints: sc.relation.Secondary != source.View, PrimaryKey: sc.schema.Key}
	for _, c := range d.Columns {
		column := source.Column{Name: c.Name, Type: c.Type, Families: sqldb.FamiliesOf(c.Type), NotNull: c.NotNull}
		if c.Base != "" {
			column.Type += " AS " + c.Base
		}
		if c.Base != "" && !strings.HasSuffix(c.Type, "[]") {
			column.Families = sqldb.FamiliesOf(c.Base)
		}
		column.Sequence, err = sc.stateOfSequence(c)
		if err != nil {
			return nil, err
		}
		structure.Columns = append(structure.Columns, column)
	}
	for _, index := range d.Indexes {
		structure.Indexes = append(structure.Indexes, index.plain())
	}
	for _, key := range d.ForeignKeys {
		key.OnDelete, key.OnUpdate = actions[key.OnDelete], actions[key.OnUpdate]
		structure.ForeignKeys = append(structure.ForeignKeys, key)
	}
	return structure, nil
}

// indexStart matches a definition up to its method, after the index's own name.
var indexStart = text.LazyRegexp(`^.*? ON (?:ONLY )?(?:"(?:[^"]|"")*"|[^" ])+ USING `)

// storageOptions tune an index, and do not change what it does.
var storageOptions = text.LazyRegexp(` WITH \((?:[\w.]+=(?:'[^']*'|\w+)(?:, )?)+\)`)

func (d describedIndex) plain() source.Index {
	index := source.Index{IsUnique: d.IsUnique, IsPartial: d.IsPartial}
	var parts []string
	for _, part := range d.Parts {
		index.Columns, parts = append(index.Columns, part.Column), append(parts, part.SQL)
	}
	_, rest, _ := strings.Cut(d.Definition, "INDEX "+d.Name)
	rest = storageOptions().ReplaceAllString(indexStart().ReplaceAllString(rest, ""), "")
	method, _, _ := strings.Cut(rest, " ")
	index.IsForSearch = !slices.Contains([]string{"btree", "hash", "brin"}, method)
	if rest != "btree ("+strings.Join(parts, ", ")+")" || slices.Contains(index.Columns, "") {
		index.Details = rest
	}
	if d.IsExclusion {
		index.Details = sqldb.Words("EXCLUDE", index.Details)
	}
	return index
}

// stateOfSequence reads the sequence as it is now, which is no earlier than the snapshot of the rows.
func (sc *scan) stateOfSequence(c describedColumn) (source.Sequence, error) {
	s := sc.session
	if c.Sequence == "" {
		return source.NoSequence, nil
	}
	if err := s.exec("SAVEPOINT sequence"); err != nil {
		return 0, err
	}
	passes, last := "<=", "max"
	if c.Step < 0 {
		passes, last = ">=", "min"
	}
	rows, err := s.textRows(fmt.Sprintf(
		"SELECT last_value::numeric + is_called::int * (%d)::numeric %s (SELECT pg_catalog.%s(t.%s) FROM %s t) FROM %s",
		c.Step, passes, last, sqldb.Quote(c.Name), sc.from, c.Sequence))
	refusal, isRefusal := errors.AsType[*pgconn.PgError](err)
	switch {
	case isRefusal && refusal.Code == insufficientPrivilege:
		return source.SequenceHidden, s.exec("ROLLBACK TO sequence; RELEASE sequence")
	case err != nil:
		return 0, err
	case rows[0][0] == "t":
		return source.SequenceBehind, s.exec("RELEASE sequence")
	}
	return source.SequenceAhead, s.exec("RELEASE sequence")
}
