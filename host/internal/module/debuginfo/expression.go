package debuginfo

import (
	"encoding/binary"
	"slices"
)

// expression is a DWARF expression, of the few kinds that compilers use for variables that are in memory.
type expression []byte

const (
	opAddress       = 0x03
	opDeref         = 0x06
	opPlusConstant  = 0x23
	opFrameBase     = 0x91
	opObjectAddress = 0x97
	opWasmLocation  = 0xed

	pointerSize = 8
)

// Memory is a rank's memory, as far as showing its variables needs it.
type Memory struct {
	Bytes []byte
	// IsUnset reports whether nothing has been stored in some bytes. It is nil if the rank is not checked.
	IsUnset func(addr, size int) bool
}

// read returns nil for bytes outside the memory.
func (m Memory) read(addr, size int) []byte {
	if addr <= 0 || size <= 0 || addr > len(m.Bytes) || size > len(m.Bytes)-addr {
		return nil
	}
	return m.Bytes[addr:][:size]
}

// unsigned reads an integer of up to 8 bytes, or gives 0.
func (m Memory) unsigned(addr, size int) uint64 {
	var word [8]byte
	copy(word[:], m.read(addr, size))
	return binary.LittleEndian.Uint64(word[:])
}

// Pointer reads a pointer, or gives 0.
func (m Memory) Pointer(addr int) int { return int(m.unsigned(addr, pointerSize)) }

// evaluate gives 0 if the expression is of another kind, or needs a frame that is not known.
func (e expression) evaluate(m Memory, frameBase, object int) (value int) {
	for len(e) > 0 {
		op, operandSize := e[0], 0
		switch e = e[1:]; {
		case op == opAddress && len(e) >= pointerSize:
			value = int(binary.LittleEndian.Uint64(e))
			operandSize = pointerSize
		case op == opFrameBase && frameBase != 0:
			value, operandSize = signedNumber(e)
			value += frameBase
		case op == opObjectAddress:
			value = object
		case op == opDeref:
			value = m.Pointer(value)
		case op == opPlusConstant:
			var offset uint64
			offset, operandSize = binary.Uvarint(e)
			value += int(offset)
		default:
			return 0
		}
		e = e[max(operandSize, 0):]
	}
	return value
}

// signedNumber reads a signed LEB128, and gives its length too.
func signedNumber(bytes []byte) (value, length int) {
	bits, length := binary.Uvarint(bytes)
	spare := max(64-7*length, 0)
	return int(bits) << spare >> spare, length
}

// isIndirect reports whether the expression ends by following a pointer.
func (e expression) isIndirect() bool {
	return len(e) > 2 && e[0] == opFrameBase && slices.Equal(e[len(e)-1:], expression{opDeref}) && e[len(e)-2] < 0x80
}
