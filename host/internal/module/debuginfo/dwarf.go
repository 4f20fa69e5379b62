package debuginfo

import (
	"debug/dwarf"
	"slices"
	"strings"

	"wrun/host/internal/module/wasm"
	"wrun/internal/pattern"
)

// libraryFile matches the paths of the SDK and of the C and C++ libraries.
var libraryFile = pattern.New(strings.Join([]string{
	`/sdk-[0-9a-f]{16}/guest-sdk/`,
	`(?:^|/)sysroot-[0-9a-f]+/include/`,
	// wasm32 modules were built with wasi-libc, whose own code has debug data too.
	`/include/wasm32-|/include/c\+\+/|/wasi-sysroot/|/lib/clang/|libc-(?:top|bottom)-half/|dlmalloc/(?:src|include)/`,
	`compiler-rt/lib/|libcxx(?:abi)?/(?:src|include)/`,
}, "|"))

// dwarfTable reads DWARF, whose addresses are offsets in the code section.
type dwarfTable struct {
	module *wasm.Module
	data   *dwarf.Data

	index   *index // nil until first needed
	types   map[dwarf.Offset]*Type
	pending []func() // see later
}

func (t *dwarfTable) open() error {
	if t.data != nil {
		return nil
	}
	var err error
	t.data, err = t.module.DWARF()
	return err
}

func (t *dwarfTable) positions(function int, offset uint32) []position {
	if t.open() != nil {
		return nil
	}
	unit, scopes := t.scopes(function, uint64(offset))
	if unit == nil {
		return nil
	}
	lines := t.lineReader(unit)
	if lines == nil {
		return nil
	}
	at := findLine(lines, uint64(offset))
	if len(scopes) == 0 {
		return []position{at}
	}
	var positions []position
	for _, scope := range slices.Backward(scopes) {
		at.function = t.name(scope.Entry)
		positions = append(positions, at)
		file, _ := scope.Val(dwarf.AttrCallFile).(int64)
		line, _ := scope.Val(dwarf.AttrCallLine).(int64)
		at = position{}
		if files := lines.Files(); file >= 0 && file < int64(len(files)) {
			at = filePosition(files[file], int(line))
		}
	}
	return positions
}

// lineReader returns nil for a unit without a sound line table.
func (t *dwarfTable) lineReader(unit *dwarf.Entry) *dwarf.LineReader {
	if start, ok := unit.Val(dwarf.AttrStmtList).(int64); !ok || !countsFit(t.module.Custom(".debug_line")[start:]) {
		return nil
	}
	lines, _ := t.data.LineReader(unit)
	return lines
}

func (t *dwarfTable) covers(e *dwarf.Entry, address uint64) bool {
	ranges, _ := t.data.Ranges(e)
	return slices.ContainsFunc(ranges, func(r [2]uint64) bool { return !wasm.IsRemoved(r[0]) && r[0] <= address && address < r[1] })
}

func (t *dwarfTable) entryAt(offset dwarf.Offset) *dwarf.Entry {
	r := t.data.Reader()
	r.Seek(offset)
	e, _ := r.Next()
	return e
}

// attribute follows an inlined call or a definition to the declaration that has an attribute.
func (t *dwarfTable) attribute(e *dwarf.Entry, attribute dwarf.Attr) any {
	const maxLinks = 4
	for links := 0; e != nil && links < maxLinks; links++ {
		if value := e.Val(attribute); value != nil {
			return value
		}
		link, ok := e.Val(dwarf.AttrAbstractOrigin).(dwarf.Offset)
		if !ok {
			link, ok = e.Val(dwarf.AttrSpecification).(dwarf.Offset)
		}
		if !ok {
			break
		}
		e = t.entryAt(link)
	}
	return nil
}

func (t *dwarfTable) name(e *dwarf.Entry) string {
	name, _ := t.attribute(e, dwarf.AttrName).(string)
	return name
}

// findLine gives the row that holds an address. Code that the optimiser made from several lines,
// or from none, has line 0; it gets the next line of its function, or failing that the one before.
// LineReader.SeekPC will not do, as it expects sequences in the order of their addresses.
func findLine(lines *dwarf.LineReader, address uint64) position {
	var row, last dwarf.LineEntry
	var before position
	found := false
	inSequence := false
	skipped := false
	for lines.Next(&row) == nil {
		if !inSequence {
			before, skipped = position{}, wasm.IsRemoved(row.Address)
		} else if !skipped && last.Address <= address && address < row.Address {
			found = true
			if last.Line != 0 {
				return before
			}
		}
		if found && row.EndSequence {
			return before
		}
		if row.Line != 0 {
			before = filePosition(row.File, row.Line)
			if found {
				return before
			}
		}
		last = row
		inSequence = !row.EndSequence
	}
	return position{}
}

func filePosition(file *dwarf.LineFile, line int) position {
	if file == nil {
		return position{}
	}
	return position{file: file.Name, line: line, library: libraryFile.MatchString(file.Name)}
}
