package debuginfo

import (
	"cmp"
	"debug/dwarf"
	"fmt"
	"strings"
)

// Kind is the kind of a type.
type Kind uint8

// The kinds. Nothing is known of what an Opaque value holds: that is void, a union or a bit field.
const (
	Opaque Kind = iota
	Signed
	Unsigned
	Enum
	Character
	Boolean
	Real
	Complex
	Handle // of MPI's
	Pointer
	Array
	Struct
)

// Type is a type of the source, without its typedefs and qualifiers. It comes from the guest, so it may hold itself.
type Type struct {
	Kind    Kind
	Name    string
	Size    int   // in bytes; 0 if unknown
	Element *Type // of a pointer or an array. An array of several dimensions counts as one row.
	Fields  []Field

	isReference bool
	extents     []extent   // of an array
	data        expression // of a Fortran array that has a descriptor: finds its elements
}

// Field is a member or a base class of a struct.
type Field struct {
	Name   string
	Offset int
	Type   *Type
}

// extent is the length of one dimension: a number, or where to find it.
type extent struct {
	count    int // -1 if it is no constant
	computed expression
	variable *variable
}

var void = &Type{Name: "void"}

// maxTypeSize is more than any memory holds.
const maxTypeSize = 1 << 40

func (t *Type) String() string {
	inner, suffix := t, ""
	for depth := 0; inner.Name == "" && inner.Element != nil && depth < maxDepth; depth++ {
		if inner.Kind == Pointer {
			suffix = " *" + suffix
		} else if inner.Size > 0 && inner.Element.Size > 0 {
			suffix = fmt.Sprintf("[%d]", inner.Size/inner.Element.Size) + suffix
		} else {
			suffix = "[]" + suffix
		}
		inner = inner.Element
	}
	return printable(cmp.Or(inner.Name, "struct")) + strings.ReplaceAll(suffix, "* *", "**")
}

var encodings = map[int64]Kind{2: Boolean, 3: Complex, 4: Real, 5: Signed, 6: Character, 7: Unsigned, 8: Character, 0x10: Character}

func number(value any) int {
	n, _ := value.(int64)
	return int(min(max(n, 0), maxTypeSize))
}

// typeOf returns the type of an entry.
func (t *dwarfTable) typeOf(e *dwarf.Entry) *Type {
	offset, ok := t.attribute(e, dwarf.AttrType).(dwarf.Offset)
	if !ok {
		return void
	}
	if t.types == nil {
		t.types = map[dwarf.Offset]*Type{}
	}
	if t.types[offset] == nil {
		t.types[offset] = void // in case it is a typedef of itself
		t.readType(t.entryAt(offset))
	}
	return t.types[offset]
}

func (t *dwarfTable) readType(e *dwarf.Entry) {
	read := &Type{Name: t.name(e), Size: number(e.Val(dwarf.AttrByteSize))}
	switch e.Tag {
	case dwarf.TagTypedef, dwarf.TagConstType, dwarf.TagVolatileType, dwarf.TagRestrictType, dwarf.TagAtomicType:
		t.types[e.Offset] = t.renamed(e, read.Name)
		return
	}
	t.types[e.Offset] = read
	switch e.Tag {
	case dwarf.TagBaseType:
		read.Kind = encodings[int64(number(e.Val(dwarf.AttrEncoding)))]
	case dwarf.TagEnumerationType:
		read.Kind = Enum
	case dwarf.TagStringType:
		read.Kind = Array
		read.Name = "character"
		read.Element = &Type{Kind: Character, Name: "character", Size: 1}
		read.extents = []extent{t.extentOf(cmp.Or(e.Val(dwarf.AttrStringLength), e.Val(dwarf.AttrByteSize)))}
	case dwarf.TagPointerType, dwarf.TagReferenceType, dwarf.TagRvalueReferenceType:
		read.Kind = Pointer
		read.Size = pointerSize
		read.isReference = e.Tag != dwarf.TagPointerType
		read.Element = void
		t.later(func() { read.Element = t.typeOf(e) })
	case dwarf.TagArrayType:
		t.readArray(e, read)
	case dwarf.TagStructType, dwarf.TagClassType:
		t.readStruct(e, read)
	}
}

// renamed returns the type that a typedef or a qualifier stands for.
func (t *dwarfTable) renamed(e *dwarf.Entry, name string) *Type {
	target := t.typeOf(e)
	if target.Kind == Pointer && strings.HasPrefix(name, "MPI_") {
		return &Type{Kind: Handle, Name: name, Size: target.Size}
	}
	if target.Kind == Struct && target.Name == "" {
		target.Name = name
	}
	return target
}

// later puts off reading what a pointer points to, so that a struct is whole before anything that leads back to it.
func (t *dwarfTable) later(read func()) { t.pending = append(t.pending, read) }

// wholeTypeOf is typeOf with all that the type leads to.
func (t *dwarfTable) wholeTypeOf(e *dwarf.Entry) *Type {
	found := t.typeOf(e)
	for len(t.pending) > 0 {
		read := t.pending[0]
		t.pending = t.pending[1:]
		read()
	}
	return found
}

// children visits the entries just below one.
func (t *dwarfTable) children(e *dwarf.Entry, visit func(*dwarf.Entry)) {
	t.walkAt(e.Offset, func(child *dwarf.Entry, outer []*dwarf.Entry) bool {
		if len(outer) == 1 {
			visit(child)
		}
		return len(outer) == 0
	})
}

func (t *dwarfTable) readArray(e *dwarf.Entry, array *Type) {
	array.Kind = Array
	array.Element = void // in case it is an array of itself
	array.Element = t.typeOf(e)
	array.data, _ = e.Val(dwarf.AttrDataLocation).([]byte)
	size := array.Element.Size
	t.children(e, func(dimension *dwarf.Entry) {
		x := t.extentOf(dimension.Val(dwarf.AttrCount))
		array.extents = append(array.extents, x)
		size = times(size, x.count)
	})
	if array.data == nil {
		array.Size = size
	}
}

// times multiplies sizes. The result is 0, for unknown, if it makes no sense.
func times(a, b int) int {
	if a <= 0 || b <= 0 || a > maxTypeSize/b {
		return 0
	}
	return a * b
}

func (t *dwarfTable) extentOf(count any) extent {
	switch count := count.(type) {
	case int64:
		return extent{count: number(count)}
	case []byte:
		return extent{count: -1, computed: count}
	case dwarf.Offset:
		return extent{count: -1, variable: t.readVariable(t.entryAt(count))}
	}
	return extent{count: -1}
}

func (t *dwarfTable) readStruct(e *dwarf.Entry, s *Type) {
	if e.Val(dwarf.AttrDeclaration) != nil {
		return
	}
	s.Kind = Struct
	t.children(e, func(member *dwarf.Entry) {
		offset, hasPlace := member.Val(dwarf.AttrDataMemberLoc).(int64)
		switch {
		case member.Tag != dwarf.TagMember && member.Tag != dwarf.TagInheritance:
		case member.Val(dwarf.AttrBitSize) != nil:
			s.Kind = Opaque
		case hasPlace:
			s.Fields = append(s.Fields, Field{t.name(member), number(offset), t.typeOf(member)})
		}
	})
}
