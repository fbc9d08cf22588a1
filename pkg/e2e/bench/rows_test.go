//go:build unix

package bench

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"seedpipe/pkg/text"
)

func BenchmarkAgainstPeers(b *testing.B) {
	large, small := int(1e6**scale), int(1e5**scale)
	for _, row := range []struct {
		name string
		run  func(*testing.B)
	}{
		{"compare", func(b *testing.B) { compareJSONL(b, corpus{records: large}) }},
		{"compare-escaped", func(b *testing.B) { compareJSONL(b, corpus{records: large, escaped: true}) }},
		{"compare-shuffled", func(b *testing.B) { compareJSONL(b, corpus{records: large, shuffled: true}) }},
		{"csv-narrow", func(b *testing.B) { compareNarrowCSV(b, corpus{records: large}) }},
		{"csv-wide", func(b *testing.B) { compareWideCSV(b, corpus{records: large}) }},
		{"detail", func(b *testing.B) { compareInDetail(b, corpus{records: large, editedEvery: 100}, target{1, 256}) }},
		{"detail-smaller", func(b *testing.B) {
			compareInDetail(b, corpus{records: large / 2, editedEvery: 100}, target{1.3, 256})
		}},
		{"values", func(b *testing.B) { compareValues(b, corpus{records: large, editedEvery: 100}, target{1, 128}) }},
		{"values-half", func(b *testing.B) {
			compareValues(b, corpus{records: large, editedEvery: 2}, target{mib: 256})
		}},
		{"values-half-smaller", func(b *testing.B) {
			compareValues(b, corpus{records: small, editedEvery: 2}, target{1.5, 256})
		}},
		{"values-orders", func(b *testing.B) { compareValuesInLittleRoom(b, 2*large) }},
		{"tolerance", func(b *testing.B) { compareWithTolerance(b, 2*large) }},
		{"hash", func(b *testing.B) { hashJSONL(b, corpus{records: large}, false) }},
		{"hash-escaped", func(b *testing.B) { hashJSONL(b, corpus{records: large, escaped: true}, false) }},
		{"hash-zstd", func(b *testing.B) { hashJSONL(b, corpus{records: large}, true) }},
		{"hash-zstd-escaped", func(b *testing.B) { hashJSONL(b, corpus{records: large, escaped: true}, true) }},
		{"sqlite", func(b *testing.B) { compareSQLite(b, corpus{records: large}) }},
		{"sqlite-sorted", func(b *testing.B) { compareSQLite(b, corpus{records: large, sorted: true}) }},
		{"parquet-text", func(b *testing.B) { compareParquet(b, corpus{records: large}) }},
		{"parquet-orders", func(b *testing.B) { compareOrders(b, corpus{records: 2 * large}) }},
		{"parquet-shuffled", func(b *testing.B) { compareOrders(b, corpus{records: 2 * large, shuffled: true}) }},
		{"parquet-csv", func(b *testing.B) { compareOrdersWithCSV(b, corpus{records: 2 * large}) }},
		{"workbook", func(b *testing.B) { hashWorkbook(b, corpus{records: small / 2}) }},
		{"postgres", func(b *testing.B) { hashPostgres(b, corpus{records: large}) }},
		{"ingest", func(b *testing.B) { ingest(b, corpus{records: small}) }},
		{"ingest-escaped", func(b *testing.B) { ingest(b, corpus{records: small, escaped: true}) }},
		{"again", func(b *testing.B) { ingestAgain(b, corpus{records: small}) }},
		{"search", func(b *testing.B) { search(b, corpus{records: small}) }},
		{"search-common", func(b *testing.B) { searchCommon(b, corpus{records: small}) }},
		{"ask", func(b *testing.B) { ask(b, corpus{records: small}) }},
		{"notes", hashNotes},
		{"typescript", dumpTypeScript},
		{"growth-compare", func(b *testing.B) { growth(b, "the main job", large, compareJob, 64) }},
		{"growth-parquet", func(b *testing.B) {
			need(b, "growth on Parquet", "duckdb")
			growth(b, "the main job on Parquet", 2*large, ordersJob, 128)
		}},
		{"growth-ingest", func(b *testing.B) { growth(b, "`seedingest`", small, ingestJob, 400) }},
		{"history", longHistory},
	} {
		b.Run(row.name, row.run)
	}
}

