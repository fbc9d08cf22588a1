//go:build unix

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// shopStructure means the same to every engine.
const shopStructure = `CREATE TABLE town (town_id integer PRIMARY KEY, name varchar(40) NOT NULL, UNIQUE (name));
	CREATE TABLE item (sku varchar(9), n int, price numeric(9,2), weight double precision, sold boolean, day date,
		town_id integer, PRIMARY KEY (sku, n), FOREIGN KEY (town_id) REFERENCES town (town_id));
	CREATE INDEX by_town ON item (town_id);
	CREATE INDEX by_price ON item (price, weight);`

// structureDifferences returns the sorted ids of the records that differ, in any table.
func structureDifferences(b *box, arguments string) (ids []string) {
	b.t.Helper()
	run := b.sh("fprint --structure " + arguments + " | coherent")
	type divergence struct {
		OnlyIn  map[string][]string `json:"only_in"`
		Changed []string            `json:"changed"`
	}
	for _, verdict := range lines[struct {
		Divergence divergence `json:"divergence"`
	}](run) {
		ids = append(ids, verdict.Divergence.Changed...)
		for _, only := range verdict.Divergence.OnlyIn {
			ids = append(ids, only...)
		}
	}
	run.exits(min(1, len(ids)))
	slices.Sort(ids)
	return slices.Compact(ids)
}

// A structureEdit is a change to shopStructure, and the ids that it makes differ within its engine and across engines.
type structureEdit struct{ old, edited, within, across string }

var commonEdits = []structureEdit{
	{"by_price", "another_name", "", ""},
	{", UNIQUE (name));", "); CREATE UNIQUE INDEX named ON town (name);", "", ""},
	{"n int,", "n int NOT NULL,", "", ""},
	{"n int,", "n bigint,", "column n", ""},
	{"numeric(9,2)", "double precision", "column price", "column price"},
	{" NOT NULL, UNIQUE (name)", "", "column name|unique key (name)", "column name|unique key (name)"},
	{"day date,", "", "column day", "column day"},
	{"(sku, n)", "(n, sku)", "primary key (n, sku)|primary key (sku, n)", "primary key (n, sku)|primary key (sku, n)"},
	{"(price, weight)", "(price)", "index (price)|index (price, weight)", "index (price)|index (price, weight)"},
}

const foreignKeyID = "foreign key (town_id) to town (town_id)"

var cascades = structureEdit{"town (town_id))", "town (town_id) ON DELETE CASCADE)", foreignKeyID, foreignKeyID}

// checkEdits takes a function that makes a database of a script. It compares that with its own engine and with SQLite.
func checkEdits(b *box, create func(name, script string) string, edits ...structureEdit) {
	b.t.Helper()
	b.run("sqlite3", "shop.db", shopStructure).exits(0)
	original := create("structure", shopStructure)
	for i, edit := range slices.Concat(commonEdits, edits) {
		contains(b.t, shopStructure, edit.old)
		edited := create(fmt.Sprint("structure", i), strings.Replace(shopStructure, edit.old, edit.edited, 1))
		within := strings.Join(structureDifferences(b, "a="+original+" b="+edited), "|")
		across := edit.across
		if !strings.HasSuffix(edited, ".db") {
			across = strings.Join(structureDifferences(b, "a=shop.db b="+edited), "|")
		}
		if within != edit.within || across != edit.across {
			b.t.Errorf("%q: got %q within the engine and %q across, want %+v", edit.edited, within, across, edit)
		}
	}
}

func TestStructureOfSQLite(t *testing.T) {
	need(t, "sqlite3")
	b := newBox(t)
	checkEdits(b, func(name, script string) string {
		b.run("sqlite3", name+".db", script).exits(0)
		return name + ".db"
	}, cascades,
		structureEdit{old: "town (town_id))", edited: "Town)"},
		structureEdit{old: "numeric(9,2)", edited: "NUMERIC (9, 2)"},
		structureEdit{old: "day date", edited: "day", within: "column day"},
		structureEdit{old: "weight);", edited: "weight); CREATE INDEX i ON item (n DESC)", within: "index (n): (n DESC)"},
		structureEdit{
			old: "weight);", edited: `weight); CREATE INDEX "i(" ON item (lower( sku )) WHERE n > 0`,
			within: "partial index (an expression): (lower(sku))WHERE n>0",
		})
}

