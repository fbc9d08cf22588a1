package fingerprint

import (
	"seedpipe/pkg/record"
	"seedpipe/pkg/record/value"
	"seedpipe/pkg/stream"
)

// hashFields adds each compared value to its field's sum, and returns their own. A value is hashed
// after its record's key and its field's name.
func (b *Builder) hashFields(rec *record.Record, key []byte) record.Sum {
	b.timestamp, b.hashed, b.forms, b.respelt = nil, b.hashed[:0], b.forms[:0], b.respelt[:0]
	b.input = stream.AppendSized(b.input[:0], key)
	copy(b.keyTail[max(0, keyRoom-len(b.input)):], b.input)
	fields := rec.Fields[:len(b.fieldSlots)]
	for i, s := range b.fieldSlots {
		if !b.putUsual(s, &fields[i]) {
			b.hashAny(s, &fields[i], key)
		}
	}
	return b.sumValues(fields)
}

func (b *Builder) hashAny(s *slot, f *record.Field, key []byte) {
	content, isHashed := b.examine(s, f, key)
	s.state = valueAbsent
	if isHashed {
		end := s.putInput(&b.input, content)
		s.state, s.hash = valueHashed, record.Hash(b.input[:end])
	}
}

func (b *Builder) sumValues(fields []record.Field) (values record.Sum) {
	isListed := b.job.Detail != nil || b.keeper != nil || b.job.Rules.NoKey
	for i, s := range b.fieldSlots {
		switch s.state {
		case valueAbsent:
			continue
		case valueWritten:
			s.hash = record.Hash(s.input[keyRoom-len(b.input) : s.inputEnd])
		}
		values, s.sum = values.Plus(s.hash), s.sum.Plus(s.hash)
		s.count++
		if isListed {
			b.hashed = append(b.hashed, hashedField{s.index, &fields[i], s.hash})
		}
	}
	return values
}

// examine notes all that counts of a value beside its hash, and returns what is hashed of it, if anything.
func (b *Builder) examine(s *slot, f *record.Field, key []byte) (content []byte, isHashed bool) {
	isLoose := s.isLoose && value.IsText(f)
	if f.Kind == record.Null || isLoose && len(f.Value) == 0 {
		b.noteAbsent(s, f)
		return nil, false
	}
	if s.isTimestamp || s.isCategory {
		b.observe(s, f)
	}
	if !s.compared {
		b.setAside(s, f)
		return nil, false
	}
	if f.Kind == record.Text {
		s.noteTraits(&b.scratch, f.Value)
	}
	if f.Repaired {
		b.damage.add(1, Repair{ShowKey(key), s.name})
	}
	loosened := f.Value
	if isLoose {
		loosened = value.Loosen(f.Value)
	}
	isRespelt := len(loosened) < len(f.Value)
	b.noteHashed(s, f, isRespelt)
	if isRespelt {
		return loosened, true
	}
	return b.contentOf(f), true
}

// contentOf returns a value's canonical bytes, which are valid until the next call. Most need no copy.
func (b *Builder) contentOf(f *record.Field) []byte {
	switch {
	case f.Kind == record.Number:
		canonical := record.CutToCanonical(f.Value)
		if canonical != nil {
			return canonical
		}
	case f.Kind == record.Text && !b.canonical.NFC, f.Kind == record.Blob:
		return f.Value
	}
	b.valueBytes = b.canonical.Append(b.valueBytes[:0], f)
	return b.valueBytes
}

// observe notes the values that count whether or not their field is compared.
func (b *Builder) observe(s *slot, f *record.Field) {
	if s.isTimestamp && len(f.Value) <= longestTimestamp {
		b.timestamp = f.Value
	}
	if s.isCategory {
		b.category = b.canonical.Append(b.category[:0], f)
		b.categories.Add(record.Hash(b.category))
	}
}