func (c corpus) String() string {
	switch {
	case c.escaped:
		return text.Number(c.records) + " escaped records"
	case c.shuffled:
		return text.Number(c.records) + " shuffled records"
	case c.sorted:
		return text.Number(c.records) + " sorted records"
	}
	return text.Count(c.records, "record")
}

func (c corpus) staleCopy() corpus {
	c.stale = true
	return c
}

func duckTable(path string) string {
	return "read_json('" + path + "', format='newline_delimited', columns={id:'varchar', title:'varchar', " +
		"body:'varchar', tier:'varchar', step:'bigint', category:'varchar', " +
		"keywords:'varchar[]', created_at:'varchar', updated_at:'varchar'})"
}

func duck(query string) pipe { return pipe{{"duckdb", "-csv", "-noheader", "-c", query}} }

func hashJSONL(b *testing.B, c corpus, compressed bool) {
	work, path, goal := fmt.Sprintf("`fprint a.jsonl`, %s", c), c.jsonl(b), target{0.7, 64}
	if compressed {
		work = fmt.Sprintf("`fprint a.jsonl.zst`, %s", c)
		need(b, work, "zstd")
		path = c.zstd(b)
	}
	if compressed || c.escaped {
		goal.ratio = 1.25
	}
	count := strconv.Itoa(c.records) + ","
	sum := duck("select count(*), sum(hash(t)) from " + duckTable(path) + " t")
	race(b, work,
		job{pipe: pipe{{tool("fprint"), path}}, mentions: []string{`"record_count":` + count}},
		job{name: "DuckDB, `sum(hash(t))`", pipe: sum, mentions: []string{count}}, goal)
}

func ingestInto(b *testing.B, c corpus, store, outcome string) job {
	return job{
		pipe:     pipe{{tool("seedingest"), store, "--input", c.jsonl(b)}},
		mentions: []string{fmt.Sprintf("%q:%d,", outcome, c.records)},
	}
}

func ingestJob(b *testing.B, c corpus) job {
	store := filepath.Join(scratch, "new.db")
	j := ingestInto(b, c, store, "inserted")
	j.name, j.fresh = "our first load", store
	return j
}

const filledName = "filled.db"

func filledStore(b *testing.B, c corpus) string {
	return once(filledName, func(path string) { ingestInto(b, c, path, "inserted").run(b) })
}

// storeOfRelease returns a copy of our store in the format of -release, which may not open ours.
func storeOfRelease(b *testing.B, ours string) string {
	return once("release-"+filledName, func(path string) {
		job{pipe: pipe{{tool("seeddump"), ours}, {filepath.Join(*release, "seedingest"), path}}}.run(b)
	})
}

// sqlLoadAndIndex returns a sqlite3 command that fills the table t, and the FTS5 index words.
func (c corpus) sqlLoadAndIndex(b *testing.B, db string) []string {
	return append(append([]string{"sqlite3", db}, c.sqlLoad(b)...),
		"create virtual table words using fts5(title, body, keywords, content=t, tokenize=trigram)",
		"insert into words(words) values('rebuild')", "commit", "select count(*) from words_docsize")
}

func (c corpus) indexedSQLite(b *testing.B) string {
	return once("indexed.db", func(path string) { job{pipe: pipe{c.sqlLoadAndIndex(b, path)}}.run(b) })
}

func ingest(b *testing.B, c corpus) {
	db := filepath.Join(scratch, "peer.db")
	peer := job{
		name: "`sqlite3`, load and trigram index", pipe: pipe{c.sqlLoadAndIndex(b, db)}, fresh: db,
		mentions: []string{strconv.Itoa(c.records) + "\n"},
	}
	race(b, fmt.Sprintf("`seedingest`, %s", c), ingestJob(b, c), peer, target{1, 400})
}

