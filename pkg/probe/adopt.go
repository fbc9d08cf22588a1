package probe

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"seedpipe/pkg/fingerprint"
	"seedpipe/pkg/text"
)

// adopt takes over what a command's own fprint found.
func (p *probe) adopt(ctx context.Context) error {
	lines, err := fingerprint.Read(ctx, bytes.NewReader(p.src.Fingerprint), "the output of "+p.Name)
	if err != nil {
		return err
	}
	far, line := lines[0], p.line
	switch {
	case len(lines) > 1:
		return fmt.Errorf("the command printed %d fingerprints, and a source is one", len(lines))
	case !far.Reachable:
		return errors.New(*far.Error)
	case far.Shard.Count > 1 && far.Shard != line.Shard:
		return fmt.Errorf("the command printed shard %s alone", far.Shard)
	}
	far.InputSchema, far.OutputSchema = cmp.Or(line.InputSchema, far.InputSchema), cmp.Or(line.OutputSchema, far.OutputSchema)
	line.Reachable, line.Fingerprint, line.About = true, far.Fingerprint, far.About
	line.CheckedAt, line.Rules, line.Warnings = far.CheckedAt, far.Rules, far.Warnings
	return nil
}

// vetAdopted holds a command's fingerprint against its object. coherent compares
// rules only between sources, and all of them might be commands.
func (p *probe) vetAdopted(s *set) {
	far := p.line.Rules
	for _, field := range s.Rules.Fields {
		if s.Rules.Compares(field) && !far.Compares(field) && !slices.Contains(far.Key, field) {
			p.line.Fail(fmt.Sprintf("the command's fingerprint leaves out %s, which is to be compared; give its fprint the same --fields and --ignore", text.Quote(field)))
			return
		}
	}
	if len(p.Rename) > 0 && !maps.Equal(p.Rename, far.Rename) {
		p.warn(Note + p.line.Name + ": no field is renamed in a command's fingerprint; give its fprint --rename")
	}
}
