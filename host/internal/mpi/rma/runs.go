package rma

import "wrun/host/internal/mpi/datatype"

// eachBlock visits the blocks of runs in memory, each with its offset in their packed stream.
func eachBlock(memory []byte, runs []datatype.Run, visit func(block []byte, at int)) {
	at := 0
	for _, run := range runs {
		for i := range run.Count {
			visit(memory[run.Addr+i*run.Stride:][:run.Len], at)
			at += run.Len
		}
	}
}

func gather(packed, memory []byte, runs []datatype.Run) {
	eachBlock(memory, runs, func(block []byte, at int) { copy(packed[at:], block) })
}

func scatter(memory []byte, runs []datatype.Run, packed []byte) {
	eachBlock(memory, runs, func(block []byte, at int) { copy(block, packed[at:]) })
}

func runBytes(runs []datatype.Run) (n int) {
	for _, run := range runs {
		n += run.Len * run.Count
	}
	return n
}

// within reports whether runs lie in the first size bytes of a memory.
func within(runs []datatype.Run, size int) bool {
	for _, run := range runs {
		if lo, hi := run.Bounds(); lo < 0 || hi > size {
			return false
		}
	}
	return true
}
