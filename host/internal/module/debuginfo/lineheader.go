package debuginfo

import (
	"encoding/binary"

	"wrun/host/internal/module/wasm"
)

// entryFormSizes holds the forms that compilers use for directories and files, with their fixed sizes.
var entryFormSizes = map[uint32]int{formString: 0, formNumber: 0, formLineString: 4, formChecksum: 16}

const formString, formNumber, formChecksum, formLineString = 0x08, 0x0f, 0x1e, 0x1f

// countsFit reports whether a line table really has the directories and files that it says.
// For DWARF 5, debug/dwarf allocates by those counts, and running out of memory is not a panic.
func countsFit(table []byte) bool {
	const versionAt, opcodeCountAt, wide = 4, 17, 0xffffffff
	if len(table) <= opcodeCountAt || binary.LittleEndian.Uint32(table) == wide {
		return false
	}
	if binary.LittleEndian.Uint16(table[versionAt:]) < 5 {
		return true
	}
	lists := opcodeCountAt + int(table[opcodeCountAt])
	if lists == opcodeCountAt || lists > len(table) {
		return false
	}
	r := wasm.NewReader(table[lists:])
	directories := skipEntries(r)
	return directories && skipEntries(r)
}

// skipEntries reads a list of fields, a count, and that many entries.
func skipEntries(r *wasm.Reader) bool {
	forms := make([]uint32, r.Byte())
	for i := range forms {
		r.U32() // what the field means
		forms[i] = r.U32()
		if _, ok := entryFormSizes[forms[i]]; !ok {
			return false
		}
	}
	count := r.U32()
	for ; count > 0 && len(forms) > 0 && r.More(); count-- {
		for _, form := range forms {
			skipField(r, form)
		}
	}
	return count == 0 && r.Err() == nil
}

func skipField(r *wasm.Reader, form uint32) {
	switch form {
	case formString:
		for r.Byte() != 0 {
		}
	case formNumber:
		r.U32()
	default:
		for range entryFormSizes[form] {
			r.Byte()
		}
	}
}
