package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"seedpipe/pkg/compare/verdict"
)

// tables runs the main job, and returns each table's verdict by its object's name.
func (b *box) tables(status int, script string) map[string]verdict.Verdict {
	b.t.Helper()
	verdicts := map[string]verdict.Verdict{}
	for _, v := range lines[verdict.Verdict](b.sh(script).exits(status)) {
		verdicts[v.Object] = v
	}
	return verdicts
}

func statusesOf(verdicts map[string]verdict.Verdict) string {
	statuses := map[string]verdict.Status{}
	for name, v := range verdicts {
		statuses[name] = v.Status
	}
	return strings.TrimPrefix(fmt.Sprint(statuses), "map")
}

func newShops(t *testing.T) *box {
	need(t, "sqlite3")
	b := newBox(t)
	for _, name := range []string{"a.db", "b.db"} {
		b.run("sqlite3", name, `create table InvoiceLine(LineId integer primary key, Price numeric, SeenAt text);
			insert into InvoiceLine values(1, 1.5, 'x'), (2, 2, 'x');
			create table Tag(Name text); insert into Tag values('a'), ('a'), (null);
			create table Spare(Id integer primary key);
			create view Cheap as select * from InvoiceLine where Price < 2`).exits(0)
	}
	return b
}

func TestTablesAreImpliedOnlyWhereEachSourceNeedsAPart(t *testing.T) {
	b := newShops(t)
	all := b.tables(0, "fprint a.db b.db | coherent")
	equal(t, statusesOf(all), "[invoiceline:coherent spare:coherent tag:coherent]")
	equal(t, all["tag"].Basis.Rules.NoKey, true)
	equal(t, all["invoiceline"].Table.Name, "InvoiceLine")
	contains(t, strings.Join(warningTexts(all["invoiceline"]), "\n"), `left out as a view: "Cheap"`)

	b.run("fprint", "a.db").exits(3, "several tables")
	b.run("fprint", "a.db", "b.db#Tag").exits(3, "several tables")
	equal(t, statusesOf(b.tables(0, "fprint 'a.db#inv*' 'b.db#INV*' | coherent")), "[invoiceline:coherent]")
	equal(t, statusesOf(b.tables(1, "fprint 'a.db#ta*' b.db#Cheap | coherent")), "[cheap:divergent tag:divergent]")
	equal(t, b.tables(3, "fprint a.db gone.db b.db | coherent")["tag"].Basis.Unchecked, []string{"gone.db"})
	b.sh("fprint 'a.db#x*' 'b.db#x*' | coherent").exits(3, "no table matches")
}

func TestATableThatOneSourceLacksIsDivergent(t *testing.T) {
	b := newShops(t)
	b.run("sqlite3", "b.db", "drop table Spare").exits(0)
	b.run("sqlite3", "none.db", "create table t(a); drop table t").exits(0)
	for _, script := range []string{
		"fprint a=a.db b=b.db | coherent",
		"{ fprint 'a=a.db#*'; fprint 'b=b.db#*'; } | coherent",
		"{ fprint 'b=b.db#*'; fprint 'a=a.db#*'; } | coherent",
	} {
		verdicts := b.tables(1, script)
		equal(t, statusesOf(verdicts), "[invoiceline:coherent spare:divergent tag:coherent]")
		equal(t, verdicts["spare"].Divergence.Absent, []string{"b"})
	}
	b.run("fprint", "a.db", "b.db").exits(0)
	equal(t, b.tables(1, "fprint a.db none.db | coherent")["tag"].Divergence.Absent, []string{"none.db"})
	equal(t, statusesOf(b.tables(1, "{ fprint 'a.db#*'; fprint 'none.db#*'; } | coherent")),
		"[invoiceline:divergent spare:divergent tag:divergent]")
	equal(t, statusesOf(b.tables(3, "{ fprint 'a.db#*'; fprint 'gone.db#*'; } | coherent")),
		"[invoiceline:single_source spare:single_source tag:single_source]")
	b.sh("fprint a.db b.db | coherent --differences known.jsonl").exits(1)
	b.sh("fprint a.db b.db | coherent --accept known.jsonl").exits(1)
	shown := b.sh("fprint a.db b.db | coherent --format text").prints("Spare  divergent  no such table in b.db").stdout
	equal(t, strings.HasSuffix(shown, "2 of 3 tables agree\n") && !strings.Contains(shown, "Tag"), true)

	// Between the copies that have the table, the number is known.
	b.sh("cp a.db c.db && sqlite3 c.db 'insert into Spare default values'").exits(0)
	b.sh("fprint a.db b.db c.db | coherent --format text").exits(1).prints("only in c.db (1)")
}

