package mpi

import (
	"fmt"
	"reflect"

	"wrun/guest-sdk/go/mpi/raw"
)

// A Datatype is a layout of elements in memory or in a file. The ones that this
// package returns are committed.
type Datatype struct{ handle int32 }

// Indexed is the element of the [MinLoc] and [MaxLoc] reductions.
type Indexed[V int32 | float32 | float64] struct {
	Value V
	Index int32
}

var kindTypes = [...]int32{
	reflect.Bool: raw.TypeCBool,
	reflect.Int:  raw.TypeInt64T, reflect.Int8: raw.TypeInt8T, reflect.Int16: raw.TypeInt16T,
	reflect.Int32: raw.TypeInt32T, reflect.Int64: raw.TypeInt64T,
	reflect.Uint: raw.TypeUint64T, reflect.Uint8: raw.TypeUint8T, reflect.Uint16: raw.TypeUint16T,
	reflect.Uint32: raw.TypeUint32T, reflect.Uint64: raw.TypeUint64T, reflect.Uintptr: raw.TypeUint64T,
	reflect.Float32: raw.TypeFloat, reflect.Float64: raw.TypeDouble,
	reflect.Complex64: raw.TypeCFloatComplex, reflect.Complex128: raw.TypeCDoubleComplex,
}

// compositeTypes gains each array and struct type at its first use.
var compositeTypes = map[reflect.Type]int32{
	reflect.TypeFor[Indexed[int32]]():   raw.Type2int,
	reflect.TypeFor[Indexed[float32]](): raw.TypeFloatInt,
	reflect.TypeFor[Indexed[float64]](): raw.TypeDoubleInt,
}

// TypeOf returns the datatype of T, which must not be freed. It panics if T
// holds pointers, since they mean nothing to another rank.
func TypeOf[T any]() Datatype { return Datatype{handleOf(reflect.TypeFor[T]())} }

func handleOf(t reflect.Type) int32 {
	if kind := t.Kind(); int(kind) < len(kindTypes) && kind != reflect.Invalid {
		return kindTypes[kind]
	}
	handle, known := compositeTypes[t]
	if !known {
		handle = describe(t)
		must(raw.TypeCommit(&handle))
		compositeTypes[t] = handle
	}
	return handle
}

// freeCompositeTypes frees those that handleOf has made, which the program cannot.
func freeCompositeTypes() {
	for t, handle := range compositeTypes {
		if handle != raw.Type2int && handle != raw.TypeFloatInt && handle != raw.TypeDoubleInt {
			must(raw.TypeFree(&handle))
			delete(compositeTypes, t)
		}
	}
}

func describe(t reflect.Type) (handle int32) {
	switch t.Kind() {
	case reflect.Array:
		must(raw.TypeContiguous(narrow(t.Len()), handleOf(t.Elem()), &handle))
	case reflect.Struct:
		var lengths, offsets, types []int32
		for i := range t.NumField() {
			field := t.Field(i)
			lengths = append(lengths, 1)
			offsets = append(offsets, int32(field.Offset))
			types = append(types, handleOf(field.Type))
		}
		var fields int32
		must(raw.TypeCreateStruct(int32(len(types)), first(lengths), first(offsets), first(types), &fields))
		must(raw.TypeCreateResized(fields, 0, int32(t.Size()), &handle))
		must(raw.TypeFree(&fields))
	default:
		panic(fmt.Sprintf("mpi: cannot communicate a %v: elements must be numbers, booleans, or arrays and structs of them", t))
	}
	return handle
}

func newDatatype(create func(handle *int32) int32) (Datatype, error) {
	var t Datatype
	if err := check(create(&t.handle)); err != nil {
		return t, err
	}
	err := check(raw.TypeCommit(&t.handle))
	return t, err
}

// Contiguous returns count items of t in a row.
func (t Datatype) Contiguous(count int) (Datatype, error) {
	return newDatatype(func(out *int32) int32 { return raw.TypeContiguousC(int64(count), t.handle, out) })
}

// Vector returns count blocks of t, each starting stride items after the last.
func (t Datatype) Vector(count, blockLength, stride int) (Datatype, error) {
	return newDatatype(func(out *int32) int32 {
		return raw.TypeVectorC(int64(count), int64(blockLength), int64(stride), t.handle, out)
	})
}

// A Block is a run of items, counted in the items' own datatype.
type Block struct{ Start, Length int }

// Blocks returns the given runs of t, as MPI_Type_indexed does.
func (t Datatype) Blocks(blocks ...Block) (Datatype, error) {
	lengths := convert(blocks, func(b Block) int64 { return int64(b.Length) })
	starts := convert(blocks, func(b Block) int64 { return int64(b.Start) })
	return newDatatype(func(out *int32) int32 {
		return raw.TypeIndexedC(int64(len(blocks)), first(lengths), first(starts), t.handle, out)
	})
}

// Subarray returns a box within a row-major array of t.
func (t Datatype) Subarray(sizes, subsizes, starts []int) (Datatype, error) {
	if len(subsizes) != len(sizes) || len(starts) != len(sizes) {
		return Datatype{}, errorf(ErrArg, "a subarray has %d sizes, %d subsizes and %d starts", len(sizes), len(subsizes), len(starts))
	}
	return newDatatype(func(out *int32) int32 {
		return raw.TypeCreateSubarray(narrow(len(sizes)), narrowAll(sizes), narrowAll(subsizes), narrowAll(starts), raw.OrderC, t.handle, out)
	})
}

// Resized returns t with another lower bound and extent, in bytes.
func (t Datatype) Resized(lowerBound, extent int) (Datatype, error) {
	return newDatatype(func(out *int32) int32 {
		return raw.TypeCreateResizedC(t.handle, int64(lowerBound), int64(extent), out)
	})
}

// Size returns the bytes of data in one item.
func (t Datatype) Size() int {
	var size int64
	must(raw.TypeSizeC(t.handle, &size))
	return int(size)
}

// Extent returns where an item starts, and the distance to the next, in bytes.
func (t Datatype) Extent() (lowerBound, extent int) {
	var from, length int64
	must(raw.TypeGetExtentC(t.handle, &from, &length))
	return int(from), int(length)
}

// Free releases a derived datatype.
func (t *Datatype) Free() error { return check(raw.TypeFree(&t.handle)) }
