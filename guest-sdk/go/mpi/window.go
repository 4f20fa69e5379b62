package mpi

import (
	"math"
	"unsafe"

	"wrun/guest-sdk/go/mpi/raw"
)

// A Win is a window of elements of type T. Displacements count elements, except
// in a dynamic window.
type Win[T any] struct {
	// Local is the caller's own part. It is gone after Free if MPI allocated it.
	Local []T

	handle   int32
	element  int32
	attached map[*T]struct{}
	// inFlight holds, by target, the memory of operations that may not have completed.
	inFlight map[int][]unsafe.Pointer
}

// windows keeps memory that other ranks can reach from the garbage collector.
var windows = map[any]struct{}{}

func newWin[T any](length int, hints Info, create func(w *Win[T], size, unit, info int32) int32) (*Win[T], error) {
	unit := sizeOf[T]()
	if length < 0 || length > math.MaxInt32/max(unit, 1) {
		return nil, errorf(ErrSize, "a window cannot hold %d elements of %d bytes on one rank", length, unit)
	}
	w := &Win[T]{element: TypeOf[T]().handle, attached: map[*T]struct{}{}, inFlight: map[int][]unsafe.Pointer{}}
	if err := hints.with(func(info int32) int32 { return create(w, int32(length*unit), int32(unit), info) }); err != nil {
		return nil, err
	}
	windows[w] = struct{}{}
	return w, check(raw.WinSetErrhandler(w.handle, raw.ErrorsReturn))
}

// WinCreate opens the caller's own slice to the ranks of c.
func WinCreate[T any](c Comm, local []T, hints Info) (*Win[T], error) {
	return newWin(len(local), hints, func(w *Win[T], size, unit, info int32) int32 {
		w.Local = local
		return raw.WinCreate(Slice(local).start, size, unit, info, c.handle, &w.handle)
	})
}

func allocateWin[T any](call func(size, unit, info, comm int32, base, win *int32) int32, c Comm, length int, hints Info) (*Win[T], error) {
	return newWin(length, hints, func(w *Win[T], size, unit, info int32) int32 {
		var base int32
		code := call(size, unit, info, c.handle, &base, &w.handle)
		if code == raw.Success {
			w.Local = sliceAt[T](base, length)
		}
		return code
	})
}

func sliceAt[T any](address int32, length int) []T {
	if length == 0 {
		return nil
	}
	return unsafe.Slice((*T)(pointerTo(address)), length)
}

// WinAllocate makes a window with length elements on this rank. Like any MPI
// memory it has no defined contents, so set them before the first epoch.
func WinAllocate[T any](c Comm, length int, hints Info) (*Win[T], error) {
	return allocateWin[T](raw.WinAllocate, c, length, hints)
}

// WinAllocateShared is like [WinAllocate], among ranks that can share memory.
func WinAllocateShared[T any](c Comm, length int, hints Info) (*Win[T], error) {
	return allocateWin[T](raw.WinAllocateShared, c, length, hints)
}

// WinCreateDynamic makes a window with no memory, to which [Win.Attach] adds.
func WinCreateDynamic[T any](c Comm, hints Info) (*Win[T], error) {
	return newWin(0, hints, func(w *Win[T], _, _, info int32) int32 { return raw.WinCreateDynamic(info, c.handle, &w.handle) })
}

// Shared returns another rank's part of a shared window, to load and store directly.
func (w *Win[T]) Shared(rank int) ([]T, error) {
	var size, unit, base int32
	if err := check(raw.WinSharedQuery(w.handle, narrow(rank), &size, &unit, &base)); err != nil {
		return nil, err
	}
	return sliceAt[T](base, int(size)/sizeOf[T]()), nil
}

// Address returns the displacement by which other ranks reach an element of a
// slice that is attached to a dynamic window.
func Address[T any](element *T) int { return int(int32(uintptr(onHeap(unsafe.Pointer(element))))) }

// Attach adds a slice to a dynamic window.
func (w *Win[T]) Attach(data []T) error {
	err := check(raw.WinAttach(w.handle, Slice(data).start, narrow(len(data)*sizeOf[T]())))
	if err == nil {
		w.attached[unsafe.SliceData(data)] = struct{}{}
	}
	return err
}

// Detach takes back a slice that was attached.
func (w *Win[T]) Detach(data []T) error {
	err := check(raw.WinDetach(w.handle, Slice(data).start))
	if err == nil {
		delete(w.attached, unsafe.SliceData(data))
	}
	return err
}

// Handle returns the window as package raw knows it.
func (w *Win[T]) Handle() int32 { return w.handle }

// Group returns the window's ranks.
func (w *Win[T]) Group() Group { return Group{int32(mustInt(raw.WinGetGroup, w.handle))} }

// Info returns the hints in use.
func (w *Win[T]) Info() Info { return mustInfo(raw.WinGetInfo, w.handle) }

// SetInfo changes hints. Every rank calls it.
func (w *Win[T]) SetInfo(hints Info) error {
	return hints.with(func(info int32) int32 { return raw.WinSetInfo(w.handle, info) })
}

// Name returns the window's name.
func (w *Win[T]) Name() string {
	return mustText(raw.MaxObjectName, func(text *byte, length *int32) int32 { return raw.WinGetName(w.handle, text, length) })
}

// SetName names the window on this rank.
func (w *Win[T]) SetName(name string) error { return check(raw.WinSetName(w.handle, cString(name))) }

// Free closes the window. Every rank calls it.
func (w *Win[T]) Free() error {
	if err := check(raw.WinFree(&w.handle)); err != nil {
		return err
	}
	delete(windows, w)
	w.Local = nil
	clear(w.attached)
	clear(w.inFlight)
	return nil
}
