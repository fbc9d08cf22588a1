package search

import (
	"math"
)

// BM25's usual constants.
const (
	bm25Saturation   = 1.2
	bm25LengthEffect = 0.75
)

// fieldWeights say how many occurrences in the body one in each field is worth.
var fieldWeights = [...]float64{nameField: 4, labelField: 2, propertyField: 2, bodyField: 1}

// inNameBonus lifts a term in a name above any number of them in a body.
const inNameBonus = 0.6

// Score returns BM25 over weighted fields for each of index.Docs. It is zero for
// a document that holds no term. The index must have q.Terms loaded.
func (q *Question) Score(index *Index) ([]float64, error) {
	count, slopes := statistics(index.Docs)
	scores := make([]float64, len(index.Docs))
	found := make([]Posting, 0, len(index.Docs))
	var err error
	for i := range q.terms {
		t := &q.terms[i]
		if found, err = index.Postings(found[:0], t.text); err != nil {
			return nil, err
		}
		t.isHeld = len(found) > 0
		holders := float64(len(found))
		t.weight = t.share * math.Log(1+(count-holders+0.5)/(holders+0.5))
		for at := range found {
			p := &found[at] // A copy would take as long as all the rest.
			scores[p.Doc] += t.weight * strength(&p.counts, &index.Docs[p.Doc].lengths, &slopes)
		}
	}
	if found, err = index.Postings(found[:0], q.asName); err != nil {
		return nil, err
	}
	for _, p := range found {
		scores[p.Doc] += max(q.totalWeight(), 1)
	}
	return scores, nil
}

func (q *Question) totalWeight() (sum float64) {
	for _, t := range q.terms {
		sum += t.weight
	}
	return sum
}

// lengthSlopes say how much each word of a field weakens the others in it.
type lengthSlopes [len(fieldWeights)]float64

// statistics returns the number of documents, and the slopes that follow from the mean
// length of each field among those that have it.
func statistics(docs []Doc) (count float64, slopes lengthSlopes) {
	var sums, holders [len(fieldWeights)]uint64
	for i := range docs {
		if docs[i].Gone {
			continue
		}
		count++
		for field, length := range docs[i].lengths {
			sums[field] += uint64(length)
			holders[field] += uint64(min(length, 1))
		}
	}
	for field := range slopes {
		meanLength := float64(max(sums[field], 1)) / float64(max(holders[field], 1))
		slopes[field] = bm25LengthEffect / meanLength
	}
	return count, slopes
}

// strength says how much a document is about a term. It is 1 for one occurrence
// in a body of the mean length.
func strength(counts, lengths *fieldCounts, slopes *lengthSlopes) float64 {
	frequencyIn := func(field indexField) float64 {
		length := 1 - bm25LengthEffect + slopes[field]*float64(lengths[field])
		return fieldWeights[field] * float64(counts[field]) / length
	}
	frequency := frequencyIn(bodyField)
	if counts[nameField]|counts[labelField]|counts[propertyField] != 0 { // Most terms are in the body alone.
		frequency += frequencyIn(nameField) + frequencyIn(labelField) + frequencyIn(propertyField)
	}
	result := frequency * (bm25Saturation + 1) / (frequency + bm25Saturation)
	if counts[nameField] > 0 {
		result += inNameBonus
	}
	return result
}
