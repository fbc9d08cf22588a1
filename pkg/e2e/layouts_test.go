package e2e

import (
	"strings"
	"testing"
)

type files map[string]string

func TestWhatTheHashesDoNotShow(t *testing.T) {
	const hexID = "0123456789abcdef0123456789abcde1"
	const records = "const x = {id: 1}, y = {id: 2};\n"
	for name, c := range map[string]struct {
		a, b files
		// args name the folders a and b. Under settled, the same data passes.
		args, settled string
		mention       string
	}{
		"records under another name": {
			a:    files{"d.json": `{"active":[{"id":1}],"banned":null}`},
			b:    files{"d.json": `{"active":null,"banned":[{"id":1}]}`},
			args: "a/d.json b/d.json", settled: "a/d.json#active b/d.json#banned", mention: "a/d.json#active",
		},
		"a document and a module": {
			a:    files{"d.json": `{"users":[{"id":1}],"admins":["a"]}`},
			b:    files{"d.ts": `export default {users: [{id: 1}], admins: ["b"]}`},
			args: "a/d.json b/d.ts", settled: "a/d.json#users b/d.ts#default.users", mention: "admins",
		},
		"an export of some records": {
			a:    files{"d.ts": records + "export default [x, y]; export const admins = [x]"},
			b:    files{"d.ts": records + "export default [x, y]; export const admins = [y]"},
			args: "a/d.ts b/d.ts", settled: "a/d.ts#default b/d.ts#default", mention: "a/d.ts#default",
		},
		"records that the kernel lacks": {
			a:    files{"d.ts": "export const SEED_KERNEL = [{id: 1}], MORE = [{id: 2}]"},
			b:    files{"d.ts": "export const SEED_KERNEL = [{id: 1}], MORE = [{id: 3}]"},
			args: "a/d.ts b/d.ts", settled: "a/d.ts#SEED_KERNEL b/d.ts#SEED_KERNEL", mention: "MORE",
		},
		"members that trade files": {
			a:    files{"1.json": `{"users":[{"id":1}],"n":"a"}`, "2.json": `{"users":[{"id":2}],"n":"b"}`},
			b:    files{"1.json": `{"users":[{"id":1}],"n":"b"}`, "2.json": `{"users":[{"id":2}],"n":"a"}`},
			args: "'a/*.json' 'b/*.json'", settled: "'a/*.json'#users 'b/*.json'#users", mention: "'a/*.json'#users",
		},
		"a row that moved to another file": {
			a:    files{"crm/subscribed.csv": "id\n1\n2\n", "crm/unsubscribed.csv": "id\n3\n"},
			b:    files{"crm/subscribed.csv": "id\n1\n", "crm/unsubscribed.csv": "id\n2\n3\n"},
			args: "a b", settled: "a#crm b#crm", mention: "names=ignore",
		},
		"a file that was emptied into another": {
			a:    files{"crm/01_active.csv": "id\n1\n", "crm/02_banned.csv": "id\n2\n"},
			b:    files{"crm/01_active.csv": "id\n", "crm/02_banned.csv": "id\n1\n2\n"},
			args: "a b", settled: "a b --with names=ignore", mention: "01_active",
		},
		"snapshots that trade values": {
			a:    files{"stock/may.csv": "id,n\n1,5\n", "stock/june.csv": "id,n\n1,9\n"},
			b:    files{"stock/may.csv": "id,n\n1,9\n", "stock/june.csv": "id,n\n1,5\n"},
			args: "a b", settled: "a b --with names=ignore", mention: "june",
		},
		"translations that trade places": {
			a:    files{"en/i.md": "---\nid: i\n---\nyes", "de/i.md": "---\nid: i\n---\nja"},
			b:    files{"en/i.md": "---\nid: i\n---\nja", "de/i.md": "---\nid: i\n---\nyes"},
			args: "a b", settled: "a b --with names=ignore", mention: "en/i",
		},
		"words beside the number of a part": {
			a:    files{"part_1_train.csv": "id\n1\n", "part_1_test.csv": "id\n2\n"},
			b:    files{"part_1_train.csv": "id\n2\n", "part_1_test.csv": "id\n1\n"},
			args: "a b", settled: "a b --with names=ignore", mention: "train",
		},
		"words beside a UUID": {
			a:    files{"paid-" + someUUID + ".csv": "id\n1\n", "due-" + someUUID + ".csv": "id\n2\n"},
			b:    files{"paid-" + someUUID + ".csv": "id\n2\n", "due-" + someUUID + ".csv": "id\n1\n"},
			args: "a b", settled: "a b --with names=ignore", mention: "paid",
		},
		"months that look like Hive's parts": {
			a:    files{"t/202401_1.csv": "id\n1\n", "t/202402_1.csv": "id\n2\n"},
			b:    files{"t/202401_1.csv": "id\n2\n", "t/202402_1.csv": "id\n1\n"},
			args: "a b", settled: "a b --with names=ignore", mention: "202401_1",
		},
		"a row in the wrong partition, beside its column": {
			a:    files{"y=1/part-0.csv": "id,y\n1,1\n", "y=2/part-0.csv": "id,y\n2,2\n3,2\n"},
			b:    files{"y=1/part-0.csv": "id,y\n1,1\n2,2\n", "y=2/part-0.csv": "id,y\n3,2\n"},
			args: "a b", settled: "a b --with partitions=none", mention: "y=2",
		},
		"a record in the wrong partition, beside its field": {
			a:    files{"y=1/part-0.jsonl": `{"id":1,"y":1}`},
			b:    files{"y=2/part-0.jsonl": `{"id":1,"y":1}`},
			args: "a b", settled: "a b --ignore y", mention: "y=2",
		},
		"a saved page that timed out": {
			a:    files{"1.json": `{"data":[{"id":1}],"timed_out":true}`, "2.json": `{"data":[{"id":2}]}`},
			b:    files{"t.jsonl": `{"id":1} {"id":2}`},
			args: "'a/*.json' b/t.jsonl", settled: "'a/*.json' b/t.jsonl --with paging=none", mention: "timed_out",
		},
		"a year after a part's number": {
			a:    files{"part-1-2024.csv": "id\n1\n", "part-1-2025.csv": "id\n2\n"},
			b:    files{"part-1-2024.csv": "id\n2\n", "part-1-2025.csv": "id\n1\n"},
			args: "a b", settled: "a b --with names=ignore", mention: "2024",
		},
		"a day before an id": {
			a:    files{"20240105-" + hexID + ".csv": "id\n1\n", "20240106-" + hexID + ".csv": "id\n2\n"},
			b:    files{"20240105-" + hexID + ".csv": "id\n2\n", "20240106-" + hexID + ".csv": "id\n1\n"},
			args: "a b", settled: "a b --with names=ignore", mention: "20240105",
		},
		"a word with a digit in it": {
			a:    files{"part-1-q1.csv": "id\n1\n", "part-1-q2.csv": "id\n2\n"},
			b:    files{"part-1-q1.csv": "id\n2\n", "part-1-q2.csv": "id\n1\n"},
			args: "a b", settled: "a b --with names=ignore", mention: "q1",
		},
		"a word of the letters a to f": {
			a:    files{"part-1-feed.csv": "id\n1\n", "part-1-dead.csv": "id\n2\n"},
			b:    files{"part-1-feed.csv": "id\n2\n", "part-1-dead.csv": "id\n1\n"},
			args: "a b", settled: "a b --with names=ignore", mention: "feed",
		},
		"names above litter": {
			a:    files{"d.json": `{"users":[{"id":1}],"jobs":{"x":{"took":1}}}`},
			b:    files{"d.json": `{"users":[{"id":1}],"jobs":{"y":{"took":1}}}`},
			args: "a/d.json b/d.json", settled: "a/d.json#users b/d.json#users", mention: "jobs",
		},
		"an archive among tables": {
			a:    files{"t.csv": "id\n1\n", "big.csv.zip": "PK1"},
			b:    files{"t.csv": "id\n1\n", "big.csv.zip": "PK2"},
			args: "a b", settled: "a b --with exclude=big.csv.zip", mention: "big.csv.zip",
		},
		"the spelling of a first row": {
			a:    files{"roles.csv": "alice,Read-Only\nbob,admin\n"},
			b:    files{"roles.csv": "ALICE,readonly\nbob,admin\n"},
			args: "a b", settled: "a b --fold-names", mention: "first row",
		},
		"the first row of a shard": {
			a:    files{"t.csv": "ann,Oslo\nbob,\n"},
			b:    files{"t.csv": "ann,Rome\nbob,\n"},
			args: "--no-key --shard 1/1 a/t.csv b/t.csv", settled: "--no-key --shard 1/1 a/t.csv b/t.csv --header-row 1",
			mention: "first row",
		},
		"a shard of one row": {
			a:    files{"t.csv": "bob,Rome\n"},
			b:    files{"t.csv": "eve,Lima\n"},
			args: "--no-key --shard 1/1 a/t.csv b/t.csv", settled: "--no-key --shard 1/1 a/t.csv b/t.csv --header-row 1",
			mention: "first row",
		},
		"a part of one row": {
			a:    files{"t/p1.csv": "id,name\n1,ann\n", "t/p2.csv": "2,bob\n"},
			b:    files{"t/p1.csv": "id,name\n1,ann\n", "t/p2.csv": "3,eve\n"},
			args: "a b", settled: "a b --header-row 1", mention: "p2.csv: the only row is not the header",
		},
		"headings between two rules": {
			a:    files{"n.md": "---\n## Meeting\nAttendees: Ann\n# It is yes\n---\nx"},
			b:    files{"n.md": "---\n## Meeting\nAttendees: Ann\n# It is no\n---\nx"},
			args: "a b", settled: "a b --with comments=ignore", mention: "comments=ignore",
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBox(t)
			b.writeFolder("a", c.a)
			b.writeFolder("b", c.b)
			b.sh("fprint " + c.args + " | coherent").exits(3).prints(c.mention)
			b.sh("fprint " + c.settled + " | coherent").exits(0)
		})
	}
}

