package reduce

import "golang.org/x/sys/cpu"

var (
	sumInt8    = vectorized(addInt8AVX2, sum[int8])
	sumInt16   = vectorized(addInt16AVX2, sum[int16])
	sumInt32   = vectorized(addInt32AVX2, sum[int32])
	sumInt64   = vectorized(addInt64AVX2, sum[int64])
	sumFloat32 = vectorized(addFloat32AVX2, sum[float32])
	sumFloat64 = vectorized(addFloat64AVX2, sum[float64])
)

const (
	// vectorStep is the number of bytes in one turn of the assembly loops.
	vectorStep = 128
	// maxVectorRun bounds the time spent in assembly, which Go can't preempt.
	maxVectorRun = 1 << 20
)

// vectorized gives whole steps to kernel and the rest to its portable twin.
func vectorized(kernel func(inout, in *byte, n int), portable Func) Func {
	if !cpu.X86.HasAVX2 {
		return portable
	}
	return func(inout, in []byte) {
		for len(in) >= vectorStep {
			n := min(len(in)&^(vectorStep-1), maxVectorRun)
			kernel(&inout[:n][0], &in[0], n)
			inout = inout[n:]
			in = in[n:]
		}
		portable(inout, in)
	}
}

// Each kernel adds n bytes of elements, where n is a positive multiple of vectorStep.

//go:noescape
func addInt8AVX2(inout, in *byte, n int)

//go:noescape
func addInt16AVX2(inout, in *byte, n int)

//go:noescape
func addInt32AVX2(inout, in *byte, n int)

//go:noescape
func addInt64AVX2(inout, in *byte, n int)

//go:noescape
func addFloat32AVX2(inout, in *byte, n int)

//go:noescape
func addFloat64AVX2(inout, in *byte, n int)
