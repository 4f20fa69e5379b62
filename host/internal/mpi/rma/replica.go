package rma

import (
	"bytes"
	"encoding/binary"
	"sync/atomic"
	"unsafe"

	"wrun/host/internal/mpi/datatype"
)

const wordSize = 8

// replica is a node's copy of a window that is shared across hosts, and its twin: the bytes as the other
// nodes know them.
//
// Ranks load and store while it works, so it touches the copy a whole word at a time, and once. A rank
// that polls a number never sees half of a new value, nor is its answer written over.
type replica struct{ copy, twin []byte }

// newReplica takes the first size bytes of memory, which is aligned and has room up to the next word.
func newReplica(memory []byte, size int) replica {
	size = roundUp(size, wordSize)
	return replica{copy: memory[:size], twin: make([]byte, size)}
}

func (r *replica) size() int { return len(r.copy) }

func (r *replica) word(at int) *atomic.Uint64 { return (*atomic.Uint64)(unsafe.Pointer(&r.copy[at])) }

// changes returns the bytes between two words' offsets that differ from the twin, and puts them in the twin.
func (r *replica) changes(from, to int) (runs []datatype.Run, data []byte) {
	if bytes.Equal(r.copy[from:to], r.twin[from:to]) {
		return nil, nil
	}
	for start := from; start < to; start += wordSize {
		now := r.word(start).Load()
		differ := now ^ binary.LittleEndian.Uint64(r.twin[start:])
		binary.LittleEndian.PutUint64(r.twin[start:], now)
		for at := start; differ != 0; at, differ = at+1, differ>>8 {
			if byte(differ) == 0 {
				continue
			}
			data = append(data, r.twin[at])
			if last := len(runs) - 1; last >= 0 && runs[last].Addr+runs[last].Len == at {
				runs[last].Len++
			} else {
				runs = append(runs, datatype.Run{Addr: at, Len: 1, Count: 1})
			}
		}
	}
	return runs, data
}

// store puts another node's changes in the copy and the twin.
func (r *replica) store(runs []datatype.Run, data []byte) {
	scatter(r.twin, runs, data)
	start, mask := 0, uint64(0)
	for _, run := range runs {
		for i := range run.Count {
			first := run.Addr + i*run.Stride
			for at := first; at < first+run.Len; at++ {
				if at&^(wordSize-1) != start {
					r.merge(start, mask)
					start = at &^ (wordSize - 1)
					mask = 0
				}
				mask |= 0xff << (8 * (at - start))
			}
		}
	}
	r.merge(start, mask)
}

// merge gives some bytes of a word the twin's values, and keeps what ranks store in the others.
func (r *replica) merge(at int, mask uint64) {
	word := r.word(at)
	known := binary.LittleEndian.Uint64(r.twin[at:])
	for old := word.Load(); !word.CompareAndSwap(old, old&^mask|known&mask); {
		old = word.Load()
	}
}
