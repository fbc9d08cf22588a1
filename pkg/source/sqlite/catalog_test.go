package sqlite

import (
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3/ext/rtree"

	"seedpipe/pkg/source"
	"seedpipe/pkg/source/sourcetest"
)

// oldFullText is the schema that FTS4 writes. The driver has no such module.
const oldFullText = `CREATE TABLE old_content(docid INTEGER PRIMARY KEY, c0title, c11st);
	CREATE TABLE old_segdir(level);
	INSERT INTO old_content VALUES (7, 'tea', 'x'); PRAGMA writable_schema = ON;
	INSERT INTO sqlite_schema VALUES ('table', 'old', 'old', 0, 'CREATE VIRTUAL TABLE old USING fts4(title, "1st")');`

func TestCatalog(t *testing.T) {
	conn := writer(t, `PRAGMA journal_mode = WAL;
		CREATE TABLE t(id INTEGER PRIMARY KEY AUTOINCREMENT); INSERT INTO t VALUES (1);
		CREATE TABLE large(a); INSERT INTO large VALUES (zeroblob(200000));
		CREATE TABLE sorted(a COLLATE own PRIMARY KEY) WITHOUT ROWID;
		CREATE VIEW v AS SELECT a FROM sorted WHERE a > 'x';
		CREATE VIRTUAL TABLE words USING fts5(body); INSERT INTO words VALUES ('w'); CREATE TABLE words_stat(n);
		CREATE TABLE notes_content(body); CREATE VIRTUAL TABLE notes USING fts5(body, content = 'notes_content')`)
	must(t, rtree.Register(conn))
	must(t, conn.Exec("CREATE VIRTUAL TABLE box USING rtree(id, x0, x1); INSERT INTO box VALUES (1, 2, 3)"))
	must(t, conn.Exec(oldFullText))
	small := spec("a.db#*")
	small.MaxRecord = 1000
	src := sourcetest.Open(t, source.Kinds{Kind}, small)
	want := []string{"box", "large", "notes_content", "old", "sorted", "t", "v: a view", "words", "words_stat"}
	if !slices.Equal(sourcetest.Listed(src), want) {
		t.Errorf("got %q", sourcetest.Listed(src))
	}
	index := src.Tables[slices.Index(source.Names(src.Tables), "notes")]
	if index.Secondary != "a full-text index" {
		t.Errorf("notes is %q", index.Secondary)
	}
	must(t, conn.Exec("INSERT INTO t VALUES (2)"))

	tables := sourcetest.Among(src)
	tables.WantError(t, spec("large"), "a.db#large: row 1", "larger than")
	tables.Want(t, spec("sorted"))
	tables.WantError(t, spec("v"), "a.db#v", "collation")
	tables.Want(t, spec("t"), `{"id":1}`)
	tables.Want(t, spec("words"), `{"body":"w"}`)
	tables.Want(t, spec("old"), `{"title":"tea","1st":"x"}`)
	tables.Want(t, spec("box"), `{"id":1,"x0":2,"x1":3}`)

	_, err := read(t.Context(), spec("a.db"))
	if !errors.Is(err, source.ErrNeedsPart) {
		t.Errorf("without a part: got %v", err)
	}
}

func TestFullTextBesideTheOnlyTableIsLeftOut(t *testing.T) {
	beside := func(arg, sql string) sourcetest.Reading {
		create(t, "CREATE TABLE t(id); INSERT INTO t VALUES (1);"+sql)
		return read.Want(t, spec(arg), `{"id":1}`)
	}
	const words = "CREATE VIRTUAL TABLE words USING fts5(a, b); INSERT INTO words(rowid, a, b) VALUES "
	src := beside("a.db", words+"(1, 'x', 'y'), (2, 'z', NULL)")
	if src.Remedy() != "a.db#t" || !strings.Contains(strings.Join(src.Notes(), ""), `left out the table "words"`) {
		t.Errorf("got %+v and %q", src.Digests(), src.Notes())
	}
	for rows, same := range map[string]bool{
		"(2, 'z', NULL), (1, 'x', 'y')": true,
		"(1, 'xy', ''), (2, 'z', NULL)": false,
		"(2, 'x', 'y'), (1, 'z', NULL)": false,
	} {
		if (beside("a.db", words+rows).Digests() == src.Digests()) != same {
			t.Errorf("%s: want the same digest: %v", rows, same)
		}
	}
	if beside("a.db", oldFullText).Digests() == "" {
		t.Error("FTS4 left nothing out")
	}
	for _, whole := range []sourcetest.Reading{
		beside("a.db#t", words+"(1, 'x', 'y')"),
		beside("a.db", "CREATE VIRTUAL TABLE words USING fts5(id, content=t); INSERT INTO words VALUES (1)"),
	} {
		if len(whole.Unread) > 0 || len(whole.Notes()) > 0 {
			t.Errorf("got %+v and %q", whole.Digests(), whole.Notes())
		}
	}
}

