package debuginfo

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"

	"wrun/host/internal/module/wasm"
)

// The layout of the Go runtime's tables, from Go 1.20 on: pcHeader, moduledata, _func and inlinedCall
// in its symtab.go, runtime2.go and symtabinl.go. Package debug/gosym knows neither wasm's program
// counters nor inlining, and SDK functions are often inlined into the user's.
const (
	goMagic = "\xf1\xff\xff\xff\x00\x00\x01\x08" // and the sizes of an instruction and a pointer

	headerNames, headerUnits, headerFiles, headerValues, headerFunctions = 32, 40, 48, 56, 64
	moduleFuncData                                                       = 320

	funcName, funcFiles, funcLines, funcTableCount, funcUnit, funcDataCount, funcTables = 4, 20, 24, 28, 32, 43, 44
	inlineIndexTable, inlineTreeData                                                    = 2, 3
	inlinedSize, inlinedName, inlinedParent                                             = 16, 4, 8

	// A program counter is the function's number, counted from goFirstFunction, over a 16-bit place in it.
	goFirstFunction, goPlaceBits = 0x1000, 16
)

// goLibraries are the first elements of the standard library's import paths, and what the compiler's own functions start with.
var goLibraries = strings.Fields(`archive bufio bytes cmp compress container context crypto database debug embed encoding
	errors expvar flag fmt go hash html image index internal io iter log maps math mime net os path reflect regexp runtime
	slices sort strconv strings sync syscall testing text time type unicode unique vendor weak`)

// isGoLibrary reports whether a function is never the user's. One without a package is the runtime's assembly.
func isGoLibrary(function string) bool {
	end := strings.IndexAny(function, "./:")
	if end < 0 || strings.HasPrefix(function, "wrun/guest-sdk/") {
		return true
	}
	// A host's name starts the path of another's package, as in go.uber.org/zap.
	path, _, _ := strings.Cut(function, "[")
	return slices.Contains(goLibraries, function[:end]) && (function[end] != '.' || !strings.Contains(path, "/"))
}

// goTable reads the tables that Go's runtime keeps in the module's data. It trusts them, so it may panic.
type goTable struct {
	module   *wasm.Module
	memory   []byte // as the module starts
	header   int
	funcData int
}

func (t *goTable) open() bool {
	if t.memory != nil {
		return t.funcData != 0
	}
	t.memory = initialMemory(t.module)
	const maxTries = 16 // the program's own data may hold the magic number too
	for range maxTries {
		i := bytes.Index(t.memory[t.header+1:], []byte(goMagic))
		if i < 0 {
			break
		}
		t.header += 1 + i
		// The runtime's description of the module starts with pointers to the header and the names.
		start := binary.LittleEndian.AppendUint64(nil, uint64(t.header))
		start = binary.LittleEndian.AppendUint64(start, uint64(t.part(headerNames)))
		if at := bytes.Index(t.memory, start); at >= 0 {
			t.funcData = t.u32(at + moduleFuncData)
			return true
		}
	}
	return false
}

func initialMemory(m *wasm.Module) []byte {
	memory := []byte{0}
	for _, d := range m.Data {
		if len(d.Offset) != 1 || d.Offset[0].Op != wasm.I32Const {
			continue
		}
		start := int(uint32(d.Offset[0].Value))
		if end := start + len(d.Bytes); end <= wasm.MaxModuleSize {
			memory = append(memory, make([]byte, max(0, end-len(memory)))...)
			copy(memory[start:], d.Bytes)
		}
	}
	return memory
}

func (t *goTable) u32(at int) int     { return int(binary.LittleEndian.Uint32(t.memory[at:])) }
func (t *goTable) part(field int) int { return t.header + t.u32(t.header+field) }

func (t *goTable) text(part, offset int) string {
	s, _, _ := bytes.Cut(t.memory[t.part(part)+offset:], []byte{0})
	return string(s)
}

// function returns the address of the description of the i'th defined function.
func (t *goTable) function(i int) int {
	table := t.part(headerFunctions)
	return table + t.u32(table+8*i+4)
}

func (t *goTable) name(function int) string {
	return t.text(headerNames, t.u32(t.function(function)+funcName))
}

func (t *goTable) positions(function int, offset uint32) []position {
	if !t.open() {
		return nil
	}
	f := t.function(function)
	place, known := t.place(function, offset)
	var positions []position
	const maxInlining = 100
	for range maxInlining {
		var p position
		inlined := 0
		if known {
			file := t.u32(f+funcUnit) + t.value(f+funcFiles, place)
			p.file = t.text(headerFiles, t.u32(t.part(headerUnits)+4*file))
			p.line = t.value(f+funcLines, place)
			inlined = t.inlinedCall(f, place)
		}
		name := f + funcName
		if inlined != 0 {
			name, place = inlined+inlinedName, t.u32(inlined+inlinedParent)
		}
		p.function = t.text(headerNames, t.u32(name))
		p.library = isGoLibrary(p.function)
		positions = append(positions, p)
		if inlined == 0 {
			break
		}
	}
	return positions
}

// inlinedCall returns the address of the inlined call that holds a place in the function f, or 0.
func (t *goTable) inlinedCall(f, place int) int {
	tables := t.u32(f + funcTableCount)
	if tables <= inlineIndexTable || t.memory[f+funcDataCount] <= inlineTreeData {
		return 0
	}
	i := t.value(f+funcTables+4*inlineIndexTable, place)
	if i < 0 {
		return 0
	}
	return t.funcData + t.u32(f+funcTables+4*(tables+inlineTreeData)) + i*inlinedSize
}

// value looks a place up in the table whose offset is stored at an address, and gives -1 if it is not there.
// A table is pairs of varints: a change to the value, and how many places have the new value.
func (t *goTable) value(at, place int) int {
	if t.u32(at) == 0 {
		return -1
	}
	table := t.memory[t.part(headerValues)+t.u32(at):]
	for value, end := -1, 0; ; {
		change, n := binary.Varint(table)
		length, k := binary.Uvarint(table[n:])
		if change == 0 && (end > 0 || length == 0) {
			return -1
		}
		value = value + int(change)
		end = end + int(length)
		table = table[n+k:]
		if place < end {
			return value
		}
	}
}
