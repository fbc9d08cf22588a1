package probe

import (
	"cmp"
	"slices"

	"seedpipe/pkg/fingerprint"
	"seedpipe/pkg/source"
)

// settle decides the rules that were left open, from what the sources proved to be.
func (s *set) settle() {
	var untyped, store, legacy bool
	for _, p := range s.probes {
		switch line := p.line; {
		case p.src == nil: // A CSV file that goes missing must not change how its peers compare.
			untyped = untyped || line.Kind == string(source.CSV)
		case p.src.Fingerprint != nil && line.IsFull():
			untyped = untyped || line.Untyped && line.Rules.Loose
			store = store || line.Rules.Profile == fingerprint.Seed
		default:
			untyped = untyped || p.src.Untyped
			store = store || p.src.Store != source.NoStore
			legacy = legacy || p.src.Store == source.LegacyStore
		}
	}
	if !s.LooseGiven {
		s.Rules.Loose = untyped
	}
	if store {
		s.Rules.Profile = cmp.Or(s.Rules.Profile, fingerprint.Seed)
	}
	s.Rules.Profile = cmp.Or(s.Rules.Profile, fingerprint.Plain)
	chosen := len(s.Rules.Fields) > 0 || slices.Contains(s.Rules.Ignore, "body")
	if s.BodyOnly = (s.BodyOnly || legacy && s.Rules.Profile == fingerprint.Seed) && !chosen; s.BodyOnly {
		s.Rules.Fields = []string{"body"}
	}
}
