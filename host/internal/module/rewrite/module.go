package rewrite

import (
	"encoding/binary"
	"encoding/json"
	"errors"

	"wrun/host/internal/module/wasm"
)

// Module is a rewritten module.
type Module struct {
	Binary     []byte
	Wide       bool // the original has 64-bit addresses
	HasThreads bool
	Segments   []Segment // if it has: the data that the host is to put in the memory
	Build      Build     // as in Options
	Walks      []Walk    // of a checked module
	origins    []byte    // each origin, in order, as two varints that say how it differs from the one before
}

// Build says how far a module was built for the checker.
type Build int

// Each includes those before.
const (
	PlainBuild     Build = iota
	CheckedBuild         // some of its files tell the checker where their variables lie
	SanitizedBuild       // it wants to be checked in every run
)

// origin pairs offsets in the two code sections. The distance between them holds until the next origin.
type origin struct{ rewritten, original uint32 }

// packOrigins joins the functions' origins, whose rewritten offsets count from each function's start.
func packOrigins(functions []wasm.Function, origins [][]origin) []byte {
	var packed []byte
	var last origin
	for i, f := range functions {
		for _, o := range origins[i] {
			o.rewritten += f.At
			packed = binary.AppendUvarint(packed, uint64(o.rewritten-last.rewritten))
			packed = binary.AppendVarint(packed, int64(o.original)-int64(last.original))
			last = o
		}
	}
	return packed
}

// OriginalOffset maps the offset of a call or a trapping instruction in the rewritten code section
// to its offset in the original one. An added call maps to the instruction that it was added for,
// and an added function to 0.
func (m *Module) OriginalOffset(rewritten uint32) uint32 {
	var last origin
	for rest := m.origins; ; {
		ahead, n := binary.Uvarint(rest)
		if n <= 0 || last.rewritten+uint32(ahead) > rewritten {
			break
		}
		moved, k := binary.Varint(rest[n:])
		if k <= 0 {
			break
		}
		last = origin{last.rewritten + uint32(ahead), last.original + uint32(moved)}
		rest = rest[n+k:]
	}
	if last.original == 0 {
		return 0
	}
	return last.original + (rewritten - last.rewritten)
}

// summary is the part of a Module that is encoded as JSON.
type summary struct {
	Wide, HasThreads *bool
	Segments         *[]Segment
	Build            *Build
	Walks            *[]Walk
}

// MarshalBinary encodes the module for a cache.
func (m *Module) MarshalBinary() ([]byte, error) {
	known, err := json.Marshal(summary{&m.Wide, &m.HasThreads, &m.Segments, &m.Build, &m.Walks})
	var data []byte
	for _, part := range [][]byte{m.Binary, known} {
		data = append(binary.AppendUvarint(data, uint64(len(part))), part...)
	}
	return append(data, m.origins...), err
}

// UnmarshalBinary decodes what MarshalBinary wrote. It has no checksum: a cache must bring its own.
func (m *Module) UnmarshalBinary(data []byte) error {
	data = append([]byte(nil), data...)
	var parts [2][]byte
	for i := range parts {
		size, n := binary.Uvarint(data)
		if n <= 0 || size > uint64(len(data)-n) {
			return errors.New("the rewritten module is cut short")
		}
		parts[i] = data[n:][:size:size]
		data = data[n:][size:]
	}
	m.Binary = parts[0]
	m.origins = data
	return json.Unmarshal(parts[1], &summary{&m.Wide, &m.HasThreads, &m.Segments, &m.Build, &m.Walks})
}
