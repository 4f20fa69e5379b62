package datatype

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// sample is a buffer in random memory that is just large enough, and its model.
type sample struct {
	Buffer
	entries   typeMap
	addresses []int
}

func (g generator) sample() sample {
	t, m := g.draw(3)
	count := g.between(0, max(1, 1000/(len(m)+1)))
	lo, hi, ok := t.Span(count)
	if !ok {
		g.Fatal("the span overflows")
	}
	if hi-lo > 1<<20 {
		count = 0
		lo, hi = 0, 0
	}
	entries := m.times(count, -lo).data()
	return sample{Buffer{Mem: g.noise(hi - lo), Addr: -lo, Count: count, Type: t}, entries, entries.addresses()}
}

func (g generator) noise(n int) []byte {
	b := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{byte(g.between(0, 255))}).Read(b)
	return b
}

func (s sample) gather(offset, n int) (packed []byte) {
	for _, addr := range s.addresses[offset : offset+n] {
		packed = append(packed, s.Mem[addr])
	}
	return packed
}

// scatter returns the memory as it should be once packed is stored. ok is false
// if entries overlap, which the standard forbids in a receive buffer.
func (s sample) scatter(packed []byte, offset int) (mem []byte, ok bool) {
	mem = slices.Clone(s.Mem)
	for i, b := range packed {
		mem[s.addresses[offset+i]] = b
	}
	return mem, len(slices.Compact(slices.Sorted(slices.Values(s.addresses)))) == len(s.addresses)
}

func TestBoundsFollowTheTypeMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		typ, m := generator{t}.draw(3)
		lb, ub := m.bounds()
		addresses := m.addresses()
		want := [5]int{len(addresses), lb, ub - lb}
		if len(addresses) > 0 {
			want[3], want[4] = slices.Min(addresses), slices.Max(addresses)+1-slices.Min(addresses)
		}
		if got := [5]int{typ.Size(), typ.LB(), typ.Extent(), typ.TrueLB(), typ.TrueExtent()}; got != want {
			t.Fatalf("size, bounds and true bounds are %v, want %v", got, want)
		}
		ascending := slices.IsSorted(addresses) && len(slices.Compact(addresses)) == len(addresses)
		if (typ.Order() == Ascending) != ascending {
			t.Fatalf("the order is %d, but ascending is %v", typ.Order(), ascending)
		}
	})
}

func TestAnyPartOfTheStreamMoves(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := generator{t}
		s := g.sample()
		offset := g.between(0, s.Size())
		n := s.Size() - offset - g.between(0, s.Size()-offset)

		var addresses []int
		s.Runs(offset, n, func(r Run) {
			for i := range r.Count * r.Len {
				addresses = append(addresses, r.Addr+i/r.Len*r.Stride+i%r.Len)
			}
		})
		if !slices.Equal(addresses, s.addresses[offset:offset+n]) {
			t.Fatal("Runs differs from the type map")
		}
		packed := make([]byte, n)
		s.Pack(packed, offset)
		if !bytes.Equal(packed, s.gather(offset, n)) {
			t.Fatal("Pack differs from the type map")
		}
		packed = g.noise(n)
		want, ok := s.scatter(packed, offset)
		s.Unpack(packed, offset)
		if ok && !bytes.Equal(s.Mem, want) {
			t.Fatal("Unpack differs from the type map")
		}
	})
}

func TestCopyBetweenTypes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		dst, src := generator{t}.sample(), generator{t}.sample()
		n := min(dst.Size(), src.Size())
		want, ok := dst.scatter(src.gather(0, n), 0)
		Copy(&dst.Buffer, &src.Buffer, n)
		if ok && !bytes.Equal(dst.Mem, want) {
			t.Fatal("Copy differs from the type maps")
		}
	})
}

func TestSignatureAndElementCounts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := generator{t}.sample()
		var signature []*Type
		for basic, n := range s.Type.Signature(s.Count) {
			signature = append(signature, slices.Repeat([]*Type{basic}, n)...)
		}
		if !slices.EqualFunc(signature, s.entries, func(t *Type, e entry) bool { return t == e.t }) {
			t.Fatal("Signature differs from the type map")
		}
		size := 0
		for i, e := range s.entries {
			size += e.t.size
			n, whole := s.Type.Elements(size)
			back, _ := s.Type.ElementBytes(n)
			if _, cut := s.Type.Elements(size - 1); n != i+1 || !whole || back != size || cut != (e.t.size == 1) {
				t.Fatalf("%d bytes give %d elements and then %d bytes, want %d elements", size, n, back, i+1)
			}
		}
	})
}

func TestExternal32RoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := generator{t}.sample()
		want := s.gather(0, s.Size())
		var external bytes.Buffer
		if err := s.PackExternal(&external); err != nil || external.Len() != s.Count*s.Type.ExternalSize() {
			t.Fatalf("packed %d bytes: %v", external.Len(), err)
		}
		clear(s.Mem)
		if n, err := s.UnpackExternal(&external); n != s.Size() || !bytes.Equal(s.gather(0, n), want) {
			t.Fatalf("the data changed: unpacked %d bytes: %v", n, err)
		}
	})
}