func TestNoLostLineOfTablesPasses(t *testing.T) {
	b := newShops(t)
	for _, script := range []string{"fprint a.db b.db", "fprint 'a.db#*'; fprint 'b.db#*'"} {
		printed := strings.SplitAfter(b.sh(script).stdout, "\n")
		for lost := range len(printed) - 1 {
			before := strings.Join(printed[:lost], "")
			after := strings.Join(printed[lost+1:], "")
			for _, left := range []string{before, before + after, after} {
				status := b.feed(left, "coherent").status
				if status != 2 && status != 3 {
					t.Errorf("%s without line %d: exit status %d", script, lost+1, status)
				}
			}
		}
	}
}

func TestRulesForOneTable(t *testing.T) {
	b := newShops(t)
	b.run("sqlite3", "b.db", "update InvoiceLine set SeenAt = 'y' where LineId = 2").exits(0)
	for _, flags := range []string{
		"--ignore invoice_line:seen_at", "--ignore seen_at", "--fields InvoiceLine:price", "--where 'invoiceline:price < 2'",
	} {
		b.tables(0, "fprint a.db b.db "+flags+" | coherent")
	}
	b.tables(1, "fprint a.db b.db --ignore tag:seen_at | coherent")
	b.run("fprint", "a.db", "b.db", "--ignore", "invoce:seen_at").exits(0, `"invoce:seen_at", which matches no field`)
	b.run("fprint", "a.db", "b.db", "--where", "price < 2").exits(2, "table tag", "TABLE:FIELD")
	b.run("fprint", "a.db", "b.db", "--key", "prise").exits(0, `"prise", which matches no field`)
	keyed := b.tables(1, "fprint a.db b.db --key invoiceline:price | coherent")["invoiceline"]
	equal(t, keyed.Basis.Rules.Key, []string{"price"})
}

func TestATablesKeyIsOneThatEverySourceHas(t *testing.T) {
	b := newBox(t)
	b.write("a.json", `{"users":[{"id":1,"n":1}],"hits":[{"id":1},{"page":"x"}],"a_b":[{"id":1}],"ab":[{"id":2}]}`)
	b.write("b.json", `{"Users":[{"id":1,"n":2}],"hits":[{"page":"x"},{"id":1}],"ab":[{"id":2}],"a_b":[{"id":1}]}`)
	for _, flags := range []string{"--detail", "--values"} {
		verdicts := b.tables(1, "fprint a.json b.json "+flags+" | coherent")
		equal(t, statusesOf(verdicts), "[a_b:coherent ab:coherent hits:coherent users:divergent]")
		equal(t, verdicts["users"].Divergence.ChangedFields, map[string][]string{"1": {"n"}})
		equal(t, verdicts["hits"].Basis.Rules.NoKey, true)
	}
}

