package seed

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"

	"seedpipe/pkg/record"
)

// A Validator checks records on their way into a store. Unlike a Mapper it
// invents no content and parses no text. Each goroutine needs its own.
type Validator struct {
	shaper
}

// NewValidator returns a Validator. exact is as in record.Naming.
func NewValidator(exact bool) *Validator {
	return &Validator{shaper{resolver: record.NewResolver(record.Naming{Exact: exact})}}
}

// Validate returns rec's fields in their stored form, lent as by Mapper.Map:
// body_sha256 is checked and dropped. An error names the place and the id.
func (v *Validator) Validate(rec *record.Record) (Fields, error) {
	columns, err := v.resolver.Columns(rec)
	if err != nil {
		return nil, err
	}
	v.sort(rec, columns)
	if err := v.check(); err != nil {
		return nil, v.refuse(err)
	}
	return v.out.Fields, nil
}

func (v *Validator) check() error {
	f := Fields(v.out.Fields)
	if err := v.text(&f[ID]); err != nil {
		return err
	}
	for _, at := range [...]int{ID, Body, Title, Tier} {
		if f[at].Kind == record.Null {
			return fmt.Errorf("%s is missing; a record needs id, title, body and tier, which seeddump makes of other data", f[at].Name)
		}
	}
	if len(f[ID].Value) == 0 {
		return errors.New("the id is empty")
	}
	if err := v.normalise(); err != nil {
		return err
	}
	if isBlank(f[Title].Value) {
		return errors.New("the title is blank")
	}
	if err := checkTier(f[Tier].Value); err != nil {
		return err
	}
	if f[BodySHA256].Kind != record.Null {
		sum := sha256.Sum256(f[Body].Value)
		if !bytes.EqualFold(f[BodySHA256].Value, hex.AppendEncode(nil, sum[:])) {
			return fmt.Errorf("body_sha256 does not match the body, whose digest is %x; one of them was changed or damaged on the way", sum)
		}
		f[BodySHA256] = blank[BodySHA256]
	}
	return nil
}
