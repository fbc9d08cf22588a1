package parquet

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"seedpipe/pkg/record"
	"seedpipe/pkg/record/jsonl"
	"seedpipe/pkg/source"
	"seedpipe/pkg/text"
)

// An assembler puts records together from their leaves' cells. Lists, maps and
// structs become JSON, as PostgreSQL's to_json writes them.
type assembler struct {
	maxRecord int64
	// unread has what remains of each leaf's strip.
	unread []unreadStrip
	// out holds the current block's values that are not stored as they are delivered. The current row's begin at rowStart.
	out      []byte
	rowStart int
	// surrogates stands for the lone ones that JSON in the current field had.
	surrogates uint32

	parser  jsonl.Parser
	scratch []byte
	// keys are those of the maps that are being written.
	keys [][]byte
}

// fill gives the block's first columns their next rows. It may make them fewer. After an
// error, the block has the rows before the one at fault.
func (a *assembler) fill(block *record.Block, fields []*node) (fault error) {
	a.out = a.out[:0]
	if slices.ContainsFunc(fields, isNested) {
		block.Rows, fault = a.fillNested(block, fields)
	}
	for i, n := range fields {
		if isNested(n) {
			continue
		}
		rows, err := a.fillScalars(block.Columns[i][:block.Rows], n)
		if err != nil {
			block.Rows, fault = rows, inColumn(string(n.name), err)
		}
	}
	return fault
}

func isNested(n *node) bool { return n.shape != scalarShape }

// fillNested goes row by row, since JSON may be far longer than what is stored. It stops once it has written a batchSize.
func (a *assembler) fillNested(block *record.Block, fields []*node) (rows int, err error) {
	for ; rows < block.Rows && len(a.out) < batchSize; rows++ {
		a.rowStart = len(a.out)
		for i, n := range fields {
			if !isNested(n) {
				continue
			}
			field := &block.Columns[i][rows]
			*field = record.Field{Name: n.name}
			if err := a.nestedField(field, n); err != nil {
				return rows, inColumn(string(n.name), err)
			}
		}
	}
	return rows, nil
}

func (a *assembler) fillScalars(column []record.Field, n *node) (rows int, err error) {
	if n.leaf.format != nil {
		return a.fillFormatted(column, n)
	}
	unread := &a.unread[n.firstLeaf]
	for row := range column {
		field := &column[row]
		*field = record.Field{Name: n.name}
		definition, stored := unread.take()
		if definition < n.definition {
			continue
		}
		if err := a.decode(field, n, stored, &a.out); err != nil {
			return row, err
		}
	}
	return len(column), nil
}

// fillFormatted spares numbers and times, which are most of most tables, the choices of decode.
func (a *assembler) fillFormatted(column []record.Field, n *node) (rows int, err error) {
	unread, format, out := &a.unread[n.firstLeaf], n.leaf.format, a.out
	for row := range column {
		field, start := &column[row], len(out)
		definition, stored := unread.take()
		field.Kind = record.Null
		if definition >= n.definition {
			out, field.Kind, err = format(out, stored)
			if err != nil {
				a.out = out
				return row, err
			}
		}
		field.Value = out[start:len(out):len(out)]
	}
	a.out = out
	return len(column), nil
}

func (a *assembler) nestedField(field *record.Field, n *node) error {
	start := len(a.out)
	a.surrogates = 0
	if err := a.value(n, 0); err != nil {
		return err
	}
	for leaf := n.firstLeaf; leaf < n.endLeaf; leaf++ {
		next, exists := a.unread[leaf].peek()
		if exists && next.repetition != 0 {
			return errBadLevels
		}
	}
	if string(a.out[start:]) != "null" {
		field.Kind, field.Value = record.JSON, slices.Clip(a.out[start:])
		field.Repaired, field.Surrogates = a.surrogates != 0, a.surrogates
	}
	return nil
}

// decode gives field the value just taken for n. If that must be rewritten, it is appended to arena.
func (a *assembler) decode(field *record.Field, n *node, stored []byte, arena *[]byte) (err error) {
	of := n.leaf
	start := len(*arena)
	switch {
	case of.format != nil:
		*arena, field.Kind, err = of.format(*arena, stored)
		field.Value = slices.Clip((*arena)[start:])
	case of.base == source.TextType:
		if !a.unread[n.firstLeaf].isAtCharacter() && !utf8.Valid(stored) {
			return errors.New("the text is not UTF-8, so the file is damaged or its writer took bytes for text")
		}
		field.Kind, field.Value = record.Text, stored
	case of.base == source.JSONType:
		var parsed record.Field
		parsed, err = a.parser.Column(stored)
		*arena = append(*arena, parsed.Value...)
		parsed.Name, parsed.Value = field.Name, slices.Clip((*arena)[start:])
		*field = parsed
	default:
		field.Kind, field.Value = record.Blob, stored
	}
	return err
}