func TestStructureOfDuckDB(t *testing.T) {
	need(t, "sqlite3", "duckdb")
	b := newBox(t)
	const numbered, behind = "n int DEFAULT nextval('s'),", "sequence of n is behind its values"
	create := func(name, script string) string {
		b.run("duckdb", name+".duckdb", "CREATE SEQUENCE s;"+script).exits(0)
		return name + ".duckdb"
	}
	checkEdits(b, create,
		structureEdit{"n int,", numbered, "column n", ""},
		structureEdit{", FOREIGN KEY (town_id) REFERENCES town (town_id)", "", foreignKeyID, foreignKeyID},
		structureEdit{
			"weight);", "weight); CREATE INDEX i ON item (n, lower(sku))",
			"index (n, an expression): (n, (lower(sku)))", "index (n, an expression)",
		})
	script := strings.Replace(shopStructure, "n int,", numbered, 1) + "INSERT INTO item (sku) VALUES ('a');"
	ahead, late := create("ahead", script), create("late", script+"INSERT INTO item (sku, n) VALUES ('b', 2)")
	equal(t, structureDifferences(b, ahead+" "+late), []string{behind})
}

func TestStructureOfPostgres(t *testing.T) {
	need(t, "sqlite3")
	b := newBox(t)
	c := startPostgres(t)
	checkEdits(b, func(name, script string) string { return c.database(t, name, script) }, cascades,
		structureEdit{"(price, weight)", "(price, weight) WITH (fillfactor = 70)", "", ""},
		structureEdit{"n int,", "n serial,", "column n", ""},
		structureEdit{
			"weight);", "weight); CREATE INDEX ON item USING spgist (sku)", "search index (sku): spgist (sku)", "search index (sku)",
		},
		structureEdit{
			"(price, weight)", "(price DESC, weight)",
			"index (price, weight)|index (price, weight): btree (price DESC, weight)", "",
		})

	const script = `CREATE SCHEMA %[1]s; CREATE TYPE %[1]s.mood AS ENUM ('glad', %s); CREATE DOMAIN %[1]s.code AS char(3);
		CREATE TABLE %[1]s.t (id serial, down int GENERATED ALWAYS AS IDENTITY (INCREMENT -1), m %[1]s.mood[], c %[1]s.code);
		INSERT INTO %[1]s.t DEFAULT VALUES;`
	url := c.database(t, "schemas", fmt.Sprintf(script, "a", "'sad'")+fmt.Sprintf(script, "b", "'sad'")+
		fmt.Sprintf(script, "c", "'mad'")+"CREATE ROLE guest LOGIN PASSWORD 'hunter2';"+
		"GRANT USAGE ON SCHEMA a TO guest; GRANT SELECT ON a.t TO guest")
	against := func(schema string) []string { return structureDifferences(b, url+"#a.t "+url+"#"+schema+".t") }
	equal(t, against("b"), nil)
	equal(t, against("c"), []string{"column m"})
	c.exec(t, "schemas", "SELECT setval('b.t_id_seq', 34)")
	equal(t, against("b"), nil)
	c.exec(t, "schemas", "SELECT setval('b.t_id_seq', 1, false); ALTER TABLE b.t ALTER down RESTART")
	equal(t, against("b"), []string{"sequence of down is behind its values", "sequence of id is behind its values"})
	b.sh("fprint --structure x="+url+"#b.t y="+url+"#b.t | coherent").exits(0, "behind")
	guest := strings.Replace(url, "owner", "guest", 1)
	b.sh("fprint --structure x="+url+"#a.t y="+guest+"#a.t | coherent").exits(3, "GRANT SELECT on the sequence")

	// A third engine does not loosen what holds between the two others.
	equal(t, structureDifferences(b, "shop.db a="+c.url("structure")+" b="+c.url("structure3")), []string{"column n"})
}