func TestAContentlessTableHidesNothing(t *testing.T) {
	const ownTable = "CREATE TABLE words_content(id); INSERT INTO words_content VALUES (1);"
	for options, beside := range map[string]string{
		"content=''":            ownTable,
		"content=":              ownTable,
		"content=, detail=none": ownTable,
		"content=[]":            ownTable,
		"content=``":            ownTable,
		"b UNINDEXED, content='', contentless_unindexed=1": "",
	} {
		row := `{"id":1}`
		if beside == "" {
			row = `{"id":1,"c1":null}`
		}
		digests := func(word string) string {
			create(t, beside+"CREATE VIRTUAL TABLE words USING fts5(a, "+options+");"+
				"INSERT INTO words(rowid, a) VALUES (1, '"+word+"')")
			return read.Want(t, spec("a.db"), row).Digests()
		}
		if digests("tea") == digests("cup") {
			t.Errorf("%s: two indexes have one digest", options)
		}
	}
}

func TestOnlyNumbersAreLent(t *testing.T) {
	create(t, `CREATE TABLE t(a INTEGER, b numeric(10, 2), c DOUBLE PRECISION, d UNSIGNED BIG INT, e int(11), f REAL,
		g DATETIME, h DATE, i BOOLEAN, j JSON, k TEXT, l, m POINT, n INTERVAL, o BLOB)`)
	got := slices.Sorted(maps.Keys(read.Want(t, spec("a.db")).Types))
	if strings.Join(got, "") != "abcdef" {
		t.Errorf("got %q", got)
	}
}

func TestQuery(t *testing.T) {
	create(t, "CREATE TABLE t(id INTEGER); INSERT INTO t VALUES (1), (2); CREATE TABLE other(id)")
	before, err := os.ReadFile("a.db")
	must(t, err)
	query := func(sql string) source.Spec { return spec("a.db", "query="+sql) }
	src := read.Want(t, query("/* a */ SELECT id, ';' AS s FROM t ORDER BY id DESC; -- b"),
		`{"id":2,"s":";"}`, `{"id":1,"s":";"}`)
	if src.Types["id"].Base != source.NumberType {
		t.Errorf("got %v", src.Types)
	}
	for sql, want := range map[string]string{
		"DELETE FROM t RETURNING id":                     "must be one SELECT",
		"PRAGMA query_only = OFF":                        "must be one SELECT",
		"VACUUM INTO 'b.db'":                             "must be one SELECT",
		"/**/ ATTACH /**/ (SELECT 'b.db') AS b":          "must be one SELECT",
		"SELECT 1; COMMIT; VACUUM INTO 'b.db'":           "must be one statement",
		"WITH a AS (SELECT 1) DELETE FROM t RETURNING 1": "would write",
		"SELECT id, id FROM t":                           `two columns are called "id"`,
		"SELECT nope FROM t":                             "a.db: query: no such column",
		"SELECT json(iif(id = 2, '{', '1')) FROM t":      "a.db: query: row 2: malformed JSON",
	} {
		read.WantError(t, query(sql), want)
	}
	after, err := os.ReadFile("a.db")
	must(t, err)
	files, err := os.ReadDir(".")
	must(t, err)
	if !slices.Equal(before, after) || len(files) != 1 {
		t.Errorf("something was written; the files are %v", files)
	}
}
