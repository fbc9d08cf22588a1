package search

import (
	"bytes"
	"slices"
	"unicode/utf8"
)

// The index files a document under each of its tokens. One starts at each character.
// It is three ASCII characters long, or two characters of any other kind, and holds no
// white space. A hit has every token of a query, so only such documents need be tried.

const (
	// tokenMark starts a token's term. No word holds a space, so it is apart from them.
	tokenMark = " "
	// A document of more than maxIndexed bytes is filed under oversizeTerm in the place
	// of its tokens, and tried for every query. That bounds the memory that indexing takes.
	maxIndexed   = 1 << 20
	oversizeTerm = tokenMark + "oversize"
	// maxAsked tokens narrow a search down as well as any number more.
	maxAsked = 24
)

// eachToken lends the term of each token of folded text to yield. Some may repeat.
func eachToken(text []byte, yield func(term []byte)) {
	term := []byte(tokenMark)
	for i := range text {
		size := tokenSize(text[i:])
		if size > 0 {
			term = append(term[:len(tokenMark)], text[i:i+size]...)
			yield(term)
		}
	}
}

// tokenSize returns that of the token that starts text, or 0 if none does.
func tokenSize(text []byte) (size int) {
	if !utf8.RuneStart(text[0]) {
		return 0
	}
	for characters := 0; characters < 2 || size < 3; characters++ {
		if size == len(text) || text[size] <= ' ' || text[size] >= endOfField {
			return 0
		}
		size++
		for size < len(text) && !utf8.RuneStart(text[size]) {
			size++
		}
	}
	return size
}

// eachToken passes over a title that only repeats the start of the body, as most do.
func (d Document) eachToken(yield func(term []byte)) {
	fields := d.fields()
	title := bytes.TrimSuffix(bytes.TrimPrefix(fields[inTitle], []byte{apart}), []byte{apart})
	if bytes.HasPrefix(fields[inBody], title) {
		fields[inTitle] = nil
	}
	for _, text := range fields {
		eachToken(text, yield)
	}
}

// tokensOf returns the terms to ask an index for. The last in order are the rarest,
// as a rule, since kanji follow kana and ASCII, so they come first.
func tokensOf(terms [][]byte) (tokens []string) {
	for _, term := range terms {
		eachToken(term, func(token []byte) { tokens = append(tokens, string(token)) })
	}
	slices.Sort(tokens)
	tokens = slices.Compact(tokens)
	slices.Reverse(tokens)
	return tokens[:min(len(tokens), maxAsked)]
}

// A BlockFinder lends the block of one segment that would hold a term, if there is such a block.
type BlockFinder func(term string, use func(block []byte) error) error

// Candidates returns, in order, the numbers of a segment's documents that may be hits.
// Those are all of them if no term is as long as a token. encodedDocs are as AppendDocs wrote them,
// and lastDoc is the number of the last.
func (q *Query) Candidates(encodedDocs []byte, lastDoc int64, find BlockFinder) (numbers []int64, err error) {
	places, err := q.candidatePlaces(find)
	if err != nil || len(places) == 0 && len(q.tokens) > 0 {
		return nil, err
	}
	docs := newDocReader(encodedDocs)
	if len(q.tokens) == 0 {
		for place := range docs.count {
			places = append(places, place)
		}
	}
	for _, place := range places {
		docs.skipTo(place, lastDoc)
		doc := docs.next()
		if !doc.Gone {
			numbers = append(numbers, doc.Number)
		}
	}
	return numbers, docs.in.err()
}

// candidatePlaces returns those of the documents that have every token or are oversize.
func (q *Query) candidatePlaces(find BlockFinder) (places []uint64, err error) {
	if len(q.tokens) == 0 {
		return nil, nil
	}
	places, err = appendPlaces(nil, q.tokens[0], find)
	var others []uint64
	for _, token := range q.tokens[1:] {
		if err != nil || len(places) == 0 {
			break
		}
		others, err = appendPlaces(others[:0], token, find)
		places = intersect(places, others)
	}
	if err != nil {
		return nil, err
	}
	places, err = appendPlaces(places, oversizeTerm, find)
	slices.Sort(places)
	return places, err
}

// appendPlaces appends the places in their segment of the documents that hold a term.
func appendPlaces(places []uint64, term string, find BlockFinder) ([]uint64, error) {
	err := find(term, func(block []byte) error {
		list, err := listIn(block, term)
		if err != nil {
			return err
		}
		var place uint64
		in := indexDecoder{data: list}
		for in.more() {
			place += in.posting(new(fieldCounts))
			places = append(places, place)
		}
		return in.err()
	})
	return places, err
}

// intersect keeps those of a that b has too. Both are in order.
func intersect(a, b []uint64) []uint64 {
	both := a[:0]
	for _, place := range a {
		for len(b) > 0 && b[0] < place {
			b = b[1:]
		}
		if len(b) > 0 && b[0] == place {
			both = append(both, place)
		}
	}
	return both
}