func mysqlStructure(t *testing.T, m *mysqlServer) {
	need(t, "sqlite3")
	b := newBox(t)
	create := func(name, script string) string {
		url, _ := m.database(t, name, strings.TrimSuffix(script, ";"))
		return url
	}
	checkEdits(b, create, cascades,
		structureEdit{"n int,", "n int(5),", "", ""},
		structureEdit{"(price, weight)", "(price, weight) COMMENT 'a (b), c'", "", ""},
		structureEdit{"town_id integer PRIMARY", "town_id integer AUTO_INCREMENT PRIMARY", "column town_id", ""},
		structureEdit{"UNIQUE (name)", "UNIQUE (name(5))", "unique key (name)|unique key (name): (name(5))", ""},
		structureEdit{"CREATE INDEX by_town ON item (town_id);", "", "", ""}, // The server makes one for the foreign key.
		structureEdit{
			"weight);", "weight); CREATE FULLTEXT INDEX f ON item (sku)", "search index (sku): FULLTEXT", "search index (sku)",
		})
	withoutIndex := strings.Replace(shopStructure, "CREATE INDEX by_town ON item (town_id);", "", 1)
	b.run("sqlite3", "lost.db", withoutIndex).exits(0)
	equal(t, structureDifferences(b, "old="+create("implied", withoutIndex)+" new=lost.db"), []string{"index (town_id)"})
	if !m.isMariaDB {
		equal(t, structureDifferences(b, create("plain", "CREATE TABLE t (`a)` text)")+" "+
			create("lowered", "CREATE TABLE t (`a)` text, KEY ((length(`a)`))))")),
			[]string{"index (an expression): ((length(`a)`)))"})
		return
	}
	const script = "CREATE SEQUENCE s NOCACHE; CREATE TABLE t (id int DEFAULT nextval(s)); INSERT INTO t VALUES (%s)"
	ahead, late := create("ahead", fmt.Sprintf(script, "DEFAULT")), create("late", fmt.Sprintf(script, "1"))
	equal(t, structureDifferences(b, ahead+" "+late), []string{"sequence of id is behind its values"})
}

func TestStructureOfFiles(t *testing.T) {
	need(t, "sqlite3", "duckdb")
	b := newBox(t)
	b.run("sqlite3", "a.db", "CREATE TABLE t (id integer PRIMARY KEY, unit_price numeric NOT NULL)").exits(0)
	b.sh("mkdir parts").exits(0)
	for name, row := range map[string]string{
		"a.csv": "1 id, 4.5 unit_price", "short.csv": "1 id", "a.parquet": "1 id, 4.5 unit_price",
		"wide.parquet": "1::bigint id, 4.5 unit_price", "float.parquet": "1 id, 4.5::double unit_price",
		"parts/part-0.parquet": "1 id, 4.5 unit_price", "parts/part-1.parquet": "'x' id, 4.5 unit_price, 7 added",
	} {
		b.run("duckdb", "-c", "COPY (SELECT "+row+") TO '"+name+"'").exits(0)
	}
	for sources, want := range map[string]string{
		"a.db a.csv a.parquet": "", "a.db wide.parquet": "", "a.db short.csv": "column unit_price",
		"a.db float.parquet": "column unit_price", "a.csv a.parquet wide.parquet": "column id",
		"a.db parts": "column added|column id",
	} {
		if got := strings.Join(structureDifferences(b, sources), "|"); got != want {
			t.Errorf("%s: got %q, want %q", sources, got, want)
		}
	}
	b.sh("fprint --structure a.db a.csv | coherent").exits(0, "only the names")
	b.sh(`echo '{"id":1}' | fprint --structure a.db - | coherent`).exits(3, "declares no columns")
}

