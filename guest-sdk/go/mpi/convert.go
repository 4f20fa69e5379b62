package mpi

import (
	"math"
	"unsafe"
)

// narrow fits an int into the ABI's 32 bits. It saturates, so that a value too
// large is refused by MPI instead of becoming another valid one.
func narrow(n int) int32 { return int32(max(math.MinInt32, min(n, math.MaxInt32))) }

func flag(b bool) int32 {
	if b {
		return 1
	}
	return 0
}

func convert[From, To any](values []From, one func(From) To) []To {
	out := make([]To, len(values))
	for i, v := range values {
		out[i] = one(v)
	}
	return out
}

// first is the address of a slice for MPI, which is never null.
func first[T any](values []T) *T {
	if len(values) == 0 {
		return new(T)
	}
	return &values[0]
}

func narrowAll(values []int) *int32 { return first(convert(values, narrow)) }

func widenAll(values []int32) []int { return convert(values, func(n int32) int { return int(n) }) }

func cString(s string) *byte { return unsafe.StringData(s + "\x00") }

// pointerTo turns an address that MPI returned into a pointer.
func pointerTo(address int32) unsafe.Pointer { return unsafe.Add(nil, uint32(address)) }

// mustInt makes a query of an object.
func mustInt(query func(handle int32, answer *int32) int32, handle int32) int {
	must(query(handle, &latestAnswer))
	return int(latestAnswer)
}

// latestAnswer is like latestStatus.
var latestAnswer int32

// mustText makes a query that fills a string of at most the given size.
func mustText(size int, query func(text *byte, length *int32) int32) string {
	text, length := make([]byte, size), int32(0)
	must(query(&text[0], &length))
	return string(text[:length])
}
