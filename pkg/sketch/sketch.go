// Package sketch names the records in which two collections differ, from a
// table of fixed size that each side fills alone.
//
// The table is an invertible Bloom lookup table. Every record is added to five
// cells. Subtracting one table from another cancels the records that they share.
// A cell that is then left with a single record shows it, and taking that record
// out of its other cells lays more bare. docs/fingerprint.md gives the bytes.
package sketch

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"
)

const (
	parts    = 5
	partSize = 80
	// keyRoom is how many bytes of a key are kept.
	keyRoom = 128
)

// A cell holds sums, each modulo 2^64. The key comes last, so that a short one
// touches few words.
type cell [words]uint64

const (
	wordCount = iota
	wordHashHi
	wordHashLo
	wordCheck
	wordKeyHash
	wordKeySize
	wordKey
	words = wordKey + keyRoom/8
)

// A Sketch stands for a collection of records. The zero value is the empty one.
type Sketch struct {
	cells [parts * partSize]cell
}

// Add adds a record, given its hash, its key and a hash of that key.
func (s *Sketch) Add(hash xxh3.Uint128, key []byte, keyHash uint64) {
	at, sum := cellsOf(hash), check(hash)
	a, b, c, d, e := &s.cells[at[0]], &s.cells[at[1]], &s.cells[at[2]], &s.cells[at[3]], &s.cells[at[4]]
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
	add(wordCheck, sum)
	add(wordKeyHash, keyHash)
	add(wordKeySize, uint64(len(key)))
	for word := wordKey; word < words && len(key) > 0; word++ {
		if len(key) < 8 {
			var last uint64
			for i, k := range key {
				last |= uint64(k) << (8 * i)
			}
			add(word, last)
			return
		}
		add(word, binary.LittleEndian.Uint64(key))
		key = key[8:]
	}
}

// Merge adds all of other's records.
func (s *Sketch) Merge(other *Sketch) {
	for at := range s.cells {
		s.cells[at].add(&other.cells[at], 1)
	}
}

func (c *cell) add(other *cell, times int) {
	for i, word := range other {
		c[i] += word * uint64(times)
	}
}

// check is not linear in hash, so a sum of several records fails it.
func check(hash xxh3.Uint128) uint64 {
	bytes := hash.Bytes()
	return xxh3.Hash(bytes[:])
}

// cellsOf picks a cell in each part, from 21 bits that no other part uses.
func cellsOf(hash xxh3.Uint128) [parts]int {
	pick := func(part int, bits uint64) int { return part*partSize + int(bits&(1<<21-1)*partSize>>21) }
	return [parts]int{pick(0, hash.Lo), pick(1, hash.Lo>>21), pick(2, hash.Lo>>42), pick(3, hash.Hi), pick(4, hash.Hi>>21)}
}

// An Entry is a record that one of two sketches has once more than the other.
type Entry struct {
	Hash xxh3.Uint128
	// Key is the record's key, or its start if Cut. KeyHash is that of the whole.
	Key     []byte
	Cut     bool
	KeyHash uint64
	// Surplus is 1 if the first sketch has the record, and -1 if the second has.
	Surplus int
}

// Diff returns all the records in which a and b differ, or false if there are
// too many, or if one side has two or more surplus copies of a record.
func Diff(a, b *Sketch) ([]Entry, bool) {
	rest := *a
	for at := range rest.cells {
		rest.cells[at].add(&b.cells[at], -1)
	}
	var entries []Entry
	// Each entry empties a cell for good. Only a damaged table could yield more.
	for found := true; found && len(entries) <= len(rest.cells); {
		found = false
		for at := range rest.cells {
			if entry, ok := rest.peel(at); ok {
				entries, found = append(entries, entry), true
			}
		}
	}
	if rest != (Sketch{}) {
		return nil, false
	}
	return entries, true
}

// peel takes the record of a cell that holds just one out of the table.
func (s *Sketch) peel(at int) (Entry, bool) {
	count := int64(s.cells[at][wordCount])
	if count != 1 && count != -1 {
		return Entry{}, false
	}
	var c cell
	c.add(&s.cells[at], int(count))
	e := Entry{Hash: xxh3.Uint128{Hi: c[wordHashHi], Lo: c[wordHashLo]}, KeyHash: c[wordKeyHash], Surplus: int(count)}
	homes := cellsOf(e.Hash)
	if c[wordCheck] != check(e.Hash) || homes[at/partSize] != at {
		return Entry{}, false
	}
	for _, home := range homes {
		s.cells[home].add(&c, -e.Surplus)
	}
	for _, word := range c[wordKey:] {
		e.Key = binary.LittleEndian.AppendUint64(e.Key, word)
	}
	e.Key, e.Cut = e.Key[:min(c[wordKeySize], keyRoom)], c[wordKeySize] > keyRoom
	return e, true
}