func TestForeignKeysFollowRenames(t *testing.T) {
	need(t, "sqlite3")
	b := newBox(t)
	b.run("sqlite3", "a.db", shopStructure).exits(0)
	b.run("sqlite3", "b.db", shopStructure+"ALTER TABLE town RENAME TO city; ALTER TABLE city RENAME town_id TO id").exits(0)
	const paired = "a=a.db b=b.db --with b:rename_table=city=town "
	equal(t, structureDifferences(b, paired+"--rename town:id=town_id"), nil)
	equal(t, structureDifferences(b, paired+"--with include=item --rename id=town_id"), nil)
	equal(t, structureDifferences(b, paired+"--with include=item"),
		[]string{"foreign key (town_id) to town (id)", foreignKeyID})
}

func TestRenamesHoldInASchema(t *testing.T) {
	need(t, "sqlite3", "duckdb")
	b := newBox(t)
	const inSchema = "CREATE SCHEMA shop; USE shop;"
	renamed := strings.NewReplacer("TABLE town (town_id", "TABLE city (id", "town (town_id)", "city (id)").Replace(shopStructure)
	b.run("sqlite3", "plain.db", shopStructure).exits(0)
	b.run("duckdb", "a.duckdb", inSchema+shopStructure).exits(0)
	b.run("duckdb", "b.duckdb", inSchema+renamed).exits(0)
	for _, arguments := range []string{
		"a.duckdb b=b.duckdb --with b:rename_table=shop.city=shop.town --rename shop.town:id=town_id",
		"a.duckdb b=b.duckdb --with b:rename_table=city=town --rename shop.town:id=town_id",
		"b.duckdb a=plain.db --with a:rename_table=town=shop.city --rename city:id=town_id",
	} {
		b.sh("fprint --structure " + arguments + " | coherent").exits(0)
	}
}

func TestAForeignKeyFollowsNoRenameOfANamesake(t *testing.T) {
	b, pg := newBox(t), startPostgres(t)
	const script = `CREATE SCHEMA attic; CREATE SCHEMA shop;
		CREATE TABLE attic.%s (id int PRIMARY KEY); CREATE TABLE shop.town (id int PRIMARY KEY);
		CREATE TABLE shop.item (here int REFERENCES shop.town, there int REFERENCES attic.%[1]s);
		CREATE TABLE attic.item (here int REFERENCES attic.%[1]s, there int REFERENCES shop.town)`
	old := pg.database(t, "namesake", fmt.Sprintf(script, "town"))
	renamed := pg.database(t, "no_namesake", fmt.Sprintf(script, "city"))
	b.sh("fprint --structure " + renamed + " old=" + old + " --with old:rename_table=attic.town=attic.city | coherent").exits(0)
}

func TestStructureIsShownAsTheSourceSpellsIt(t *testing.T) {
	need(t, "sqlite3")
	b := newBox(t)
	const script = `CREATE TABLE Artist (ArtistId int PRIMARY KEY);
		CREATE TABLE Album (AlbumId int PRIMARY KEY, "Short Title" text NOT NULL, ArtistId int REFERENCES Artist);`
	b.run("sqlite3", "a.db", script+"CREATE INDEX i ON Album (ArtistId DESC)").exits(0)
	b.run("sqlite3", "b.db", "CREATE TABLE artist (artist_id int PRIMARY KEY);"+
		"CREATE TABLE album (album_id int, short_title text, artist_id int)").exits(0)
	spelt := []string{"primary key (AlbumId)", "foreign key (ArtistId) to Artist (ArtistId)", "index (ArtistId): (ArtistId DESC)"}
	for _, output := range []string{"--format text", "--format html", "--differences d.csv >/dev/null; cat d.csv; exit 1"} {
		b.sh("fprint --structure a.db b.db | coherent " + output).exits(1).prints(append(spelt, "Short Title")...)
	}
	lacks(t, b.sh("fprint --structure --no-sketch a.db b.db").exits(0).stdout, "AlbumId")

	b.run("sqlite3", "c.db", script).exits(0)
	b.run("sqlite3", "lower.db", strings.ToLower(script)).exits(0)
	b.sh("{ fprint --structure 'c.db#*'; fprint --structure 'lower.db#*'; } | coherent").exits(0)
}

