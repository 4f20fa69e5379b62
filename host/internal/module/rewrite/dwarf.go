package rewrite

import (
	"encoding/binary"
	"slices"

	"wrun/host/internal/module/wasm"
)

// offsetDWARF returns debug sections that put all code on one line of one file.
//
// wazero prints a frame's code offset in a stack trace only if the module's DWARF covers it. The
// original's DWARF describes the code before it moved, and Go writes none, so this takes its place.
// Package debuginfo maps the offsets back to the original and reads the real lines there.
func offsetDWARF() []wasm.Custom {
	const (
		tagCompileUnit                      = 0x11
		attrStmtList, attrLowPC, attrHighPC = 0x10, 0x11, 0x12
		formAddr, formSecOffset             = 0x01, 0x17
		version, addressSize, abbreviation  = 4, 4, 1
		extended, setAddress, endSequence   = 0, 2, 1
		copyRow                             = 1
	)
	u32 := func(v int) []byte { return binary.LittleEndian.AppendUint32(nil, uint32(v)) }
	sized := func(parts ...[]byte) []byte {
		b := slices.Concat(parts...)
		return append(u32(len(b)), b...)
	}
	low, high := u32(1), u32(1<<31-1) // wazero takes address 0 to mean removed code

	abbrev := []byte{
		abbreviation, tagCompileUnit, 0, // no children
		attrStmtList, formSecOffset, attrLowPC, formAddr, attrHighPC, formAddr, 0, 0,
		0,
	}
	info := sized([]byte{version, 0}, u32(0), []byte{addressSize, abbreviation}, u32(0), low, high)
	lineHeader := sized(
		[]byte{1, 1, 1, 0, 1},      // instruction length, operations in one, is_stmt, line base, line range
		[]byte{2, 0},               // one standard opcode, without operands
		[]byte{0},                  // no directories
		[]byte{'-', 0, 0, 0, 0, 0}, // one file
	)
	address := []byte{extended, 1 + addressSize, setAddress}
	line := sized([]byte{version, 0}, lineHeader,
		address, low, []byte{copyRow}, address, high, []byte{extended, 1, endSequence})
	return []wasm.Custom{
		{Name: ".debug_abbrev", Data: abbrev}, {Name: ".debug_info", Data: info}, {Name: ".debug_line", Data: line},
	}
}