func TestEqualDataPassesInAnotherLayout(t *testing.T) {
	for name, c := range map[string]struct {
		a, b files
		args string
	}{
		"numbered parts": {
			files{"t/part-0.csv": "id\n1\n2\n", "t/part-1.csv": "id\n3\n", "t/part-2.csv": "id\n"},
			files{"t/part-0.csv": "id\n1\n", "t/part-1.csv": "id\n2\n", "t/part-2.csv": "id\n3\n"}, "a b",
		},
		"counted parts": {
			files{"t/orders-00001.csv": "id\n1\n2\n", "t/orders-00002.csv": "id\n3\n"},
			files{"t/orders-00001.csv": "id\n1\n", "t/orders-00002.csv": "id\n2\n3\n"}, "a b",
		},
		"the parts of other writers": {
			files{"t/part-00000-tid-7-" + someUUID + "-c000.csv": "id\n1\n2\n", "t/000000_0.csv": "id\n3\n"},
			files{"t/20260102_030405_00001_xkqzt_" + someUUID + ".csv": "id\n1\n", "t/data_" + someUUID + ".csv": "id\n2\n3\n"}, "a b",
		},
		"partitions with and without their column": {
			files{"y=1/part-0.csv": "id,y\n1,1\n2,1\n"},
			files{"y=1/part-0.csv": "id\n1\n", "y=1/part-1.csv": "id\n2\n"}, "a b",
		},
		"partitions that are spelt in other ways": {
			files{"m=01/paid=True/part-0.csv": "id,m,paid\n1,1,true\n"},
			files{"m=1/paid=true/part-0.csv": "id,m,paid\n1,1,true\n"}, "a b",
		},
		"partitions by other columns": {
			files{"y=1/part-0.csv": "id,y,z\n1,1,2\n"}, files{"z=2/part-0.csv": "id,y,z\n1,1,2\n"}, "a b",
		},
		"DuckDB's export of one table": {
			files{"t.csv": "id\n1\n2\n", "load.sql": "copy", "schema.sql": "create"},
			files{"t.csv": "id\n2\n1\n", "load.sql": "copy", "schema.sql": "create"}, "a b",
		},
		"a kernel of copies": {
			files{"d.ts": `export const A = [{id: 1}], SEED_KERNEL = A.map(r => ({...r}))`},
			files{"d.ts": `export const SEED_KERNEL = [{id: 1}]`}, "a/d.ts b/d.ts",
		},
		"named parts in two formats": {
			files{"t/may.csv": "id\n1\n2\n", "t/june.csv": "id\n3\n"},
			files{"t/may.jsonl": `{"id":2} {"id":1}`, "t/june.jsonl": `{"id":3}`}, "a b",
		},
		"a header above numbers": {
			files{"t.csv": "ListId,TrackId\n1,2\n1,3\n"}, files{"t.csv": "list_id,track_id\n1,3\n1,2\n"}, "a b",
		},
		"a document and its module": {
			files{"d.json": `{"users":[{"id":1}],"about":{"b":1.0,"a":["é"]},"gone":null}`},
			files{"d.ts": `export default {users: [{id: 1}], about: {a: ["é"], b: 1}, gone: null}`},
			"a/d.json b/d.ts",
		},
		"comments in frontmatter": {
			files{"n.md": "---\n# One\ntitle: t\n---\nx"}, files{"n.md": "---\n# Two\ntitle: t\n---\nx"}, "a b",
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBox(t)
			b.writeFolder("a", c.a)
			b.writeFolder("b", c.b)
			b.check(0, c.args)
		})
	}
}