func TestStructuresSeemRenamedOnlyWithTheSameColumns(t *testing.T) {
	need(t, "sqlite3")
	b := newBox(t)
	b.run("sqlite3", "a.db", "CREATE TABLE genre (id int, name text); CREATE TABLE client (id int, mail text)").exits(0)
	b.run("sqlite3", "b.db", "CREATE TABLE log (at int, line text); CREATE TABLE customer (id bigint, mail text)").exits(0)
	b.sh("fprint --structure a=a.db b=b.db | coherent --format text").exits(1).
		prints("b:rename_table=customer=client", "exclude=genre", "exclude=log")
}

func TestNumberingCountsAcrossEngines(t *testing.T) {
	need(t, "duckdb")
	b := newBox(t)
	url := startPostgres(t).database(t, "numbered", "CREATE TABLE t (id serial PRIMARY KEY)")
	b.run("duckdb", "kept.duckdb", "CREATE SEQUENCE s; CREATE TABLE t (id int PRIMARY KEY DEFAULT nextval('s'))").exits(0)
	b.run("duckdb", "lost.duckdb", "CREATE TABLE t (id int PRIMARY KEY)").exits(0)
	equal(t, structureDifferences(b, url+" kept.duckdb"), nil)
	equal(t, structureDifferences(b, url+" lost.duckdb"), []string{"column id"})
}

func TestStructureOfFarAndSavedSources(t *testing.T) {
	need(t, "sqlite3")
	b := newBox(t)
	b.run("sqlite3", "a.db", shopStructure).exits(0)
	b.run("sqlite3", "b.db", strings.Replace(shopStructure, "n int,", "n bigint,", 1)).exits(0)
	equal(t, structureDifferences(b, "a.db far=a.db --with far:via=env"), nil)
	b.sh("fprint --structure a.db far=b.db --with far:via=env | coherent --format text").exits(1).prints(`"int"`, `"bigint"`)

	b.sh("fprint --structure 'then=a.db#*' -o structure.fp && fprint 'then=a.db#*' -o rows.fp").exits(0)
	b.sh("fprint structure.fp a.db | coherent").exits(0)
	b.sh("fprint structure.fp b.db | coherent").exits(1).prints("column n")
	b.sh("fprint --structure rows.fp a.db").exits(2, "--structure", "save it again")
}

func TestStructureTakesTheRulesForColumns(t *testing.T) {
	need(t, "sqlite3", "duckdb")
	b := newBox(t)
	b.run("sqlite3", "a.db", "CREATE TABLE t (id int, unit_price real, type text UNIQUE, old text UNIQUE)").exits(0)
	b.run("sqlite3", "b.db", "CREATE TABLE t (id text, UnitPrice real, renamed text UNIQUE)").exits(0)
	const rules = "a.db b.db --fold-names --rename old=renamed --ignore type --key nothing --where 'id > 1'"
	equal(t, structureDifferences(b, rules), []string{"column id"})
	equal(t, structureDifferences(b, "a.db b.db --fold-names --fields unitprice"), nil)
	b.sh("fprint --structure a.db b.db --fields typo").exits(2, `"typo"`)
	b.sh("fprint --structure a.db --shard 1/2").exits(2, "whole sources")

	check := "fprint --structure " + rules + " -o both.fp && coherent both.fp "
	shown := b.sh(check+"--format text --differences known.jsonl").exits(1).prints(`"int"`, `"text"`).stdout
	lacks(t, shown, "HINT", "fprint --")
	b.sh(check + "--accept known.jsonl").exits(0)

	b.write("sources.yaml", `version: 1
objects: {t: {structure: true}}
sources:
  - {name: a, object: t, kind: sqlite, config: {path: a.db}}
  - {name: b, object: t, kind: sqlite, config: {path: b.db}}
`)
	b.sh("fprint --registry sources.yaml | coherent --format text").exits(1).prints(`"int"`)

	b.run("duckdb", "c.duckdb", "CREATE TABLE t (id int)").exits(0)
	b.sh("{ fprint --structure a.db; fprint --structure x=a.db; } | coherent").exits(0)
	b.sh("{ fprint --structure a.db; fprint --structure c.duckdb; } | coherent").exits(2, "one call")
}