func TestWhatStandsBesideAllTablesCounts(t *testing.T) {
	b := newBox(t)
	b.write("a.json", `{"users":[{"id":1}],"roles":[{"id":1}],"settings":{"admin":"root"},"note":null}`)
	b.write("same.yaml", "settings: {admin: root}\nusers: [{id: 1}]\nroles: [{id: 1}]\n")
	b.write("other.yaml", "settings: {admin: guest}\nusers: [{id: 1}]\nroles: [{id: 1}]\n")
	b.tables(0, "fprint a.json same.yaml | coherent")
	b.sh("fprint a.json other.yaml | coherent --format text").exits(3).prints("data that was not compared", "--with exclude=settings")
	b.tables(3, "fprint 'a.json#*' 'other.yaml#*' | coherent")
	b.tables(3, "{ fprint 'a.json#*'; fprint 'other.yaml#*'; } | coherent")
	b.tables(0, "{ fprint 'a.json#*'; fprint 'same.yaml#*'; } | coherent")
	b.tables(0, "fprint a.json other.yaml --with exclude=settings | coherent")

	for dir, script := range map[string]string{"x": "one", "y": "two"} {
		b.write(dir+"/users.csv", "id\n1\n")
		b.write(dir+"/load.sh", script)
	}
	b.tables(3, "fprint 'x#*' 'y#*' | coherent")
	b.tables(0, "fprint 'x#*' 'y#*' --with exclude=load.sh | coherent")
}

func TestAContentlessIndexCounts(t *testing.T) {
	need(t, "sqlite3")
	b := newBox(t)
	for _, module := range []string{"fts4", "fts5"} {
		for name, word := range map[string]string{"a": "tea", "same": "tea", "other": "cup"} {
			b.sh("rm -f " + name + ".db; sqlite3 " + name + `.db "create table t(id); insert into t values (1);
				create virtual table f using ` + module + `(x, content=''); insert into f(rowid, x) values (1, '` + word + `')"`).exits(0)
		}
		b.write("t.csv", "id\n1\n")
		b.sh("fprint a.db same.db | coherent").exits(0)
		b.sh("fprint a.db t.csv | coherent").exits(0)
		b.sh("fprint a.db other.db | coherent").exits(3)
		b.sh("fprint 'a.db#*' 'other.db#*' | coherent").exits(3)
		b.sh("fprint 'a.db#*' 'other.db#*' --with exclude=f | coherent").exits(0)
	}
}

func TestATableIsNoLitterForHowItsNameBegins(t *testing.T) {
	b := newBox(t)
	for dir, id := range map[string]string{"a": "1", "b": "2"} {
		b.write(dir+"/users.csv", "id\n1\n")
		b.write(dir+"/_committed_77"+id, id)
	}
	b.sh("fprint a b | coherent").exits(0)
	b.write("a/_committed_orders.csv", "id\n1\n")
	b.write("b/_committed_orders.csv", "id\n2\n")
	b.sh("fprint a b | coherent").exits(1)
}

func TestAllOfALongIDIsLitter(t *testing.T) {
	b := newBox(t)
	b.write("a/0123456789abcdef0123456789abcdefdeadbeef.csv", "id\n1\n")
	b.write("a/0123456789abcdef0123456789abcdef20123456.csv", "id\n2\n")
	b.write("b/part-0.csv", "id\n2\n")
	b.write("b/part-1.csv", "id\n1\n")
	b.sh("fprint a b | coherent").exits(0)
}

func TestLoneSurrogatesCannotTradePlaces(t *testing.T) {
	b := newBox(t)
	b.write("a.jsonl", `{"id":1,"v":{"x":["\ud800","\ud801"],"y":"\ud802","z":"\ufffd"}}`)
	b.write("same.json", `[{"V":{"z":"\ufffd","y":"\ud802","x":["\ud800","\ud801"]},"id":1}]`)
	b.write("items.jsonl", `{"id":1,"v":{"x":["\ud801","\ud800"],"y":"\ud802","z":"\ufffd"}}`)
	b.write("members.jsonl", `{"id":1,"v":{"x":["\ud800","\ud801"],"y":"\ufffd","z":"\ud802"}}`)
	b.sh("fprint a.jsonl same.json | coherent").exits(0)
	b.sh("fprint a.jsonl items.jsonl | coherent").exits(1)
	b.sh("fprint a.jsonl members.jsonl | coherent").exits(1)
}

