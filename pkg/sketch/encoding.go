package sketch

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
)

var errDamaged = errors.New("not a whole sketch")

// MarshalText writes base64. Each cell is a byte that counts its words up to the
// last that is not zero, and then those words.
func (s *Sketch) MarshalText() ([]byte, error) {
	var packed []byte
	for at := range s.cells {
		used := s.cells[at][:]
		for len(used) > 0 && used[len(used)-1] == 0 {
			used = used[:len(used)-1]
		}
		packed = append(packed, byte(len(used)))
		for _, word := range used {
			packed = binary.LittleEndian.AppendUint64(packed, word)
		}
	}
	return base64.StdEncoding.AppendEncode(nil, packed), nil
}

// UnmarshalText reads what MarshalText wrote.
func (s *Sketch) UnmarshalText(text []byte) error {
	packed, err := base64.StdEncoding.AppendDecode(nil, text)
	if err != nil {
		return errDamaged
	}
	*s = Sketch{}
	for at := range s.cells {
		if len(packed) == 0 || packed[0] > words || len(packed) <= 8*int(packed[0]) {
			return errDamaged
		}
		used := int(packed[0])
		for i := range used {
			s.cells[at][i] = binary.LittleEndian.Uint64(packed[1+8*i:])
		}
		packed = packed[1+8*used:]
	}
	if len(packed) > 0 {
		return errDamaged
	}
	return nil
}
