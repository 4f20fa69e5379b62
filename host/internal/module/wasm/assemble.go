package wasm

import "encoding/binary"

// Assembler encodes instructions, always in their shortest form, so that wazero cannot read
// an unusual encoding differently from this package.
type Assembler struct {
	Bytes  []byte
	depths []uint32 // by label: how many blocks enclose it
	depth  uint32
}

// NewAssembler returns an assembler for the instructions of body.
func NewAssembler(body *Body) *Assembler {
	return &Assembler{depths: make([]uint32, body.Labels)}
}

// Add appends the next instruction to a.Bytes.
func (a *Assembler) Add(in *Instr) {
	b := a.Bytes
	if in.Op > 0xff {
		b = appendU32(append(b, byte(in.Op>>8)), uint32(byte(in.Op)))
	} else {
		b = append(b, byte(in.Op))
	}
	a.Bytes = a.appendImmediates(b, in)
	switch in.Op {
	case Block, Loop, If, TryTable:
		a.depth++
		a.depths[in.Label] = a.depth
	case End:
		a.depth--
	}
}

func (a *Assembler) appendImmediates(b []byte, in *Instr) []byte {
	switch layouts[in.Op] {
	case unknown, plain:
	case blockType, signed32, signed64:
		b = appendSigned(b, in.Value)
	case tryTable:
		b = appendVector(appendSigned(b, in.Value), in.Targets, a.appendCatch)
	case label:
		b = a.appendLabel(b, in.Label)
	case labelTable:
		b = appendU32(b, uint32(len(in.Targets)-1))
		for _, t := range in.Targets {
			b = a.appendLabel(b, t.Label)
		}
	case function, local, global, tag, oneIndex:
		b = appendU32(b, in.Index)
	case indirect, twoIndices, indexAndZeroByte:
		b = appendU32(appendU32(b, in.Index), uint32(in.Value))
	case zeroByte:
		b = append(b, 0)
	case twoZeroBytes:
		b = append(b, 0, 0)
	case oneType:
		b = append(b, byte(in.Value))
	case typeList:
		b = append(b, 1, byte(in.Value))
	case memoryAccess:
		b = appendU32(append(b, in.Align), in.Index)
	case memoryLane:
		b = append(appendU32(append(b, in.Align), in.Index), in.Lane)
	case lane:
		b = append(b, in.Lane)
	case fixed4:
		b = binary.LittleEndian.AppendUint32(b, uint32(in.Value))
	case fixed8:
		b = binary.LittleEndian.AppendUint64(b, uint64(in.Value))
	case fixed16:
		b = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(b, uint64(in.Value)), uint64(in.High))
	}
	return b
}

func (a *Assembler) appendLabel(b []byte, l Label) []byte { return appendU32(b, a.depth-a.depths[l]) }

func (a *Assembler) appendCatch(b []byte, t Target) []byte {
	b = append(b, t.catch)
	if t.catch < catchAll {
		b = appendU32(b, t.tag)
	}
	return a.appendLabel(b, t.Label)
}

func appendU32(b []byte, v uint32) []byte { return binary.AppendUvarint(b, uint64(v)) }

func appendSigned(b []byte, v int64) []byte {
	for ; v < -0x40 || v >= 0x40; v >>= 7 {
		b = append(b, byte(v)|0x80)
	}
	return append(b, byte(v)&0x7f)
}

func appendVector[T any](b []byte, items []T, appendItem func([]byte, T) []byte) []byte {
	b = appendU32(b, uint32(len(items)))
	for _, item := range items {
		b = appendItem(b, item)
	}
	return b
}

func appendBytes[T string | []byte](b []byte, s T) []byte {
	return append(appendU32(b, uint32(len(s))), s...)
}
