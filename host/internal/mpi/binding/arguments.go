package binding

import (
	"bytes"
	"encoding/binary"
	"math"

	"wrun/abi"
	"wrun/host/internal/guest/memory"
)

var le = binary.LittleEndian

func float(value float64) uint64 { return math.Float64bits(value) }

// bytes returns size bytes of the guest's memory. what names the argument in an error.
func (r *Rank) bytes(p memory.Ptr, size int, what string) []byte {
	if size == 0 {
		return nil
	}
	if !r.holds(p, size) {
		r.badPointer(p, size, what)
	}
	if r.inspector != nil {
		r.inspector.argument(p, size, what)
	}
	return r.memory.Bytes()[p:][:size]
}

func (r *Rank) badPointer(p memory.Ptr, size int, what string) {
	if p < r.lowest {
		r.fail(abi.ErrArg, "%s is a null pointer", what)
	}
	r.fail(abi.ErrArg, "%s points to %d bytes at %#x, which is outside this rank's memory", what, size, p)
}

// out is an integer, a handle or a pointer that a call writes, and may also read: 4 or 8 bytes of guest memory.
type out []byte

func (r *Rank) out(p memory.Ptr, width int, what string) out { return r.bytes(p, width, what) }

func (o out) get() int {
	if len(o) == 8 {
		return int(le.Uint64(o))
	}
	return int(int32(le.Uint32(o)))
}

func (o out) set(value int) {
	if len(o) == 8 {
		le.PutUint64(o, uint64(value))
	} else {
		le.PutUint32(o, uint32(value))
	}
}

// setCount is set for a size or a count, which reads MPI_UNDEFINED if it does not fit.
func (o out) setCount(value int) {
	if len(o) == 4 && value != int(int32(value)) {
		value = abi.Undefined
	}
	o.set(value)
}

func (o out) handle() handle { return toHandle(o.get()) }

func (o out) setHandle(h handle) { o.set(int(h)) }

func (o out) setBool(value bool) { o.set(toInt(value)) }

func toInt(value bool) int {
	if value {
		return 1
	}
	return 0
}

// array is an array of integers or handles whose length the call must work out.
type array struct {
	ptr   memory.Ptr
	width int
	name  string
}

// cells is an array that has been checked to lie in memory.
type cells struct {
	bytes []byte
	width int
}

func (c cells) at(i int) out { return c.bytes[i*c.width:][:c.width] }

func (r *Rank) cells(a array, n int) cells {
	r.checkCount(n)
	if n > math.MaxInt32 {
		r.fail(abi.ErrCount, "%s cannot have %d elements", a.name, n)
	}
	return cells{r.bytes(a.ptr, n*a.width, a.name), a.width}
}

// ints returns a copy of the first n elements of an array.
func (r *Rank) ints(a array, n int) []int {
	c := r.cells(a, n)
	if 8*n > checkBytes {
		r.guest.Need(8 * n)
	}
	values := make([]int, n)
	for i := range values {
		values[i] = c.at(i).get()
	}
	return values
}

func (r *Rank) setInts(a array, values []int) {
	c := r.cells(a, len(values))
	for i, value := range values {
		c.at(i).set(value)
	}
}

func (r *Rank) checkCount(count int) {
	if count < 0 {
		r.fail(abi.ErrCount, "the count is %d", count)
	}
}

// length returns a number that must not be negative.
func (r *Rank) length(n int, what string) int {
	if n < 0 {
		r.fail(abi.ErrArg, "%s is %d", what, n)
	}
	return n
}

// maxString is longer than any name, key, value or path that MPI accepts.
const maxString = 64 << 10

func (r *Rank) cString(p memory.Ptr, what string) string {
	r.bytes(p, 1, what)
	rest := r.memory.Bytes()[p:]
	text, _, ended := bytes.Cut(rest[:min(len(rest), maxString)], []byte{0})
	if !ended {
		r.fail(abi.ErrArg, "%s is no string of under %d bytes", what, maxString)
	}
	return string(text)
}

// setString writes text, cut to fit room bytes with its terminator, and returns its length.
func (r *Rank) setString(p memory.Ptr, room int, text, what string) int {
	text = text[:min(len(text), room-1)]
	copy(r.bytes(p, len(text)+1, what), text+"\x00")
	return len(text)
}

// status is an MPI_Status in guest memory, or nil for MPI_STATUS_IGNORE.
type status []byte

func (r *Rank) status(p memory.Ptr) status { return r.bytes(p, abi.StatusSize, "status") }

func (r *Rank) optionalStatus(p memory.Ptr) status {
	if p == abi.StatusIgnore {
		return nil
	}
	return r.status(p)
}

// field returns the integer at one of the offsets abi.StatusSource and its kin.
func (s status) field(offset int) out {
	if offset == abi.StatusBytes {
		return out(s[offset:][:abi.CountSize])
	}
	return out(s[offset:][:4])
}

// set fills in all but the error, which only the calls that complete several requests may change.
func (s status) set(source, tag, size int, cancelled bool) {
	if s != nil {
		s.field(abi.StatusSource).set(source)
		s.field(abi.StatusTag).set(tag)
		s.field(abi.StatusBytes).set(size)
		s.field(abi.StatusCancelled).setBool(cancelled)
	}
}

func (s status) setError(class int) {
	if s != nil {
		s.field(abi.StatusError).set(class)
	}
}

// setEmpty is the status of a request that is null or inactive.
func (s status) setEmpty() {
	s.set(abi.AnySource, abi.AnyTag, 0, false)
	s.setError(abi.Success)
}
