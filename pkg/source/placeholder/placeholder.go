// Package placeholder is the source that stands for a copy we know of and cannot see.
package placeholder

import (
	"cmp"
	"context"
	"errors"

	"seedpipe/pkg/source"
)

// Open always fails, with spec.Reason.
func Open(_ context.Context, spec source.Spec) (*source.Source, error) {
	return nil, errors.New(cmp.Or(spec.Reason, "a placeholder for a copy that cannot be probed"))
}
