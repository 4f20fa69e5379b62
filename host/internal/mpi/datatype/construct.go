package datatype

import (
	"wrun/abi"
	"wrun/host/internal/mpi/mpierr"
)

// Contiguous returns count instances of old, one after another.
func Contiguous(count int, old *Type) (*Type, error) {
	b := newBuilder("a contiguous type")
	b.place(old, 0, count, old.Extent(), 1)
	return b.finish()
}

// Vector returns count blocks of length instances, whose starts are stride instances apart.
func Vector(count, length, stride int, old *Type) (*Type, error) {
	b := newBuilder("a vector")
	b.place(old, 0, count, b.mul(stride, old.Extent()), length)
	return b.finish()
}

// HVector is Vector with the stride in bytes.
func HVector(count, length, stride int, old *Type) (*Type, error) {
	b := newBuilder("a vector")
	b.t.inBytes = true
	b.place(old, 0, count, stride, length)
	return b.finish()
}

// Indexed returns blocks of lengths[i] instances, disps[i] instances from the start.
// The slices are equally long, as in every constructor.
func Indexed(lengths, disps []int, old *Type) (*Type, error) {
	return indexed(func(i int) int { return lengths[i] }, disps, old.Extent(), old)
}

// HIndexed is Indexed with the displacements in bytes.
func HIndexed(lengths, disps []int, old *Type) (*Type, error) {
	return indexed(func(i int) int { return lengths[i] }, disps, 1, old)
}

// IndexedBlock is Indexed with one length for all blocks.
func IndexedBlock(length int, disps []int, old *Type) (*Type, error) {
	return indexed(func(int) int { return length }, disps, old.Extent(), old)
}

// HIndexedBlock is IndexedBlock with the displacements in bytes.
func HIndexedBlock(length int, disps []int, old *Type) (*Type, error) {
	return indexed(func(int) int { return length }, disps, 1, old)
}

func indexed(length func(int) int, disps []int, unit int, old *Type) (*Type, error) {
	b := newBuilder("an indexed type")
	b.t.inBytes = unit == 1
	for i, disp := range disps {
		b.place(old, b.mul(disp, unit), 1, 0, length(i))
	}
	return b.finish()
}

// Struct returns blocks of lengths[i] instances of types[i], disps[i] bytes from the start.
func Struct(lengths, disps []int, types []*Type) (*Type, error) {
	b := newBuilder("a struct")
	b.t.inBytes = true
	for i, old := range types {
		b.place(old, disps[i], 1, 0, lengths[i])
	}
	return b.finish()
}

// Resized returns old with another lower bound and extent.
func Resized(old *Type, lb, extent int) (*Type, error) {
	b := newBuilder("a resized type")
	b.place(old, 0, 1, 0, 1)
	b.resize(lb, extent)
	return b.finish()
}

// Dup returns a derived type with the type map of old.
func Dup(old *Type) (*Type, error) {
	b := newBuilder("a duplicate")
	b.place(old, 0, 1, 0, 1)
	return b.finish()
}

// ValueIndex returns the predefined pair of a value and an index, or nil if there is none.
func ValueIndex(value, index *Type) *Type {
	for _, p := range pairs {
		if p.value == value.handle && p.index == index.handle {
			return Predefined(p.handle)
		}
	}
	return nil
}

// MatchSize returns the Fortran type of an MPI_TYPECLASS and a size in bytes.
func MatchSize(typeClass, size int) (*Type, error) {
	class, ok := map[int]Class{
		abi.TypeclassInteger: Signed, abi.TypeclassReal: Real, abi.TypeclassComplex: Complex,
	}[typeClass]
	if !ok {
		return nil, mpierr.New(abi.ErrArg, "%d is not a type class", typeClass)
	}
	for _, b := range sizedFortran {
		if b.class == class && b.size == size {
			return Predefined(b.handle), nil
		}
	}
	return nil, mpierr.New(abi.ErrArg, "no type of that class is %d bytes long", size)
}

// F90 returns the Fortran type of a class that SELECTED_INT_KIND or
// SELECTED_REAL_KIND would choose. Either argument may be MPI_UNDEFINED.
func F90(class Class, precision, exponentRange int) (*Type, error) {
	if precision == abi.Undefined && exponentRange == abi.Undefined {
		return nil, mpierr.New(abi.ErrArg, "neither a precision nor a range is given")
	}
	for _, k := range fortranKinds {
		if t := Predefined(k.handle); t.class == class && precision <= k.precision && exponentRange <= k.exponentRange {
			return t, nil
		}
	}
	return nil, mpierr.New(abi.ErrArg, "no Fortran kind has that precision and range")
}

// fortranKinds gives decimal digits, narrowest kind first.
var fortranKinds = []struct {
	handle                   int32
	precision, exponentRange int
}{
	{abi.TypeInteger1, 0, 2}, {abi.TypeInteger2, 0, 4}, {abi.TypeInteger4, 0, 9}, {abi.TypeInteger8, 0, 18}, {abi.TypeInteger16, 0, 38},
	{abi.TypeReal4, 6, 37}, {abi.TypeReal8, 15, 307}, {abi.TypeReal16, 33, 4931},
	{abi.TypeComplex8, 6, 37}, {abi.TypeComplex16, 15, 307}, {abi.TypeComplex32, 33, 4931},
}
