package xlsx

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"seedpipe/pkg/record"
	"seedpipe/pkg/source"
	"seedpipe/pkg/source/jsonfile"
	"seedpipe/pkg/source/sourcetest"
	"seedpipe/pkg/source/xlsx/xlsxtest"
)

var (
	kinds = source.Kinds{jsonfile.LinesKind, jsonfile.DocumentKind, Kind}
	read  = sourcetest.Of(kinds...)

	rowOf  = xlsxtest.Row
	number = xlsxtest.Number
)

// The styles of the tests' workbooks.
const (
	general = iota
	twoPlaces
	day
	dayAndTime
	styles = `<cellXfs><xf numFmtId="0"/><xf numFmtId="2"/><xf numFmtId="14"/><xf numFmtId="22"/>` +
		`<xf numFmtId="21"/></cellXfs>`
)

func sheetOf(rows ...string) xlsxtest.Book {
	return xlsxtest.Book{Sheets: [][2]string{{"S", strings.Join(rows, "")}}, Styles: styles}
}

func save(t *testing.T, content string, with ...string) source.Spec {
	t.Helper()
	sourcetest.Files(t, map[string]string{"a.xlsx": content})
	return sourcetest.Configured(t, kinds, "a.xlsx", with...)
}

// The second was saved by LibreOffice 7.4, with formulas for two of its cells.
func TestWorkbooksOfOtherPrograms(t *testing.T) {
	for _, name := range []string{"openpyxl.xlsx", "libreoffice.xlsx"} {
		read.Want(t, sourcetest.Spec("../../../testdata/xlsx/"+name),
			`{"id":"007","price":0.1,"day":"2026-01-02","at":"2026-01-02T03:04:05.25","clock":"09:30:00",`+
				`"long":"26:00:00","ok":true,"note":"龍樹 <&>\nline"}`,
			`{"id":8,"price":1e+21,"day":"1999-12-31","at":"2026-01-02T00:00:00","clock":"00:00:00",`+
				`"long":"00:00:01","ok":false,"note":" x ","column10":"extra"}`)
	}
}

func TestCells(t *testing.T) {
	for cell, want := range map[string]string{
		number("1.2345", twoPlaces):                      "1.2345",
		number("1.1000000000000001", general):            "1.1",
		number("1E-3", 99):                               "0.001",
		number("46024", day):                             `"2026-01-02"`,
		number("46024.5", day):                           `"2026-01-02T12:00:00"`,
		number("46024.999999999", dayAndTime):            `"2026-01-03T00:00:00"`,
		number("59", day):                                `"1900-02-28"`,
		number("60", day):                                "60",
		number("61", day):                                `"1900-03-01"`,
		number("20260102", day):                          "20260102",
		`<c s="2"/>`:                                     "null",
		`<c t="s"><v>0</v></c>`:                          `"東京"`,
		`<c t="s"><v>1</v></c>`:                          `"a b\r_x000D_😀"`,
		`<c t="e"><f>1/0</f><v>#DIV/0!</v></c>`:          `"#DIV/0!"`,
		`<c t="str"><f>""</f><v></v></c>`:                `""`,
		`<c><f t="shared" si="0"/><v>0</v></c>`:          "0",
		`<c t="d" s="2"><v>2026-01-02T00:00:00Z</v></c>`: `"2026-01-02"`,
		`<c t="d"><v>09:30:00.000</v></c>`:               `"09:30:00"`,
		`<c t="d"><v>T09:30:00.4999999Z</v></c>`:         `"09:30:00.5"`,
		`<c t="d"><v>P1DT2H0M0.5S</v></c>`:               `"26:00:00.5"`,
		`<c t="d" s="4"><v>1899-12-31T09:30:00</v></c>`:  `"09:30:00"`,
	} {
		book := sheetOf(rowOf("id", "v"), rowOf("a", cell))
		book.Strings = `<si><t>東京</t><rPh sb="0" eb="2"><t>トウキョウ</t></rPh></si>` +
			`<si><r><t>a </t></r><r><rPr><b/></rPr><t>b_x000D__x005F_x000D__xD83D__xDE00_</t></r></si>`
		read.Want(t, save(t, book.Bytes()), `{"id":"a","v":`+want+`}`)
	}
}