// expect fails unless a leaf's next cell has this repetition level, and returns its definition level.
func (a *assembler) expect(leaf int, repetition level) (definition level, err error) {
	next, exists := a.unread[leaf].peek()
	if !exists || next.repetition != repetition {
		return 0, errBadLevels
	}
	return next.definition, nil
}

// skip consumes the one cell that each of n's leaves has for a null or an empty list.
func (a *assembler) skip(n *node, repetition, definition level) error {
	for leaf := n.firstLeaf; leaf < n.endLeaf; leaf++ {
		found, err := a.expect(leaf, repetition)
		if err != nil || found != definition {
			return errBadLevels
		}
		a.unread[leaf].take()
	}
	return nil
}

// value appends n's next value as JSON. The first cell of each of its leaves has this repetition level.
func (a *assembler) value(n *node, repetition level) error {
	if int64(len(a.out)-a.rowStart) > a.maxRecord {
		return record.TooLarge(a.maxRecord)
	}
	definition, err := a.expect(n.firstLeaf, repetition)
	if err != nil {
		return err
	}
	if definition < n.definition {
		if !n.optional {
			return errBadLevels
		}
		a.out = append(a.out, "null"...)
		return a.skip(n, repetition, n.definition-1)
	}
	switch n.shape {
	case scalarShape:
		return a.scalar(n)
	case structShape:
		return a.object(n, repetition)
	}
	brackets := "[]"
	if n.shape == mapShape {
		brackets = "{}"
	}
	a.out = append(a.out, brackets[0])
	if definition == n.definition {
		err = a.skip(n, repetition, n.definition)
	} else {
		err = a.items(n, repetition)
	}
	a.out = append(a.out, brackets[1])
	return err
}

func (a *assembler) scalar(n *node) error {
	_, stored := a.unread[n.firstLeaf].take()
	var field record.Field
	a.scratch = a.scratch[:0]
	if err := a.decode(&field, n, stored, &a.scratch); err != nil {
		return err
	}
	a.surrogates = 31*a.surrogates + field.Surrogates // Their places count too.
	switch field.Kind {
	case record.Text:
		a.out = record.AppendQuoted(a.out, field.Value)
	case record.Blob:
		a.out = append(a.out, `"\\x`...)
		a.out = append(hex.AppendEncode(a.out, field.Value), '"')
	default:
		a.out = field.AppendJSON(a.out)
	}
	return nil
}

func (a *assembler) object(n *node, repetition level) error {
	separator := byte('{')
	for _, member := range n.children {
		a.out = append(a.out, separator)
		a.out = append(record.AppendQuoted(a.out, member.name), ':')
		if err := a.value(member, repetition); err != nil {
			return err
		}
		separator = ','
	}
	a.out = append(a.out, '}')
	return nil
}

// items appends what stands between the brackets of a list or a map that is not empty.
func (a *assembler) items(n *node, repetition level) error {
	firstKey := len(a.keys)
	for {
		if n.shape == mapShape {
			if err := a.key(n.children[0], repetition); err != nil {
				return err
			}
		}
		if err := a.value(n.children[len(n.children)-1], repetition); err != nil {
			return err
		}
		next, exists := a.unread[n.firstLeaf].peek()
		if !exists || next.repetition != n.repetition {
			break
		}
		a.out = append(a.out, ',')
		repetition = n.repetition
	}
	keys := a.keys[firstKey:]
	a.keys = a.keys[:firstKey]
	return checkDistinct(keys)
}

// key appends a map's key and a colon. A key that is no string is put in quotes.
func (a *assembler) key(n *node, repetition level) error {
	start := len(a.out)
	if err := a.value(n, repetition); err != nil {
		return err
	}
	if string(a.out[start:]) == "null" {
		return errors.New("a map has null as a key")
	}
	if a.out[start] != '"' {
		a.scratch = append(a.scratch[:0], a.out[start:]...)
		a.out = record.AppendQuoted(a.out[:start], a.scratch)
	}
	a.keys = append(a.keys, a.out[start:])
	a.out = append(a.out, ':')
	return nil
}

// checkDistinct refuses a repeated key, as the reader of JSON does. It reorders keys.
func checkDistinct(keys [][]byte) error {
	if len(keys) < 2 {
		return nil
	}
	slices.SortFunc(keys, bytes.Compare)
	for i, key := range keys[1:] {
		if bytes.Equal(key, keys[i]) {
			return fmt.Errorf("a map has the key %s twice", text.Quote(string(key[1:len(key)-1])))
		}
	}
	return nil
}