// ask puts a question whose words range from common to rare, as those of a real one do.
func ask(b *testing.B, c corpus) {
	work := fmt.Sprintf("`seeddump --ask`, five words, %s", c)
	need(b, work, "sqlite3")
	vocabulary := newWriter().words
	var words []string
	for _, rank := range []int{1, 10, 30, 300, 1000} {
		words = append(words, strings.Trim(vocabulary[rank], " 、。"))
	}
	query := `select id from t join (select rowid, rank from words('"` + strings.Join(words, `" OR "`) + `"')
		order by rank limit 10) best on t.rowid = best.rowid order by best.rank`
	question := pipe{{tool("seeddump"), filledStore(b, c), "--ask", strings.Join(words, " ")}}
	peer := pipe{{"sqlite3", c.indexedSQLite(b), query}}
	race(b, work,
		job{pipe: question, lines: 10, mentions: []string{"[" + words[len(words)-1]}},
		job{name: "`sqlite3`, FTS5 by rank", pipe: peer, lines: 10, mentions: []string{"seed-"}},
		target{ratio: 0.5})
}

func ingestAgain(b *testing.B, c corpus) {
	again := ingestInto(b, c, filledStore(b, c), "unchanged")
	race(b, "`seedingest`, the same input again", again, ingestJob(b, c), target{0.2, 400})
}

func search(b *testing.B, c corpus) {
	work, hits := fmt.Sprintf("`seeddump --search %s`, %s", rareWord, c), (c.records+rareEvery-2)/rareEvery
	need(b, work, "sqlite3")
	const scan = "select id from t where instr(title, '%s') or instr(body, '%[1]s') or instr(keywords, '%[1]s')"
	ours := pipe{{tool("seeddump"), filledStore(b, c), "--search", rareWord, "--limit", "1000"}}
	peer := pipe{{"sqlite3", c.sqlite(b), fmt.Sprintf(scan, rareWord)}}
	race(b, work,
		job{pipe: ours, lines: hits, mentions: []string{c.id(1)}},
		job{name: "`sqlite3`, `instr()`", pipe: peer, lines: hits, mentions: []string{c.id(1)}}, target{ratio: 0.25})
}

// searchCommon asks for the best 20 of a word that half of the records hold.
func searchCommon(b *testing.B, c corpus) {
	work := fmt.Sprintf("`seeddump --search`, a word in half of %s", c)
	need(b, work, "sqlite3")
	word := c.wordInHalf()
	query := `select id from t join (select rowid, rank from words('"` + word + `"')
		order by rank limit 20) best on t.rowid = best.rowid order by best.rank`
	ours := pipe{{tool("seeddump"), filledStore(b, c), "--search", word}}
	peer := pipe{{"sqlite3", c.indexedSQLite(b), query}}
	race(b, work,
		job{pipe: ours, lines: 20, mentions: []string{"[" + word}},
		job{name: "`sqlite3`, FTS5's best 20", pipe: peer, lines: 20, mentions: []string{"seed-"}},
		target{ratio: 1})
}

func dumpTypeScript(b *testing.B) {
	index := kernel(b)
	dump := filepath.Join(filepath.Dir(index), "dump.ts")
	race(b, "`seeddump`, 1,677 records in 100 `.ts` files",
		job{pipe: pipe{{tool("seeddump"), index}}, lines: 1677},
		job{name: "`tsx`, warm", pipe: pipe{{"tsx", dump}}, lines: 1677}, target{ratio: 0.5})
}

func growth(b *testing.B, work string, records int, jobOf func(*testing.B, corpus) job, mib int64) {
	tenth := jobOf(b, corpus{records: records / 10})
	tenth.name = "a tenth of them"
	whole := corpus{records: records}
	race(b, fmt.Sprintf("growth of %s, %s", work, whole), jobOf(b, whole), tenth, target{12, mib})
}

func longHistory(b *testing.B) {
	const runs = 100000
	c := corpus{records: 1677}
	short, long := filepath.Join(scratch, "short.jsonl"), filepath.Join(scratch, "long.jsonl")
	check := func(history string) job {
		j := compareJob(b, c)
		j.name, j.pipe[1] = "no earlier run", append(j.pipe[1], "--history", history)
		return j
	}
	first := check(short)
	first.fresh = short
	first.run(b)
	line, err := os.ReadFile(short)
	must(b, err)
	f, err := os.Create(long)
	must(b, err)
	defer f.Close()
	out := bufio.NewWriter(f)
	for range runs {
		_, _ = out.Write(line) // Flush reports a failure.
	}
	must(b, out.Flush())
	must(b, f.Sync())
	work := fmt.Sprintf("a check of %s with `--history` of %s", c, text.Count(runs, "line"))
	race(b, work, check(long), first, target{ratio: 2})
}
