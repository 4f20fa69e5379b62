package bulk

import "golang.org/x/sys/cpu"

const (
	stride = 128
	// stringFrom is the size from which REP MOVSB wins, on processors as new as AVX-512: it does not read what it overwrites.
	stringFrom = 512 << 10
)

func copyLines(dst, src []byte) int {
	if len(src) >= stringFrom && cpu.X86.HasAVX512 && cpu.X86.HasERMS {
		copyString(&dst[0], &src[0], len(src))
		return len(src)
	} else if !cpu.X86.HasAVX2 {
		return 0
	}
	n := len(src) / stride * stride
	copyAVX2(&dst[0], &src[0], n)
	return n
}

//go:noescape
func copyString(dst, src *byte, n int)

// copyAVX2 copies n bytes, a positive multiple of stride.
//
//go:noescape
func copyAVX2(dst, src *byte, n int)