func TestDatesFrom1904(t *testing.T) {
	book := sheetOf(rowOf("id"), rowOf(number("44562", day)))
	book.Settings = `<workbookPr date1904="true"/>`
	read.Want(t, save(t, book.Bytes()), `{"id":"2026-01-02"}`)
}

func TestFormats(t *testing.T) {
	for want, codes := range map[format][]string{
		plainNumber: {"General", "G/標準", `#,##0 "days"`, `0.00E+00`, `[Red]0;\d0`, `_-* #,##0_-`, "0.0 m",
			"[$USD] 0", "@"},
		date:        {"yyyy-mm-dd", "mmm", `[$-411]ggge"年"m"月"d"日"`, "[$-F800]dddd, mmmm dd, yyyy", "D/M/YY;@"},
		dateAndTime: {`yyyy\-mm\-dd\ hh:mm:ss.000`, "m/d/yy h:mm AM/PM"},
		timeOfDay:   {"h:mm AM/PM", "mm:ss.0", "[$-x-systime]h:mm:ss.00 AM/PM"},
		duration:    {"[h]:mm", "[MM]:SS"},
	} {
		for _, code := range codes {
			got := parseFormat(code)
			if got != want {
				t.Errorf("%s is the format %d, want %d", code, got, want)
			}
		}
	}
}

func TestHeaders(t *testing.T) {
	titled := sheetOf(
		rowOf("Stock report"),
		rowOf(),
		rowOf("sku", "n"),
		rowOf("a", "1"),
		rowOf("", ""),
		rowOf("b", "2"),
	).Bytes()
	src := read.Want(t, save(t, titled), `{"sku":"a","n":"1"}`, `{"sku":"b","n":"2"}`)
	if len(src.Notes()) != 1 || !strings.Contains(src.Notes()[0], "a.xlsx#S: row 3: skipped 1 row") {
		t.Errorf("the notes are %q", src.Notes())
	}
	read.Want(t, save(t, titled, "header_row=4"), `{"a":"b","1":"2"}`)
	read.WantError(t, save(t, titled, "header_row=2"), "row 2", "empty")
	read.Want(t, save(t, sheetOf(rowOf("a", "b", "c")).Bytes(), "columns=id,n"), `{"id":"a","n":"b","column3":"c"}`)
	read.Want(t, save(t, sheetOf().Bytes()))
}

func TestLentTypes(t *testing.T) {
	one, today := number("1", general), number("46024", day)
	src := read.Want(t, save(t, sheetOf(
		rowOf("id", "remark", "mixed", "day", "at"),
		rowOf("a", one, one, today, today),
		rowOf("b", "n/a", "1.50", "<c/>", number("46024.25", day)),
	).Bytes()),
		`{"id":"a","remark":1,"mixed":1,"day":"2026-01-02","at":"2026-01-02T00:00:00"}`,
		`{"id":"b","remark":"n/a","mixed":"1.50","day":null,"at":"2026-01-02T06:00:00"}`)
	want := map[string]source.Type{
		"id": {Base: source.TextType}, "remark": {Base: source.NumberType},
		"day": {Base: source.DateType}, "at": {Base: source.LocalTimeType},
	}
	if !maps.Equal(src.Types, want) {
		t.Errorf("the types are %v, want %v", src.Types, want)
	}
}

