package datatype

import (
	"slices"

	"wrun/abi"
)

// Class is the kind of value that a predefined type holds.
type Class uint8

// The classes. Derived types, MPI_PACKED, wide characters and the markers are Opaque.
const (
	Opaque Class = iota
	Signed
	Unsigned
	Real // IEEE 754, of 2, 4, 8 or 16 bytes
	Complex
	Logical
	Pair // a value and an index, for MPI_MINLOC and MPI_MAXLOC
)

type basic struct {
	handle int32
	name   string
	class  Class
	size   int
}

var basics = []basic{
	{abi.TypeAint, "MPI_AINT", Signed, 8},
	{abi.TypeCount, "MPI_COUNT", Signed, 8},
	{abi.TypeOffset, "MPI_OFFSET", Signed, 8},
	{abi.TypePacked, "MPI_PACKED", Opaque, 1},
	{abi.TypeShort, "MPI_SHORT", Signed, 2},
	{abi.TypeInt, "MPI_INT", Signed, 4},
	{abi.TypeLong, "MPI_LONG", Signed, 8},
	{abi.TypeLongLong, "MPI_LONG_LONG_INT", Signed, 8},
	{abi.TypeUnsignedShort, "MPI_UNSIGNED_SHORT", Unsigned, 2},
	{abi.TypeUnsigned, "MPI_UNSIGNED", Unsigned, 4},
	{abi.TypeUnsignedLong, "MPI_UNSIGNED_LONG", Unsigned, 8},
	{abi.TypeUnsignedLongLong, "MPI_UNSIGNED_LONG_LONG", Unsigned, 8},
	{abi.TypeFloat, "MPI_FLOAT", Real, 4},
	{abi.TypeCFloatComplex, "MPI_C_COMPLEX", Complex, 8},
	{abi.TypeCxxFloatComplex, "MPI_CXX_FLOAT_COMPLEX", Complex, 8},
	{abi.TypeDouble, "MPI_DOUBLE", Real, 8},
	{abi.TypeCDoubleComplex, "MPI_C_DOUBLE_COMPLEX", Complex, 16},
	{abi.TypeCxxDoubleComplex, "MPI_CXX_DOUBLE_COMPLEX", Complex, 16},
	{abi.TypeLogical, "MPI_LOGICAL", Logical, 4},
	{abi.TypeInteger, "MPI_INTEGER", Signed, 4},
	{abi.TypeReal, "MPI_REAL", Real, 4},
	{abi.TypeComplex, "MPI_COMPLEX", Complex, 8},
	{abi.TypeDoublePrecision, "MPI_DOUBLE_PRECISION", Real, 8},
	{abi.TypeDoubleComplex, "MPI_DOUBLE_COMPLEX", Complex, 16},
	{abi.TypeCharacter, "MPI_CHARACTER", Signed, 1},
	{abi.TypeLongDouble, "MPI_LONG_DOUBLE", Real, 16},
	{abi.TypeCLongDoubleComplex, "MPI_C_LONG_DOUBLE_COMPLEX", Complex, 32},
	{abi.TypeCxxLongDoubleComplex, "MPI_CXX_LONG_DOUBLE_COMPLEX", Complex, 32},
	{abi.TypeCBool, "MPI_C_BOOL", Logical, 1},
	{abi.TypeCxxBool, "MPI_CXX_BOOL", Logical, 1},
	{abi.TypeWchar, "MPI_WCHAR", Opaque, 4},
	{abi.TypeInt8T, "MPI_INT8_T", Signed, 1},
	{abi.TypeUint8T, "MPI_UINT8_T", Unsigned, 1},
	{abi.TypeChar, "MPI_CHAR", Signed, 1},
	{abi.TypeSignedChar, "MPI_SIGNED_CHAR", Signed, 1},
	{abi.TypeUnsignedChar, "MPI_UNSIGNED_CHAR", Unsigned, 1},
	{abi.TypeByte, "MPI_BYTE", Unsigned, 1},
	{abi.TypeInt16T, "MPI_INT16_T", Signed, 2},
	{abi.TypeUint16T, "MPI_UINT16_T", Unsigned, 2},
	{abi.TypeInt32T, "MPI_INT32_T", Signed, 4},
	{abi.TypeUint32T, "MPI_UINT32_T", Unsigned, 4},
	{abi.TypeInt64T, "MPI_INT64_T", Signed, 8},
	{abi.TypeUint64T, "MPI_UINT64_T", Unsigned, 8},
}

var sizedFortran = []basic{
	{abi.TypeLogical1, "MPI_LOGICAL1", Logical, 1},
	{abi.TypeLogical2, "MPI_LOGICAL2", Logical, 2},
	{abi.TypeLogical4, "MPI_LOGICAL4", Logical, 4},
	{abi.TypeLogical8, "MPI_LOGICAL8", Logical, 8},
	{abi.TypeLogical16, "MPI_LOGICAL16", Logical, 16},
	{abi.TypeInteger1, "MPI_INTEGER1", Signed, 1},
	{abi.TypeInteger2, "MPI_INTEGER2", Signed, 2},
	{abi.TypeInteger4, "MPI_INTEGER4", Signed, 4},
	{abi.TypeInteger8, "MPI_INTEGER8", Signed, 8},
	{abi.TypeInteger16, "MPI_INTEGER16", Signed, 16},
	{abi.TypeReal2, "MPI_REAL2", Real, 2},
	{abi.TypeReal4, "MPI_REAL4", Real, 4},
	{abi.TypeReal8, "MPI_REAL8", Real, 8},
	{abi.TypeReal16, "MPI_REAL16", Real, 16},
	{abi.TypeComplex4, "MPI_COMPLEX4", Complex, 4},
	{abi.TypeComplex8, "MPI_COMPLEX8", Complex, 8},
	{abi.TypeComplex16, "MPI_COMPLEX16", Complex, 16},
	{abi.TypeComplex32, "MPI_COMPLEX32", Complex, 32},
}

