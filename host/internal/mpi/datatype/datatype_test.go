package datatype

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"testing"

	"wrun/abi"
)

var intType, doubleType = Predefined(abi.TypeInt), Predefined(abi.TypeDouble)

func must(t *Type, err error) *Type {
	if err != nil {
		panic(err)
	}
	return t
}

func TestPairsHaveTheLayoutOfTheirCStructs(t *testing.T) {
	for handle, want := range map[int32][2]int{
		abi.TypeFloatInt: {8, 8}, abi.TypeDoubleInt: {12, 16}, abi.TypeLongInt: {12, 16}, abi.TypeShortInt: {6, 8}, abi.TypeLongDoubleInt: {20, 32},
	} {
		pair := Predefined(handle)
		if got := [2]int{pair.Size(), pair.Extent()}; got != want {
			t.Errorf("%v has size and extent %v, want %v", pair, got, want)
		}
		if got := must(Vector(2, 1, 3, pair)).Element(); got != pair {
			t.Errorf("a vector of %v is made of %v", pair, got)
		}
	}
}

func TestExternal32IsBigEndianWithFixedSizes(t *testing.T) {
	types := []*Type{Predefined(abi.TypeShort), ilp32.Lookup(abi.TypeAint), Predefined(abi.TypeCFloatComplex), Predefined(abi.TypeWchar)}
	record := must(Struct([]int{1, 1, 1, 1}, []int{0, 2, 6, 14}, types))
	mem := []byte{1, 2, 0xfe, 0xff, 0xff, 0xff, 1, 2, 3, 4, 5, 6, 7, 8, 'a', 0, 0, 0}
	want := []byte{2, 1, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xfe, 4, 3, 2, 1, 8, 7, 6, 5, 0, 'a'}
	var got bytes.Buffer
	if err := (Buffer{Mem: mem, Count: 1, Type: record}).PackExternal(&got); !bytes.Equal(got.Bytes(), want) {
		t.Errorf("got %x, want %x: %v", got.Bytes(), want, err)
	}
}

func TestLongFollowsTheLayoutButNotInExternal32(t *testing.T) {
	for _, layout := range []abi.Layout{abi.Wasm32, abi.Wasm64} {
		long := SetFor(layout).Lookup(abi.TypeLong)
		if long.Size() != layout.PointerSize || Predefined(long.ID()) != long {
			t.Errorf("%s: MPI_LONG has %d bytes and the ID %#x", layout.ImportModule, long.Size(), long.ID())
		}
		value := Buffer{Mem: make([]byte, long.Size()), Count: 1, Type: long}
		_, err := value.UnpackExternal(bytes.NewReader([]byte{0xff, 0xff, 0xff, 0xfe}))
		want := []byte{0xfe, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff}[:long.Size()]
		if err != nil || !bytes.Equal(value.Mem, want) {
			t.Errorf("%s: -2 was read as %x: %v", layout.ImportModule, value.Mem, err)
		}
	}
}

func TestPlansDoNotGrowWithTheElementCount(t *testing.T) {
	const n = 1 << 19
	cube := must(Subarray([]int{n, n, n}, []int{n - 2, n - 2, n - 2}, []int{1, 1, 1}, abi.OrderC, doubleType))
	var runs []Run
	(&Buffer{Count: 1, Type: cube}).Runs(cube.Size()-8, 8, func(r Run) { runs = append(runs, r) })
	if want := 8 * (n*n*n - n*n - n - 2); len(runs) != 1 || runs[0].Addr != want || runs[0].Len != 8 {
		t.Errorf("the last cell is at %+v, want %d", runs, want)
	}
	if regular := must(IndexedBlock(2, []int{0, 5, 10, 15}, intType)); regular.plan[0].parts != nil {
		t.Errorf("a regular indexed type has the plan %+v", regular.plan)
	}
}

func TestBadTypesAreRefused(t *testing.T) {
	deep := intType
	for range MaxDepth {
		deep = must(Dup(deep))
	}
	reason := func(_ *Type, err error) string { return fmt.Sprint(err) }
	block := []Distribution{{Cells: 9, Kind: abi.DistributeBlock, Block: 2, Processes: 4}}
	for _, c := range [][2]string{
		{reason(Contiguous(-1, intType)), "count -1"},
		{reason(Indexed([]int{-2}, []int{0}, intType)), "length -2"},
		{reason(Contiguous(math.MaxInt/2, intType)), "64 bits"},
		{reason(HVector(3, 1, math.MinInt/2, intType)), "64 bits"},
		{reason(Resized(intType, 1, math.MaxInt)), "64 bits"},
		{reason(Subarray([]int{4}, []int{3}, []int{2}, abi.OrderC, intType)), "do not fit"},
		{reason(Subarray([]int{4}, []int{1}, []int{2}, 0, intType)), "order"},
		{reason(Darray(4, 0, block, abi.OrderC, intType)), "cannot deal"},
		{reason(Darray(8, 0, block, abi.OrderC, intType)), "grid"},
		{reason(Dup(deep)), "nests more than"},
	} {
		if !strings.Contains(c[0], c[1]) {
			t.Errorf("got the error %q, want one with %q", c[0], c[1])
		}
	}
	if _, _, ok := must(Resized(intType, 0, 0)).Span(math.MaxInt / 2); ok {
		t.Error("a packed size past 64 bits has a span")
	}
}

func TestCopyDoesNotAllocate(t *testing.T) {
	column := must(Vector(100, 1, 2, Predefined(abi.TypeDoubleInt)))
	dst := Buffer{Mem: make([]byte, 1<<16), Count: 9, Type: column}
	src := Buffer{Mem: make([]byte, 1<<16), Count: 9, Type: column}
	if n := testing.AllocsPerRun(10, func() { Copy(&dst, &src, src.Size()-1) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkPack(b *testing.B) {
	const n = 4096
	scattered := make([]int, n)
	for i := range scattered {
		scattered[i] = 4*i + i*i%3
	}
	record := must(Struct([]int{1, 3, 1}, []int{0, 8, 40}, []*Type{intType, doubleType, intType}))
	for name, t := range map[string]*Type{
		"column":  must(Vector(n, 1, 4, doubleType)),
		"face":    must(Subarray([]int{64, 64, 64}, []int{62, 62, 2}, []int{1, 1, 1}, abi.OrderC, doubleType)),
		"indexed": must(IndexedBlock(1, scattered, doubleType)),
		"records": must(Contiguous(n, record)),
	} {
		b.Run(name, func(b *testing.B) {
			buffer, packed := Buffer{Mem: make([]byte, t.Extent()), Count: 1, Type: t}, make([]byte, t.Size())
			b.SetBytes(int64(len(packed)))
			for b.Loop() {
				buffer.Pack(packed, 0)
			}
		})
	}
}
