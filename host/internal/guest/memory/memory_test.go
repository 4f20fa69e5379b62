package memory

import "testing"

func reserve(t *testing.T, pages uint64) *Linear {
	t.Helper()
	l, err := Reserve(16 * PageSize)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(l.Release)
	l.Reallocate(pages * PageSize)
	return l
}

func segment(t *testing.T, size int) *Segment {
	t.Helper()
	s, err := NewSegment(size)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

func TestGrowingNeverMoves(t *testing.T) {
	l := reserve(t, 1)
	early := l.Bytes()
	l.Reallocate(16 * PageSize)[7] = 42
	if early[7] != 42 {
		t.Error("a slice from before the growth is no longer the memory")
	}
	if l.Reallocate(17*PageSize) != nil || len(l.Bytes()) != 16*PageSize {
		t.Error("the memory grew past its reservation")
	}
}

func TestSegmentIsSharedUntilUnmapped(t *testing.T) {
	a, b, s := reserve(t, 4), reserve(t, 4), segment(t, PageSize+1)
	before := mappings.Load()
	if err := a.Map(PageSize, s); err != nil {
		t.Fatal(err)
	}
	if err := b.Map(2*PageSize, s); err != nil {
		t.Fatal(err)
	}
	s.Seal()
	a.Bytes()[2*PageSize] = 9
	if b.Bytes()[3*PageSize] != 9 || s.Bytes()[PageSize] != 9 {
		t.Error("a store did not reach the other mappings")
	}
	if err := a.Unmap(PageSize, PageSize+1); err != nil {
		t.Fatal(err)
	}
	if a.Bytes()[2*PageSize] != 0 || b.Bytes()[3*PageSize] != 9 {
		t.Error("unmapping must clear one memory and leave the other")
	}
	if got := mappings.Load() - before; got != mappingsPerMap {
		t.Errorf("counted %d mappings, want %d", got, mappingsPerMap)
	}
}

func TestMapRefusesWhatWouldLeaveTheMemory(t *testing.T) {
	l, s := reserve(t, 2), segment(t, 2*PageSize)
	for _, at := range []Ptr{1, PageSize, MaxSize} {
		if l.Map(at, s) == nil {
			t.Errorf("mapped at %#x", at)
		}
	}
	l.Bytes()[0] = 5
	s.Seal()
	if l.Map(0, s) == nil || l.Bytes()[0] != 5 {
		t.Error("a sealed segment must fail to map, and change nothing")
	}
}
