package debuginfo

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"wrun/abi"
)

const (
	// UnsetHome is what the toolchain stores in the home of a variable that has no value yet.
	UnsetHome = 0x7ff4_5e7b_ad5e_7bad

	// A value is shown in brief.
	maxDepth, maxElements, maxFields, maxText = 8, 4, 6, 32
	shownDepth                                = 2
	more                                      = "..."
)

// Show gives a value as people write it.
func (m Memory) Show(addr int, t *Type) string {
	if t.Kind < Array && m.unsigned(addr, 8) == UnsetHome {
		return "unset"
	}
	return m.show(addr, t, 0)
}

func (m Memory) show(addr int, t *Type, depth int) string {
	addr, t = Resolve(m, addr, t, 0)
	switch {
	case m.read(addr, max(t.Size, 1)) == nil:
		return "?"
	case t.Size > 0 && m.IsUnset != nil && m.IsUnset(addr, min(t.Size, 1<<12)):
		return "unset"
	case t.Kind == Pointer:
		return m.showPointer(m.Pointer(addr), t, depth)
	case t.Kind == Opaque || t.Kind >= Array && depth >= shownDepth:
		return "{" + more + "}"
	case t.Kind == Array:
		return m.showArray(addr, t.Element, t.Size, depth)
	case t.Kind == Struct:
		return m.showStruct(addr, t, depth)
	}
	return m.showScalar(addr, t)
}

func (m Memory) showScalar(addr int, t *Type) string {
	bits := m.unsigned(addr, t.Size)
	spare := 64 - 8*min(t.Size, 8)
	switch {
	case t.Kind == Complex:
		part := &Type{Kind: Real, Size: t.Size / 2}
		return "(" + m.showScalar(addr, part) + ", " + m.showScalar(addr+part.Size, part) + ")"
	case t.Kind == Real && t.Size == 4:
		return strconv.FormatFloat(float64(math.Float32frombits(uint32(bits))), 'g', 6, 32)
	case t.Kind == Real && t.Size == 8:
		return strconv.FormatFloat(math.Float64frombits(bits), 'g', 6, 64)
	case t.Kind == Real || t.Size > 8:
		return "?"
	case t.Kind == Boolean:
		return strconv.FormatBool(bits != 0)
	case t.Kind == Handle:
		return cmp.Or(abi.ConstantName(strings.TrimPrefix(t.Name, "MPI_"), int(bits)), "an "+printable(t.Name))
	case t.Kind == Character && bits >= ' ' && bits <= '~':
		return strconv.QuoteRune(rune(bits))
	case t.Kind == Unsigned || t.Kind == Character:
		return strconv.FormatUint(bits, 10)
	}
	return strconv.FormatInt(int64(bits)<<spare>>spare, 10)
}

func (m Memory) showPointer(to int, t *Type, depth int) string {
	switch target := t.Element; {
	case to == 0:
		return "NULL"
	case to < abi.NullGuard || m.read(to, 1) == nil || depth >= shownDepth:
	case t.isReference:
		return m.show(to, target, depth+1)
	case target.Kind == Character && target.Name == "char":
		return m.showText(to, maxText+1)
	case target.Kind == Struct && depth == 0:
		return "&" + m.show(to, target, depth+1)
	}
	return fmt.Sprintf("%#x", uint64(to))
}

// showText shows up to size bytes that end at a null character.
func (m Memory) showText(addr, size int) string {
	text, _, _ := bytes.Cut(m.read(addr, min(size, maxText+1, len(m.Bytes)-addr)), []byte{0})
	if len(text) > maxText {
		return strconv.Quote(string(text[:maxText])) + more
	}
	return strconv.Quote(string(text))
}

func (m Memory) showArray(addr int, element *Type, size, depth int) string {
	if element.Kind == Character && (element.Name == "char" || element.Name == "character") {
		return m.showText(addr, size)
	}
	count := size / max(element.Size, 1)
	var shown []string
	for i := range min(count, maxElements) {
		shown = append(shown, m.show(addr+i*element.Size, element, depth+1))
	}
	if count > maxElements {
		shown = append(shown, fmt.Sprintf("%s %d in all", more, count))
	}
	return "{" + strings.Join(shown, ", ") + "}"
}

func (m Memory) showStruct(addr int, t *Type, depth int) string {
	switch fields := t.Fields; {
	case strings.HasPrefix(t.Name, "vector<") && len(fields) > 1 && fields[0].Name == "__begin_" && fields[0].Type.Element != nil:
		begin := m.Pointer(addr)
		return m.showArray(begin, fields[0].Type.Element, m.Pointer(addr+pointerSize)-begin, depth)
	case strings.HasPrefix(t.Name, "basic_string<char,"):
		// libc++ keeps a short string in the object, and says so in the lowest bit.
		if first := int(m.unsigned(addr, 1)); first%2 == 0 {
			return m.showText(addr+1, first/2)
		}
		return m.showText(m.Pointer(addr+2*pointerSize), m.Pointer(addr+pointerSize))
	}
	var shown []string
	for _, f := range t.Fields {
		if len(shown) == maxFields {
			shown = append(shown, more)
			break
		}
		if f.Name != "" && !strings.HasPrefix(f.Name, "_") { // the library's own start so
			shown = append(shown, printable(f.Name)+" = "+m.show(addr+f.Offset, f.Type, depth+1))
		}
	}
	return "{" + cmp.Or(strings.Join(shown, ", "), more) + "}"
}