func (b *box) writeFolder(folder string, contents files) {
	for name, content := range contents {
		b.write(folder+"/"+name, content)
	}
}

func TestAnAcceptedDifferenceHidesNoMove(t *testing.T) {
	b := newBox(t)
	b.writeFolder("a", files{"crm/in.csv": "id,v\n1,x\n2,x\n", "crm/out.csv": "id,v\n3,x\n"})
	b.writeFolder("b", files{"crm/in.csv": "id,v\n1,x\n", "crm/out.csv": "id,v\n2,x\n3,y\n"})
	b.sh("fprint x=a y=b | coherent --differences known.jsonl").exits(1)
	b.sh("fprint x=a y=b | coherent --accept known.jsonl").exits(3).prints("a/crm#*")
	b.sh("fprint 'x=a#*' 'y=b#*' | coherent --accept known.jsonl").exits(0)
}

func TestTextKeepsItsSpellingBesideCSV(t *testing.T) {
	need(t, "sqlite3")
	b := newBox(t)
	b.run("sqlite3", "text.db", "create table t(id, version text); insert into t values (1, '3.0')").exits(0)
	b.write("text.jsonl", `{"id":1,"version":"3.0"}`)
	b.write("number.jsonl", `{"id":1,"version":3.0}`)
	b.write("same.csv", "id,version\n1,3.0\n")
	b.write("short.csv", "id,version\n1,3\n")
	for _, typed := range []string{"text.db", "text.jsonl"} {
		b.check(0, typed+" same.csv")
		b.check(1, typed+" short.csv")
		b.check(0, typed+" short.csv --loose")
	}
	b.check(0, "number.jsonl same.csv")
	b.check(0, "number.jsonl short.csv")
}

