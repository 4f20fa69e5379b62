package fileview

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"wrun/abi"
	"wrun/host/internal/mpi/datatype"
)

var short = datatype.Predefined(abi.TypeShort)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func tempFile(t *testing.T) *os.File {
	f := must(os.Create(filepath.Join(t.TempDir(), "data")))
	t.Cleanup(func() { f.Close() })
	return f
}

// drawView returns a view of shorts, and the place in the file of the short at an offset.
func drawView(t *rapid.T) (View, func(offset int) int) {
	var cells []int
	end := 0
	for _, gap := range rapid.SliceOfN(rapid.IntRange(0, 3), 1, 6).Draw(t, "gaps") {
		cells, end = append(cells, end+gap), end+gap+1
	}
	extent := 2*end + rapid.SampledFrom([]int{0, 2, 5000}).Draw(t, "padding")
	v := View{
		Disp: rapid.IntRange(0, 9).Draw(t, "disp"), Etype: short, External: rapid.Bool().Draw(t, "external"),
		Filetype: must(datatype.Resized(must(datatype.IndexedBlock(1, cells, short)), 0, extent)),
	}
	return v, func(offset int) int { return v.Disp + offset/len(cells)*extent + 2*cells[offset%len(cells)] }
}

func TestAccessFollowsTheView(t *testing.T) {
	f := tempFile(t)
	rapid.Check(t, func(t *rapid.T) {
		view, place := drawView(t)
		offset, count := rapid.IntRange(0, 9).Draw(t, "offset"), rapid.IntRange(1, 30).Draw(t, "count")*rapid.SampledFrom([]int{1, 1, 9}).Draw(t, "scale")
		stride := 2 * rapid.IntRange(1, 2).Draw(t, "stride")
		mem := rapid.SliceOfN(rapid.Byte(), count*stride, count*stride).Draw(t, "memory")
		buffer := datatype.Buffer{Mem: mem, Count: count, Type: must(datatype.Resized(short, 0, stride))}
		access := Access{View: view, File: f, Mappable: rapid.Bool().Draw(t, "mappable"), Offset: offset, Buffer: buffer, Pause: func() {}}

		want := bytes.Repeat([]byte{'.'}, place(offset+count))
		must(f.WriteAt(want, 0))
		for i := range count {
			copy(want[place(offset+i):], mem[i*stride:][:2])
			if view.External {
				slices.Reverse(want[place(offset+i):][:2])
			}
		}
		if err := access.Write(); err != nil || !bytes.HasPrefix(must(os.ReadFile(f.Name())), want) {
			t.Fatalf("the file differs: %v", err)
		}

		kept := rapid.IntRange(0, count).Draw(t, "kept")
		size := place(offset + kept)
		if err := f.Truncate(int64(size)); err != nil || view.End(size) != offset+kept || must(view.ByteOffset(offset+kept)) != size {
			t.Fatalf("the end is at %d, want %d: %v", view.End(size), offset+kept, err)
		}
		access.Buffer.Mem, want = make([]byte, len(mem)), make([]byte, len(mem))
		for i := range kept {
			copy(want[i*stride:], mem[i*stride:][:2])
		}
		if stored, err := access.Read(); err != nil || stored != 2*kept || !bytes.Equal(access.Buffer.Mem, want) {
			t.Fatalf("read %d bytes, want %d: %v", stored, 2*kept, err)
		}
	})
}

func TestLongAccessesPause(t *testing.T) {
	blocks := must(datatype.Vector(5, step/4, step/4+1, short))
	mem := bytes.Repeat([]byte("0123456"), blocks.Extent()/7+1)
	pauses := 0
	access := Access{View: Whole(), File: tempFile(t), Pause: func() { pauses++ }}
	access.Buffer = datatype.Buffer{Mem: mem, Count: 1, Type: blocks}
	want, got := make([]byte, blocks.Size()), make([]byte, blocks.Size())
	access.Buffer.Pack(want, 0)
	if err := access.Write(); err != nil {
		t.Fatal(err)
	}
	access.Buffer = datatype.Raw(got)
	if _, err := access.Read(); err != nil || !bytes.Equal(got, want) || pauses != 4 {
		t.Errorf("the data differs, or %d pauses are not 4: %v", pauses, err)
	}
}

// The writers share every page, and the file grows under them. Their span takes more than one mapping.
func TestInterleavedWritersKeepEachOthersBlocks(t *testing.T) {
	const writers, pitch, count = 3, 512, mappedSpan/512 + 1000
	f := tempFile(t)
	var group sync.WaitGroup
	for writer := range writers {
		view := View{Disp: 2 * writer, Etype: short, Filetype: must(datatype.Resized(short, 0, pitch))}
		s := must(Access{View: view, File: f, Buffer: datatype.Raw(make([]byte, 2*count))}.stream())
		group.Go(func() {
			if !s.writeMapped(bytes.Repeat([]byte{byte('a' + writer)}, 2*count)) {
				t.Error("the blocks were not mapped")
			}
		})
	}
	group.Wait()
	row := append([]byte("aabbcc"), make([]byte, pitch-2*writers)...)
	if !bytes.Equal(must(os.ReadFile(f.Name())), bytes.Repeat(row, count)[:(count-1)*pitch+2*writers]) {
		t.Error("the file differs")
	}
}

func TestBadViewsAndOffsets(t *testing.T) {
	view := func(lengths, disps []int) View {
		return View{Etype: short, Filetype: must(datatype.Indexed(lengths, disps, short))}
	}
	overlapping := view([]int{3, 1}, []int{0, 1})
	if overlapping.Check(true) == nil || overlapping.Check(false) != nil {
		t.Error("blocks may overlap in a read-only file alone")
	}
	if view([]int{1, 1}, []int{3, 0}).Check(false) == nil || view([]int{1}, []int{-1}).Check(false) == nil {
		t.Error("a decreasing or negative displacement passed")
	}
	for _, offset := range []int{-1, math.MaxInt, math.MaxInt / 3} {
		if at, err := view([]int{1, 1}, []int{0, 9}).ByteOffset(offset); err == nil {
			t.Errorf("the offset %d is at %d", offset, at)
		}
	}
}
