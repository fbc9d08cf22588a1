package sketch

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"
)

// MaxCapacity is the most edited records for which a Table can be sized. Beyond
// it, the 21 bits that pick a cell would load the cells unevenly.
const MaxCapacity = 100_000

const mostDoublings = 10

// A Table is a sketch of any size: 80 × 2^k cells in each part. Adding
// neighbouring cells folds it exactly into the table of half that size, so any
// two compare.
type Table struct {
	cells []cell
}

// NewTable returns an empty Table that names so many edited records, or twice as
// many missing ones. The smallest names 100 edited ones.
func NewTable(capacity int) *Table {
	doublings := 0
	for doublings < mostDoublings && capacityAt(doublings) < capacity {
		doublings++
	}
	return &Table{cells: make([]cell, parts*partSize<<doublings)}
}

// capacityAt leaves a small table more room, because its luck varies more.
func capacityAt(doublings int) int {
	if doublings < 2 {
		return 100 << doublings
	}
	return 120 << doublings
}

// Capacity returns how many edited records t can name.
func (t *Table) Capacity() int { return capacityAt(bits.Len(uint(len(t.cells)/(parts*partSize))) - 1) }

// IsSmallest reports whether t has the size that a capacity of 0 gives.
func (t *Table) IsSmallest() bool { return len(t.cells) == parts*partSize }

// Add adds a record, given its hash, its key and a hash of that key.
func (t *Table) Add(hash xxh3.Uint128, key []byte, keyHash uint64) {
	at := t.cellsOf(hash)
	a, b, c, d, e := &t.cells[at[0]], &t.cells[at[1]], &t.cells[at[2]], &t.cells[at[3]], &t.cells[at[4]]
	add := func(word int, value uint64) {
		a[word] += value
		b[word] += value
		c[word] += value
		d[word] += value
		e[word] += value
	}
	add(wordCount, 1)
	add(wordHashHi, hash.Hi)
	add(wordHashLo, hash.Lo)
	add(wordCheck, check(hash))
	add(wordKeyHash, keyHash)
	add(wordKeySize, uint64(len(key)))
	key = key[:min(len(key), keyRoom)]
	whole := len(key) / 8
	for word := range whole {
		add(wordKey+word, binary.LittleEndian.Uint64(key[8*word:]))
	}
	if len(key)%8 > 0 {
		add(wordKey+whole, lastWord(key))
	}
}

// DropKeys makes t what it would be had each record been added with no key, but with the same hash of one.
func (t *Table) DropKeys() {
	for at := range t.cells {
		clear(t.cells[at][wordKeySize:])
	}
}

// lastWord returns the bytes that follow a key's whole words, of which there are some.
func lastWord(key []byte) (word uint64) {
	if len(key) > 8 {
		return binary.LittleEndian.Uint64(key[len(key)-8:]) >> (64 - len(key)%8*8)
	}
	for i, c := range key {
		word |= uint64(c) << (8 * i)
	}
	return word
}

func (t *Table) cellsOf(hash xxh3.Uint128) [parts]int { return pickCells(len(t.cells), hash) }

// pickCells picks one of so many cells in each part, from 21 bits that no other part uses.
func pickCells(cells int, hash xxh3.Uint128) [parts]int {
	size := uint64(cells) / parts
	pick := func(part, bits uint64) int { return int(part*size + bits&(1<<21-1)*size>>21) }
	return [parts]int{
		pick(0, hash.Lo), pick(1, hash.Lo>>21), pick(2, hash.Lo>>42), pick(3, hash.Hi), pick(4, hash.Hi>>21),
	}
}

// AddAll adds the records of a Table that is at least as large.
func (t *Table) AddAll(other *Table) { t.fold(other, 1) }

// Plus returns a Table of the records of both, in the smaller one's size.
func (t *Table) Plus(other *Table) *Table { return t.combine(other, 1) }

func (t *Table) combine(other *Table, sign int) *Table {
	result := &Table{cells: make([]cell, min(len(t.cells), len(other.cells)))}
	result.fold(t, 1)
	result.fold(other, sign)
	return result
}

// fold adds a table that is at least as large, so many times.
func (t *Table) fold(larger *Table, times int) {
	neighbours := len(larger.cells) / len(t.cells)
	for at := range larger.cells {
		t.cells[at/neighbours].add(&larger.cells[at], times)
	}
}

// Diff returns all the records in which t and other differ, or false if there
// are too many, or if one side has two or more surplus copies of a record.
func (t *Table) Diff(other *Table) ([]Entry, bool) {
	rest := t.combine(other, -1)
	var entries []Entry
	// Each entry empties a cell for good. Only a damaged table could yield more.
	for progress := true; progress && len(entries) <= len(rest.cells); {
		progress = false
		for at := range rest.cells {
			entry, found := rest.peel(at)
			if found {
				entries = append(entries, entry)
				progress = true
			}
		}
	}
	if slices.ContainsFunc(rest.cells, func(c cell) bool { return c != cell{} }) {
		return nil, false
	}
	return entries, true
}

// peel takes the record of a cell that holds just one out of the table.
func (t *Table) peel(at int) (Entry, bool) {
	count := int64(t.cells[at][wordCount])
	if count != 1 && count != -1 {
		return Entry{}, false
	}
	var c cell
	c.add(&t.cells[at], int(count))
	e := Entry{Hash: xxh3.Uint128{Hi: c[wordHashHi], Lo: c[wordHashLo]}, KeyHash: c[wordKeyHash], Surplus: int(count)}
	homes := t.cellsOf(e.Hash)
	if c[wordCheck] != check(e.Hash) || !slices.Contains(homes[:], at) {
		return Entry{}, false
	}
	for _, home := range homes {
		t.cells[home].add(&c, -e.Surplus)
	}
	for _, word := range c[wordKey:] {
		e.Key = binary.LittleEndian.AppendUint64(e.Key, word)
	}
	e.Key = e.Key[:min(c[wordKeySize], keyRoom)]
	e.Cut = c[wordKeySize] > keyRoom
	return e, true
}

// Estimate returns about how many entries Diff would find if there were room.
// Each falls into one cell of a part at random, so the variance of the cells'
// counts tells their number, to about 7% in the smallest table.
func (t *Table) Estimate(other *Table) float64 {
	rest := t.combine(other, -1)
	size := len(rest.cells) / parts
	total := 0.0
	for part := range slices.Chunk(rest.cells, size) {
		var sum, squares float64
		for at := range part {
			count := float64(int64(part[at][wordCount]))
			sum += count
			squares += count * count
		}
		total += (squares - sum*sum/float64(size)) / (1 - 1/float64(size))
	}
	return total / parts
}