func TestWhatStandsBesideADatabasesOnlyTable(t *testing.T) {
	need(t, "sqlite3")
	b := newBox(t)
	b.run("sqlite3", "view.db", "create table t(id); create view recent as select 1").exits(0)
	b.run("fprint", "view.db").exits(0).prints("view.db#recent")

	for _, store := range []string{"a.db", "b.db"} {
		b.feed(`{"id":"x","title":"t","body":"text","tier":"proven"}`, "seedingest", store).exits(0)
	}
	equal(t, warningTexts(b.check(0, "a.db b.db")), []string{})
	b.run("sqlite3", "a.db", "create table extra(v); insert into extra values (1)").exits(0)
	contains(t, strings.Join(warningTexts(b.check(3, "a.db b.db")), "\n"), "extra", "a.db#theories")
	b.check(0, "a.db#theories b.db#theories")
}

func TestShardsWithoutAKeyHaveOneHeader(t *testing.T) {
	b := newBox(t)
	b.write("whole.jsonl", `{"name":"ann","city":"Oslo"}`)
	whole := b.run("fprint", "--no-key", "--loose", "whole.jsonl").exits(0).stdout
	first := b.shardOfRun("r", "1/2", "name,city\nann,Oslo\n", "--no-key", "--kind=csv")
	for input, status := range map[string]int{"name,city\n": 0, "bob,Rome\n": 3} {
		second := b.shardOfRun("r", "2/2", input, "--no-key", "--kind=csv")
		b.feed(whole+first+second, "coherent").exits(status)
	}
}

