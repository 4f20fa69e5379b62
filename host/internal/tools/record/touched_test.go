package record

import (
	"maps"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"wrun/host/internal/job"
	"wrun/host/internal/mpi/datatype"
)

// byteSets holds the bytes of each source.
type byteSets map[source][]bool

func (b byteSets) add(s source, run datatype.Run) {
	for i := range run.Count {
		at := run.Addr + i*run.Stride
		if more := at + run.Len - len(b[s]); more > 0 {
			b[s] = append(b[s], make([]bool, more)...)
		}
		for k := range run.Len {
			b[s][at+k] = true
		}
	}
}

func (b byteSets) addAll(site job.Site, write bool, runs []datatype.Run) {
	for _, run := range runs {
		b.add(sourceAt(site, write), run)
	}
}

func TestDrainGivesExactlyTheBytesAdded(t *testing.T) {
	var all touched // used again, as a rank's is
	rapid.Check(t, func(t *rapid.T) {
		got, want := byteSets{}, byteSets{}
		for range rapid.IntRange(0, 20).Draw(t, "runs") {
			s := source(rapid.IntRange(2, 7).Draw(t, "source"))
			run := datatype.Run{
				Addr:   rapid.IntRange(0, 5).Draw(t, "page")*pageSize + rapid.IntRange(pageSize-70, pageSize+70).Draw(t, "addr"),
				Len:    rapid.SampledFrom([]int{1, 3, 8, 64, 65, longBlock}).Draw(t, "len"),
				Count:  rapid.SampledFrom([]int{1, 2, 5, longRun, longRun + 1}).Draw(t, "count"),
				Stride: rapid.SampledFrom([]int{0, 8, 16, 100}).Draw(t, "stride"),
			}
			all.add(s, run)
			want.add(s, run)
		}
		all.drain(got.addAll)
		if !maps.EqualFunc(got, want, slices.Equal) {
			t.Fatal("the runs hold other bytes")
		}
	})
}

func TestRunsAreFew(t *testing.T) {
	for name, c := range map[string]struct {
		n    int
		nth  func(i int) datatype.Run
		want datatype.Run
	}{
		"shuffled elements":   {5000, func(i int) datatype.Run { return solid(i*7%5000*4, 4) }, solid(0, 20000)},
		"a column":            {50, func(i int) datatype.Run { return solid(8+i*10000, 8) }, datatype.Run{Addr: 8, Len: 8, Count: 50, Stride: 10000}},
		"inner rows":          {50, func(i int) datatype.Run { return solid(8+i*1024, 1008) }, datatype.Run{Addr: 8, Len: 1008, Count: 50, Stride: 1024}},
		"all columns":         {10, func(i int) datatype.Run { return datatype.Run{Addr: i * 8, Len: 8, Count: 100, Stride: 80} }, solid(0, 8000)},
		"a loop and its tail": {2, func(i int) datatype.Run { return solid(i*100000, 100000-i*99990) }, solid(0, 100010)},
	} {
		var all touched
		for i := range c.n {
			all.add(sourceAt(1, false), c.nth(i))
		}
		var got []datatype.Run
		all.drain(func(_ job.Site, _ bool, runs []datatype.Run) { got = append(got, runs...) })
		if !reflect.DeepEqual(got, []datatype.Run{c.want}) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestLastingBytesStayWatched(t *testing.T) {
	w := watched{now: make(bitmap, 1<<12), lasting: make(bitmap, 1<<12)}
	w.Watch(100, 104, true)
	for i := range 2 * maxLent {
		w.Watch(16*i, 16*i+4, false)
	}
	if !w.any(16*maxLent+16, 16*maxLent+17) || w.any(4, 16) {
		t.Error("other bytes are watched than were lent")
	}
	w.Unwatch()
	if w.any(0, 100) || !w.any(103, 104) || w.any(104, 1<<16) {
		t.Error("other bytes are left than the lasting ones")
	}
}