var pairs = []struct {
	handle       int32
	name         string
	value, index int32
}{
	{abi.TypeFloatInt, "MPI_FLOAT_INT", abi.TypeFloat, abi.TypeInt},
	{abi.TypeDoubleInt, "MPI_DOUBLE_INT", abi.TypeDouble, abi.TypeInt},
	{abi.TypeLongInt, "MPI_LONG_INT", abi.TypeLong, abi.TypeInt},
	{abi.Type2int, "MPI_2INT", abi.TypeInt, abi.TypeInt},
	{abi.TypeShortInt, "MPI_SHORT_INT", abi.TypeShort, abi.TypeInt},
	{abi.TypeLongDoubleInt, "MPI_LONG_DOUBLE_INT", abi.TypeLongDouble, abi.TypeInt},
	{abi.Type2real, "MPI_2REAL", abi.TypeReal, abi.TypeReal},
	{abi.Type2doublePrecision, "MPI_2DOUBLE_PRECISION", abi.TypeDoublePrecision, abi.TypeDoublePrecision},
	{abi.Type2integer, "MPI_2INTEGER", abi.TypeInteger, abi.TypeInteger},
}

// PredefinedHandles is the size of the ABI's range of datatype handles, which
// starts at MPI_DATATYPE_NULL.
const PredefinedHandles = 256

// IDs is the size of the range of type IDs, which starts there too: the handles, and then as many for 32-bit forms.
const IDs = 2 * PredefinedHandles

// Set holds the predefined types of one layout of the ABI.
type Set struct {
	types [PredefinedHandles]*Type
	// PlainSizes has the size of each type without gaps, and 0 for any other.
	PlainSizes [PredefinedHandles]uint8
}

var (
	lp64     = makeLP64()
	ilp32    = makeILP32()
	byteType = Predefined(abi.TypeByte)
)

// SetFor returns the predefined types of a layout.
func SetFor(layout abi.Layout) *Set {
	if layout.PointerSize == 4 {
		return ilp32
	}
	return lp64
}

// Lookup returns the type with a handle of the standard ABI, or nil.
func (s *Set) Lookup(handle int32) *Type {
	if i := uint32(handle - abi.DatatypeNull); i < PredefinedHandles {
		return s.types[i]
	}
	return nil
}

// Predefined returns the type with an ID, or nil. A handle gives the type that it names in a 64-bit guest.
func Predefined(id int32) *Type {
	if id >= abi.DatatypeNull+PredefinedHandles {
		return ilp32.Lookup(id - PredefinedHandles)
	}
	return lp64.Lookup(id)
}

func (s *Set) add(t *Type) {
	i := t.handle - abi.DatatypeNull
	s.types[i] = t
	if t.size == t.Extent() {
		s.PlainSizes[i] = uint8(t.size)
	}
}

func makeLP64() *Set {
	s := new(Set)
	for _, b := range slices.Concat(basics, sizedFortran) {
		s.add(newBasic(b))
	}
	for _, p := range pairs {
		s.add(newPair(p.handle, p.name, s.Lookup(p.value), s.Lookup(p.index)))
	}
	s.add(&Type{handle: abi.TypeLb, id: abi.TypeLb, name: "MPI_LB", markedLB: true, align: 1})
	s.add(&Type{handle: abi.TypeUb, id: abi.TypeUb, name: "MPI_UB", markedUB: true, align: 1})
	return s
}

// makeILP32 shares every type with the other set but those whose size follows that of a pointer.
func makeILP32() *Set {
	s := new(*lp64)
	replace := func(t *Type) {
		t.id += PredefinedHandles
		s.add(t)
	}
	for _, handle := range []int32{abi.TypeAint, abi.TypeLong, abi.TypeUnsignedLong} {
		wide := lp64.Lookup(handle)
		replace(newBasic(basic{handle, wide.name, wide.class, 4}))
	}
	replace(newPair(abi.TypeLongInt, "MPI_LONG_INT", s.Lookup(abi.TypeLong), s.Lookup(abi.TypeInt)))
	return s
}

func newBasic(b basic) *Type {
	t := &Type{
		handle: b.handle, id: b.handle, name: b.name, class: b.class, plan: [1]piece{block(0, b.size)},
		size: b.size, ub: b.size, trueUB: b.size, align: b.size, elements: 1, externalSize: b.size,
	}
	t.element = t
	if b.class == Complex {
		t.align /= 2
	}
	switch b.handle {
	case abi.TypeAint:
		t.externalSize = 8
	case abi.TypeLong, abi.TypeUnsignedLong:
		t.externalSize = 4
	case abi.TypeWchar:
		t.externalSize = 2
	}
	return t
}

func newPair(handle int32, name string, value, index *Type) *Type {
	t, err := Struct([]int{1, 1}, []int{0, max(value.size, index.align)}, []*Type{value, index})
	if err != nil {
		panic(err)
	}
	t.id = handle
	t.handle = handle
	t.name = name
	t.class = Pair
	t.element = t
	t.depth = 0
	return t
}