func TestAFailedDumpIsNoEmptyShard(t *testing.T) {
	b := newBox(t)
	b.sh("seeddump --raw missing.jsonl | fprint --shard 1/1 --run r lake=-").exits(3).prints("missing.jsonl")
}

func TestShardsOfSeveralKindsLeaveOutEqualData(t *testing.T) {
	b := newBox(t)
	b.writeFolder("a", files{"1.csv": "id\n1\n", "2.json": `{"users":[{"id":2}],"admins":["x"]}`})
	b.writeFolder("b", files{"1.json": `[{"id":1}]`, "2.json": `{"users":[{"id":2}],"staff":["y"]}`})
	b.sh(`for side in a b; do
		for n in 1 2; do fprint --loose --shard $n/2 $side=$(ls $side/$n.*); done
	done | coherent`).exits(3)
	b.sh("fprint 'a/*' 'b/*' | coherent").exits(3)
}

func TestOutputReplacesNoSourceUnderAnotherName(t *testing.T) {
	b := newBox(t)
	kept := files{"stock.txt": "id\tname\n1\ttea\n", "note.md": "---\nid: 1\n---\n", "a/README.md": "hello"}
	b.writeFolder(".", kept)
	b.write("b/README.md", "hello")
	for name, content := range kept {
		b.sh("fprint a b | coherent -o "+name).exits(2, "choose another name")
		equal(t, b.read(name), content)
	}
	b.write("many.jsonl", numbered(0, 2000))
	b.write("none.jsonl", "")
	for range 2 {
		b.sh("fprint many.jsonl many.jsonl --format text -o lines").exits(0)
		b.sh("fprint --values many.jsonl none.jsonl | coherent --format text -o report").exits(1)
		b.sh("fprint --values many.jsonl none.jsonl | coherent --format markdown -o report.md").exits(1)
	}
}

func TestNestedTrueAndOneDifferInNoWhiteSpace(t *testing.T) {
	b := newBox(t)
	b.write("a.jsonl", `{"id":1,"v":{"a":true}}`)
	b.write("b.jsonl", `{"id":1,"v":{"a":1}}`)
	printed := b.sh("fprint --values a.jsonl b.jsonl | coherent").exits(1).prints(`"cause":"type"`).stdout
	equal(t, strings.Contains(printed, `"flags"`), false)
}

func TestAHistoryHasNoValueOfAPartition(t *testing.T) {
	b := newBox(t)
	b.writeFolder("a", files{"mail=SECRET/part-0.csv": "id,mail\n1,SECRET\n"})
	b.writeFolder("b", files{"mail=other/part-0.csv": "id,mail\n1,SECRET\n"})
	b.sh("fprint a b | coherent --history h.jsonl").exits(3).prints("mail=SECRET")
	b.sh("cat h.jsonl").prints("differ in data that was not compared")
	b.sh("grep SECRET h.jsonl").exits(1)
}
