package binding

import (
	"math"

	"wrun/abi"
	"wrun/host/internal/job"
)

// handle is a guest's name for an object. The standard ABI fixes the predefined ones, which are small.
// The others hold a kind, a generation and an index, so a freed handle or one of another kind is told apart.
type handle int32

const (
	indexBits      = 22
	generationBits = 5
	maxHandles     = 1 << indexBits // live ones of one kind, in one rank
)

// wildHandle stands for any 64-bit value that is too large to be a handle.
const wildHandle handle = math.MinInt32

func toHandle(value int) handle {
	if value != int(int32(value)) {
		return wildHandle
	}
	return handle(value)
}

// kind describes the handles of one type.
type kind struct {
	number handle // 1 to 15
	noun   string
	class  int // of the error for a bad one
	null   handle
	nullAs string
}

var (
	commKind       = &kind{1, "communicator", abi.ErrComm, abi.CommNull, "MPI_COMM_NULL"}
	groupKind      = &kind{2, "group", abi.ErrGroup, abi.GroupNull, "MPI_GROUP_NULL"}
	typeKind       = &kind{3, "datatype", abi.ErrType, abi.DatatypeNull, "MPI_DATATYPE_NULL"}
	opKind         = &kind{4, "operation", abi.ErrOp, abi.OpNull, "MPI_OP_NULL"}
	infoKind       = &kind{5, "info", abi.ErrInfo, abi.InfoNull, "MPI_INFO_NULL"}
	errhandlerKind = &kind{6, "error handler", abi.ErrErrhandler, abi.ErrhandlerNull, "MPI_ERRHANDLER_NULL"}
	requestKind    = &kind{7, "request", abi.ErrRequest, abi.RequestNull, "MPI_REQUEST_NULL"}
	messageKind    = &kind{8, "message", abi.ErrRequest, abi.MessageNull, "MPI_MESSAGE_NULL"}
	winKind        = &kind{9, "window", abi.ErrWin, abi.WinNull, "MPI_WIN_NULL"}
	fileKind       = &kind{10, "file", abi.ErrFile, abi.FileNull, "MPI_FILE_NULL"}
	sessionKind    = &kind{11, "session", abi.ErrSession, abi.SessionNull, "MPI_SESSION_NULL"}
	keyvalKind     = &kind{12, "keyval", abi.ErrKeyval, abi.KeyvalInvalid, "MPI_KEYVAL_INVALID"}
)

// table holds a rank's objects of one kind.
type table[T any] struct {
	kind  *kind
	slots []slot[T]
	free  []int32
	held  *int // the rank's account
}

type slot[T any] struct {
	handle handle
	object *T       // nil if free
	bytes  int      // charged for it
	made   job.Site // if the rank is observed
}

func (t *table[T]) add(r *Rank, object *T) handle { return t.addSized(r, object, footprint(object)) }

// addSized is add for an object whose footprint the caller knows.
func (t *table[T]) addSized(r *Rank, object *T, bytes int) handle {
	made := r.hook.callSite()
	t.held = &r.held
	r.hold(bytes)
	if n := len(t.free); n > 0 {
		s := &t.slots[t.free[n-1]]
		t.free = t.free[:n-1]
		const counter = 1<<(indexBits+generationBits) - 1
		s.handle = s.handle&^counter | (s.handle&counter+maxHandles)&counter
		s.object = object
		s.bytes = bytes
		s.made = made
		return s.handle
	}
	if len(t.slots) == maxHandles {
		r.fail(abi.ErrNoMem, "this rank holds %d %s handles, which is the limit: free or complete some", maxHandles, t.kind.noun)
	}
	h := t.kind.number<<(indexBits+generationBits) | handle(len(t.slots))
	t.slots = append(t.slots, slot[T]{h, object, bytes, made})
	return h
}

// find returns the object of a handle, or nil.
func (t *table[T]) find(h handle) *T {
	if i := int(h & (maxHandles - 1)); i < len(t.slots) && t.slots[i].handle == h {
		return t.slots[i].object
	}
	return nil
}

// get returns the object of a handle, or fails the call.
func (t *table[T]) get(r *Rank, h handle) *T {
	object := t.find(h)
	if object == nil {
		t.kind.refuse(r, h)
	}
	return object
}

func (k *kind) refuse(r *Rank, h handle) {
	switch {
	case h == k.null:
		r.fail(k.class, "the %s is %s", k.noun, k.nullAs)
	case h == wildHandle:
		r.fail(k.class, "the value is no %s handle: was the variable set?", k.noun)
	case h>>(indexBits+generationBits) == k.number:
		r.fail(k.class, "the %s has been freed", k.noun)
	}
	r.fail(k.class, "%#x is no %s handle: was the variable set?", uint32(h), k.noun)
}

// recharge accounts for an object whose size has changed.
func (t *table[T]) recharge(r *Rank, h handle) {
	s := &t.slots[h&(maxHandles-1)]
	old := s.bytes
	s.bytes = footprint(s.object)
	r.hold(s.bytes - old)
}

// remove frees a handle, if it is live.
func (t *table[T]) remove(h handle) {
	if t.find(h) != nil {
		i := int32(h & (maxHandles - 1))
		*t.held -= t.slots[i].bytes
		t.slots[i].object = nil
		t.free = append(t.free, i)
	}
}
