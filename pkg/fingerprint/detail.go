package fingerprint

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io"
	"slices"
	"unicode/utf8"

	"seedpipe/pkg/jsonl"
	"seedpipe/pkg/record"
)

const recordType = "record"

// ShowKey returns a key as text. One that is not UTF-8 is `\x` and its hex digits.
func ShowKey(key []byte) string {
	if utf8.Valid(key) {
		return string(key)
	}
	return `\x` + hex.EncodeToString(key)
}

// A DetailWriter writes the record lines of one source.
type DetailWriter struct {
	out                io.Writer
	head, fields, line []byte
}

// NewDetailWriter returns a writer of the record lines that will precede line.
func NewDetailWriter(out io.Writer, line *Line) *DetailWriter {
	head := record.AppendQuoted([]byte(`{"type":"`+recordType+`","v":1,"object":`), validText(line.Object))
	head = record.AppendQuoted(append(head, `,"name":`...), validText(line.Name))
	if line.Shard != (Shard{}) {
		head = append(head, `,"shard":"`+line.Shard.String()+`"`...)
	}
	return &DetailWriter{out: out, head: head}
}

// validText repairs s as jsonl.Marshal does on the fingerprint line.
func validText(s string) []byte { return []byte(string([]rune(s))) }

// field keeps 32 bits of a value's hash. They name fields, and decide no verdict.
func (w *DetailWriter) field(name string, value Sum) {
	if len(w.fields) > 0 {
		w.fields = append(w.fields, ',')
	}
	var short [4]byte
	binary.BigEndian.PutUint32(short[:], uint32(value.Lo))
	w.fields = append(record.AppendQuoted(w.fields, []byte(name)), `:"`...)
	w.fields = append(hex.AppendEncode(w.fields, short[:]), '"')
}

func (w *DetailWriter) record(key []byte, whole Sum) error {
	w.line = append(append(w.line[:0], w.head...), `,"id":`...)
	w.line = record.Field{Kind: record.Text, Value: key}.AppendJSON(w.line)
	w.line = whole.appendHex(append(w.line, `,"hash":"`...))
	w.line = append(append(append(w.line, `","fields":{`...), w.fields...), "}}\n"...)
	w.fields = w.fields[:0]
	_, err := w.out.Write(w.line)
	return err
}

// A Record is what a record line says of one record.
type Record struct {
	ID   string
	Hash Sum
	// Values has a short hash for each of Names, which records share.
	Names  []string
	Values []uint32
}

// A detailReader decodes record lines, which may come by the million.
type detailReader struct {
	parser jsonl.Parser
	fields record.Record
	names  []string // of the line before
}

var errRecordLine = errors.New("damaged record line: it needs id, hash and fields")

func (d *detailReader) decode(line jsonl.Line) (Record, error) {
	id := line.Get("id")
	rec := Record{ID: string(id.Value)}
	if id.Kind != record.Text || rec.Hash.UnmarshalText(line.Get("hash").Value) != nil || d.parser.Record(line.Get("fields").Value, &d.fields) != nil {
		return rec, line.Place.Wrap(errRecordLine)
	}
	if !slices.EqualFunc(d.names, d.fields.Fields, func(name string, f record.Field) bool { return name == string(f.Name) }) {
		d.names = make([]string, len(d.fields.Fields))
		for i, f := range d.fields.Fields {
			d.names[i] = string(f.Name)
		}
	}
	rec.Names, rec.Values = d.names, make([]uint32, len(d.names))
	for i, f := range d.fields.Fields {
		var room [4]byte
		short, err := hex.AppendDecode(room[:0], f.Value)
		if err != nil || len(short) != len(room) {
			return rec, line.Place.Wrap(errRecordLine)
		}
		rec.Values[i] = binary.BigEndian.Uint32(short)
	}
	return rec, nil
}