func TestSheetsAreTables(t *testing.T) {
	book := xlsxtest.Book{
		Sheets: [][2]string{{"A", rowOf("id") + rowOf("a")}, {"Blank", rowOf()}, {"B c", rowOf("id") + rowOf("b")}},
	}
	spec := save(t, book.Bytes())
	_, err := read(t.Context(), spec)
	if !errors.Is(err, source.ErrNeedsPart) {
		t.Errorf("without a part the error is %v", err)
	}
	read.Want(t, sourcetest.Spec("a.xlsx#b C"), `{"id":"b"}`)

	src := sourcetest.Open(t, kinds, sourcetest.Spec("a.xlsx#*"))
	names := source.Names(src.Tables)
	if !slices.Equal(names, []string{"A", "Blank", "B c"}) || src.Tables[1].Secondary != "a sheet without cells" {
		t.Fatalf("the tables are %v", src.Tables)
	}
	if !slices.Equal(sourcetest.Listed(src), []string{"A", "B c"}) {
		t.Errorf("the user is told of %q", sourcetest.Listed(src))
	}
	sourcetest.Among(src).Want(t, sourcetest.Spec("A"), `{"id":"a"}`)
	sourcetest.Among(src).Want(t, sourcetest.Spec("A"), `{"id":"a"}`)
}

func TestFailuresSayWhy(t *testing.T) {
	withCell := func(cell string) string { return sheetOf(rowOf("id", "v"), rowOf("a", cell)).Bytes() }
	whole := withCell("b")
	uncalculated := sheetOf(rowOf("id"), rowOf("<c><f>1+1</f><v>0</v></c>"))
	uncalculated.Settings = `<calcPr fullCalcOnLoad="1"/>`
	for want, content := range map[string]string{
		"a.xlsx: the file is empty":                   "",
		"cut off":                                     whole[:len(whole)-30],
		"save it as .xlsx, without a password":        "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",
		"not an Excel workbook":                       "Access denied",
		"zip archive, but not":                        strings.ReplaceAll(whole, "_rels/.rels", "_rels/.else"),
		`lacks the part "xl/sheet0.xml"`:              strings.ReplaceAll(whole, "xl/sheet0", "xl/sheet9"),
		"a.xlsx#S: cell B2: the formula has no saved": withCell("<c><f>A1</f><v/></c>"),
		"cell A2: the formula has no saved":           uncalculated.Bytes(),
		"lacks the shared string":                     withCell(`<c t="s"><v>7</v></c>`),
		`"1,5" is not a number`:                       withCell(number("1,5", general)),
		`"A2" is out of place`:                        withCell(`<c r="A2"/>`),
		"XML syntax error":                            withCell("<c>"),
		"--max-record":                                withCell(strings.Repeat("x", 1<<17)),
		"unpacks to more than the limit":              withCell(strings.Repeat("x", 1<<21)),
		"column C has no name":                        sheetOf(rowOf("id", "column3"), rowOf("a", "b", "c")).Bytes(),
	} {
		spec := save(t, content)
		spec.MaxRecord = 1 << 16
		read.WantError(t, spec, want)
	}
}

func FuzzSheet(f *testing.F) {
	f.Add(rowOf("id", "v")+rowOf("_x000D_", number("46024.5", 0)), "[h]:mm")
	f.Add(`<row r="2"><c r="B2" t="d"><v>2026-01-02</v></c><c t="b"><f/><v>1</v></c></row>`+rowOf(number("-1", 0)), "d")
	f.Fuzz(func(t *testing.T, rows, code string) {
		book := sheetOf(rows)
		book.Styles = `<numFmts><numFmt numFmtId="0" formatCode="` + code + `"/></numFmts>` + styles
		_, err := read.Each(t.Context(), save(t, book.Bytes()), func(*record.Record) error { return nil })
		if err != nil && !strings.HasPrefix(err.Error(), "a.xlsx") {
			t.Error(err)
		}
	})
}

func TestADurationInISOFormKeepsItsDay(t *testing.T) {
	short, _ := formatISO("1899-12-30T06:00:00", duration)
	long, _ := formatISO("1899-12-31T06:00:00", duration)
	if short == long {
		t.Errorf("two durations that are a day apart are both %s", short)
	}
}
