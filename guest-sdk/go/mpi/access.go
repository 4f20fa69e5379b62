package mpi

import (
	"unsafe"

	"wrun/guest-sdk/go/mpi/raw"
)

// A Region is count items of a datatype at a displacement in a target's window.
type Region struct {
	Target, Disp, Count int
	Type                Datatype
}

func (w *Win[T]) region(target, disp, count int) Region {
	return Region{target, disp, count, Datatype{w.element}}
}

// Put copies data into a target's window. Like every operation here that does
// not say otherwise, it completes at the next flush or the end of the epoch.
func (w *Win[T]) Put(data []T, target, disp int) error {
	return w.PutRegion(Slice(data), w.region(target, disp, len(data)))
}

// Get fills data from a target's window.
func (w *Win[T]) Get(data []T, target, disp int) error {
	return w.GetRegion(Slice(data), w.region(target, disp, len(data)))
}

// Accumulate combines data into a target's window, each element atomically.
func (w *Win[T]) Accumulate(data []T, target, disp int, op Op) error {
	return w.AccumulateRegion(Slice(data), w.region(target, disp, len(data)), op)
}

// GetAccumulate is Accumulate that also stores the earlier elements in result.
// With [NoOp], data may be nil.
func (w *Win[T]) GetAccumulate(data, result []T, target, disp int, op Op) error {
	return w.GetAccumulateRegion(Slice(data), Slice(result), w.region(target, disp, len(result)), op)
}

// PutRegion is Put with any datatype on either side.
func (w *Win[T]) PutRegion(b Buffer, to Region) error {
	code := raw.Put(b.start, b.count, b.datatype, narrow(to.Target), narrow(to.Disp), narrow(to.Count), to.Type.handle, w.handle)
	return w.started(code, to.Target, b.start)
}

// GetRegion is Get with any datatype on either side.
func (w *Win[T]) GetRegion(b Buffer, from Region) error {
	code := raw.Get(b.start, b.count, b.datatype, narrow(from.Target), narrow(from.Disp), narrow(from.Count), from.Type.handle, w.handle)
	return w.started(code, from.Target, b.start)
}

// AccumulateRegion is Accumulate with any datatype on either side.
func (w *Win[T]) AccumulateRegion(b Buffer, to Region, op Op) error {
	code := raw.Accumulate(b.start, b.count, b.datatype, narrow(to.Target), narrow(to.Disp), narrow(to.Count), to.Type.handle, int32(op), w.handle)
	return w.started(code, to.Target, b.start)
}

// GetAccumulateRegion is GetAccumulate with any datatype on each side.
func (w *Win[T]) GetAccumulateRegion(b, result Buffer, at Region, op Op) error {
	code := raw.GetAccumulate(b.start, b.count, b.datatype, result.start, result.count, result.datatype,
		narrow(at.Target), narrow(at.Disp), narrow(at.Count), at.Type.handle, int32(op), w.handle)
	return w.started(code, at.Target, b.start, result.start)
}

// FetchAndOp atomically combines value into one element, and stores in result
// what the element was.
func (w *Win[T]) FetchAndOp(value T, result *T, target, disp int, op Op) error {
	operand := unsafe.Pointer(&value)
	earlier := unsafe.Pointer(result)
	code := raw.FetchAndOp(operand, earlier, w.element, narrow(target), narrow(disp), int32(op), w.handle)
	return w.started(code, target, operand, earlier)
}

// CompareAndSwap atomically sets one element to value if it equals expected, and
// stores in result what the element was.
func (w *Win[T]) CompareAndSwap(expected, value T, result *T, target, disp int) error {
	operands := &[2]T{value, expected}
	earlier := unsafe.Pointer(result)
	code := raw.CompareAndSwap(unsafe.Pointer(&operands[0]), unsafe.Pointer(&operands[1]), earlier, w.element, narrow(target), narrow(disp), w.handle)
	return w.started(code, target, unsafe.Pointer(operands), earlier)
}

// Rput is Put with a request that completes when data may be used again.
func (w *Win[T]) Rput(data []T, target, disp int) (*Request, error) {
	b := Slice(data)
	return start(b, func(r *int32) int32 {
		return raw.Rput(b.start, b.count, b.datatype, narrow(target), narrow(disp), b.count, b.datatype, w.handle, r)
	})
}

// Rget is Get with a request that completes when data has been filled.
func (w *Win[T]) Rget(data []T, target, disp int) (*Request, error) {
	b := Slice(data)
	return start(b, func(r *int32) int32 {
		return raw.Rget(b.start, b.count, b.datatype, narrow(target), narrow(disp), b.count, b.datatype, w.handle, r)
	})
}

// Raccumulate is Accumulate with a request that completes when data may be used again.
func (w *Win[T]) Raccumulate(data []T, target, disp int, op Op) (*Request, error) {
	b := Slice(data)
	return start(b, func(r *int32) int32 {
		return raw.Raccumulate(b.start, b.count, b.datatype, narrow(target), narrow(disp), b.count, b.datatype, int32(op), w.handle, r)
	})
}

// RgetAccumulate is GetAccumulate with a request that completes when result has been filled.
func (w *Win[T]) RgetAccumulate(data, result []T, target, disp int, op Op) (*Request, error) {
	in, out := Slice(data), Slice(result)
	return start([]Buffer{in, out}, func(r *int32) int32 {
		return raw.RgetAccumulate(in.start, in.count, in.datatype, out.start, out.count, out.datatype,
			narrow(target), narrow(disp), out.count, out.datatype, int32(op), w.handle, r)
	})
}
