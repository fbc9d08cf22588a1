package search

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"
)

// ErrDamagedIndex says that bytes are not as a SegmentBuilder wrote them.
var ErrDamagedIndex = errors.New("the index is damaged")

// A posting starts with its distance from the one before, above two bits that say
// which counts follow.
const (
	onceInBody = iota // none
	bodyOnly          // that of the body
	allFields         // one for each field
	formBits   = 2
)

func appendPosting(dst []byte, distance uint32, counts fieldCounts) []byte {
	head := uint64(distance) << formBits
	switch counts {
	case fieldCounts{bodyField: 1}:
		return binary.AppendUvarint(dst, head+onceInBody)
	case fieldCounts{bodyField: counts[bodyField]}:
		dst = binary.AppendUvarint(dst, head+bodyOnly)
		return binary.AppendUvarint(dst, uint64(counts[bodyField]))
	}
	return appendCounts(binary.AppendUvarint(dst, head+allFields), counts)
}

func appendCounts(dst []byte, counts fieldCounts) []byte {
	for _, count := range counts {
		dst = binary.AppendUvarint(dst, uint64(count))
	}
	return dst
}

// appendBytes is the inverse of indexDecoder.bytes.
func appendBytes(dst, value []byte) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(value))), value...)
}

// minDocSize counts the numbers of a document, which each take at least a byte.
const minDocSize = 1 + int(fieldCount)

// AppendDocs appends a segment's documents, as Index.AddSegment takes them.
func AppendDocs(dst []byte, docs []Doc) []byte {
	dst = binary.AppendUvarint(dst, uint64(len(docs)))
	var previous int64
	for _, doc := range docs {
		head := uint64(doc.Number-previous) << 1
		if doc.Gone {
			head |= 1
		}
		dst = appendCounts(binary.AppendUvarint(dst, head), doc.lengths)
		previous = doc.Number
	}
	return dst
}

// ReadDocs is the inverse of AppendDocs. It appends to docs.
func ReadDocs(docs []Doc, encoded []byte) ([]Doc, error) {
	r := newDocReader(encoded)
	docs = slices.Grow(docs, int(r.count))
	for range r.count {
		docs = append(docs, r.next())
	}
	return docs, r.in.err()
}

// A docReader reads what AppendDocs wrote, from the front.
type docReader struct {
	in indexDecoder
	// place is that of the next of count documents, and number that of the one before it.
	place, count uint64
	number       int64
}

func newDocReader(encoded []byte) *docReader {
	r := &docReader{in: indexDecoder{data: encoded}}
	r.count = r.in.number()
	if r.count == 0 || r.count > uint64(len(encoded)/minDocSize) {
		r.count = 0
		r.in.fail()
	}
	return r
}

func (r *docReader) next() Doc {
	head := r.in.number()
	r.place++
	r.number += int64(head >> 1)
	doc := Doc{Number: r.number, Gone: head&1 == 1}
	r.in.counts(&doc.lengths)
	return doc
}

// skipTo passes over the documents before a place, without decoding their lengths. lastDoc is the
// number of the last of all. Where it shows that no number is missing, none is decoded either.
func (r *docReader) skipTo(place uint64, lastDoc int64) {
	if place < r.place || place >= r.count {
		r.in.fail()
		return
	}
	for r.place < place && uint64(lastDoc-r.number) != r.count-r.place {
		r.place++
		r.number += int64(r.in.number() >> 1)
		r.in.skip(uint64(fieldCount))
	}
	r.in.skip((place - r.place) * uint64(minDocSize))
	r.number += int64(place - r.place)
	r.place = place
}

// An indexDecoder reads numbers and strings. After a fault it gives only zeros.
type indexDecoder struct {
	data   []byte
	at     int
	failed bool
}

func (d *indexDecoder) more() bool { return d.at < len(d.data) }

func (d *indexDecoder) err() error {
	if d.failed {
		return ErrDamagedIndex
	}
	return nil
}

func (d *indexDecoder) fail() {
	d.at = len(d.data)
	d.failed = true
}

func (d *indexDecoder) number() uint64 {
	if d.more() && d.data[d.at] < 0x80 { // Most take one byte.
		d.at++
		return uint64(d.data[d.at-1])
	}
	n, size := binary.Uvarint(d.data[d.at:])
	if size <= 0 {
		d.fail()
		return 0
	}
	d.at += size
	return n
}

// skip passes over some numbers. Each ends in its first byte without the high bit.
func (d *indexDecoder) skip(numbers uint64) {
	const highBits = 0x8080808080808080
	rest := d.data[d.at:]
	for ; numbers > 8 && len(rest) >= 8; rest = rest[8:] {
		numbers -= uint64(bits.OnesCount64(^binary.LittleEndian.Uint64(rest) & highBits))
	}
	for ; numbers > 0 && len(rest) > 0; rest = rest[1:] {
		numbers -= uint64(^rest[0] >> 7)
	}
	d.at = len(d.data) - len(rest)
	if numbers > 0 {
		d.fail()
	}
}

func (d *indexDecoder) counts(counts *fieldCounts) {
	for field := range counts {
		counts[field] = uint32(d.number())
	}
}

func (d *indexDecoder) bytes() []byte {
	size := d.number()
	if size > uint64(len(d.data)-d.at) {
		d.fail()
		return nil
	}
	start := d.at
	d.at += int(size)
	return d.data[start:d.at]
}

// posting reads into counts, which are zero.
func (d *indexDecoder) posting(counts *fieldCounts) (distance uint64) {
	head := d.number()
	switch head & (1<<formBits - 1) {
	case onceInBody:
		counts[bodyField] = 1
	case bodyOnly:
		counts[bodyField] = uint32(d.number())
	default:
		d.counts(counts)
	}
	return head >> formBits
}
