// Package bulk copies blocks that fit the processor's outer caches, for which Go's copy is not the fastest way.
package bulk

import "unsafe"

const (
	// Least is the size below which Go's copy is as good.
	Least = 32 << 10
	// most is where Go's copy starts to bypass the caches, which then pays.
	most = 4 << 20
)

// Copy is the built-in copy.
func Copy(dst, src []byte) {
	if len(src) >= Least {
		n := copyLarge(dst, src)
		dst = dst[n:]
		src = src[n:]
	}
	copy(dst, src)
}

// copyLarge copies a first part of src, and returns its length.
func copyLarge(dst, src []byte) int {
	n := min(len(dst), len(src))
	to := uintptr(unsafe.Pointer(unsafe.SliceData(dst)))
	from := uintptr(unsafe.Pointer(unsafe.SliceData(src)))
	if n < Least || n > most || max(to, from)-min(to, from) < uintptr(n) {
		return 0
	}
	head := copy(dst[:-to%64], src) // so that no store straddles a cache line
	return head + copyLines(dst[head:n], src[head:n])
}