func TestAHeaderWithoutRowsCounts(t *testing.T) {
	b := newBox(t)
	b.write("a.csv", "id,name\n")
	b.write("same.csv", "Name;ID;;\r\n")
	b.write("other.csv", "id,price\n")
	b.write("none.jsonl", "")
	b.sh("fprint a.csv same.csv none.jsonl | coherent").exits(0)
	b.sh("fprint a.csv other.csv | coherent").exits(3).prints("price", "as in --ignore COLUMN")
	b.sh("fprint a.csv other.csv --ignore name,price | coherent").exits(0)
}

func TestEveryArrayOfADocumentIsATable(t *testing.T) {
	b := newBox(t)
	b.write("a.json", `{"items":[{"id":1}],"orders":[{"id":1}],"tags":["a","b"],"grid":[[1,2]],"later":[]}`)
	b.write("same.yaml", "items: [{id: 1}]\norders: [{id: 1}]\ntags: [a, b]\ngrid: [[1, 2]]\nlater: []\n")
	b.write("other.json", `{"items":[{"id":1}],"orders":[{"id":2}],"tags":["b","a"],"grid":[[1,2]],"later":[1]}`)
	b.tables(0, "fprint a.json same.yaml | coherent")
	equal(t, statusesOf(b.tables(1, "fprint a.json other.json | coherent")),
		"[grid:coherent items:coherent later:divergent orders:divergent tags:divergent]")
}

func TestDataInAFolderIsNotLostToItsName(t *testing.T) {
	b := newBox(t)
	for _, name := range []string{"stops.txt", "trips/000000_0", "orders/more.dat", "map.geojson"} {
		b.sh("rm -rf a same other").exits(0)
		for dir, value := range map[string]string{"a": "1", "same": "1", "other": "2"} {
			b.write(dir+"/users.csv", "id\n1\n")
			b.write(dir+"/orders/first.csv", "id\n1\n")
			b.write(dir+"/orders/_committed_1", dir)
			b.write(dir+"/load.sql", "COPY users FROM 'users.csv' (FORMAT 'csv', header 1);\n")
			content := "id,n\n2," + value + "\n"
			if name == "map.geojson" {
				content = `{"features":[{"id":` + value + `}]}`
			}
			b.write(dir+"/"+name, content)
		}
		b.tables(0, "fprint a same | coherent")
		b.sh("fprint a other | coherent --format text").exits(3).prints("data that was not compared")
		b.tables(0, "fprint a other --with exclude="+name+" | coherent")
		if name != "map.geojson" {
			b.tables(1, "fprint a other --kind csv | coherent")
		}
	}
}

func TestTablesOfARegistryShareOneNotice(t *testing.T) {
	b := newShops(t)
	var notices atomic.Int64
	hook := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { notices.Add(1) }))
	defer hook.Close()
	b.write("r.yaml", `version: 1
objects: {shop: {}}
sources:
  - {name: a, object: shop, kind: sqlite, config: {path: a.db, table: "*"}}
  - {name: b, object: shop, kind: sqlite, config: {path: b.db, table: "*"}}
`)
	check := func(status int, wantNotices int64) {
		t.Helper()
		b.sh("fprint --registry r.yaml | coherent --history h --notify " + hook.URL).exits(status)
		equal(t, notices.Load(), wantNotices)
	}
	check(0, 0)
	b.sh("mv a.db a.kept && mv b.db b.kept").exits(0)
	check(3, 1)
	b.sh("mv a.kept a.db && mv b.kept b.db").exits(0)
	check(0, 2)
	b.run("sqlite3", "b.db", "delete from Tag where Name is null; delete from InvoiceLine").exits(0)
	check(1, 3)
	check(1, 3)
	b.sh("fprint --registry r.yaml | coherent --format prometheus").
		prints(`seedpipe_differing_records{object="invoiceline"} 2`, `seedpipe_passed{object="spare"} 1`)
}

func TestMinRecordsCountsAllOfASourcesTables(t *testing.T) {
	b := newShops(t)
	b.tables(0, "fprint a.db b.db | coherent --min-records 5")
	b.tables(3, "fprint a.db b.db | coherent --min-records 6")
}
