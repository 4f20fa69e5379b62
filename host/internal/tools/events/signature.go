package events

import (
	"fmt"

	"wrun/abi"
	"wrun/host/internal/mpi/datatype"
)

// Signature stands for a sequence of predefined types. Two sides of a transfer must have the same.
type Signature struct {
	Bytes  int
	Hash   uint64
	Packed bool // MPI_PACKED, which matches anything
	Count  int  // Count and Type are for people
	Type   string
}

// Matches reports whether two signatures agree.
func (s Signature) Matches(other Signature) bool {
	return s.Bytes == other.Bytes && (s.Hash == other.Hash || s.Packed || other.Packed)
}

func (s Signature) String() string { return fmt.Sprintf("%d of %s", s.Count, s.Type) }

// digest is a polynomial hash, so that the hash of a repetition follows without walking it.
type digest struct{ sum, power uint64 }

var empty = digest{0, 1}

func (d digest) then(next digest) digest {
	return digest{d.sum*next.power + next.sum, d.power * next.power}
}

func (d digest) times(n int) digest {
	total := empty
	for ; n > 0; n, d = n/2, d.then(d) {
		if n%2 == 1 {
			total = total.then(d)
		}
	}
	return total
}

// digestOf hashes the types in the first size bytes of one t.
func digestOf(t *datatype.Type, size int) digest {
	const base = 0x9e3779b97f4a7c15
	total := empty
	for element, n := range t.Signature(1) {
		if size <= 0 {
			break
		}
		n = min(n, (size+element.Size()-1)/element.Size())
		total = total.then(digest{uint64(element.ID()), base}.times(n))
		size = size - n*element.Size()
	}
	return total
}

// SignatureOf returns the signature of the first size bytes of a buffer.
func SignatureOf(b datatype.Buffer, size int) Signature {
	t := b.Type
	s := Signature{Bytes: size, Count: b.Count, Type: t.String(), Packed: t.Element() == datatype.Predefined(abi.TypePacked)}
	if size > 0 {
		s.Hash = digestOf(t, t.Size()).times(size / t.Size()).then(digestOf(t, size%t.Size())).sum
	}
	return s
}
