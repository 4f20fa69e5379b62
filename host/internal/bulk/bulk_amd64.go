package bulk

import "golang.org/x/sys/cpu"

const stride = 128

func copyLines(dst, src []byte) int {
	if !cpu.X86.HasAVX2 {
		return 0
	}
	n := len(src) / stride * stride
	copyAVX2(&dst[0], &src[0], n)
	return n
}

// copyAVX2 copies n bytes, a positive multiple of stride.
//
//go:noescape
func copyAVX2(dst, src *byte, n int)
