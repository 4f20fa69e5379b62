package check

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"wrun/host/internal/mpi/datatype"
)

func bytesOf(run datatype.Run) map[int]bool {
	set := map[int]bool{}
	for i := range run.Count {
		for k := range run.Len {
			set[run.Addr+i*run.Stride+k] = true
		}
	}
	return set
}

func TestOverlapFindsTheFirstCommonBytes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		usual := rapid.IntRange(-20, 20).Draw(t, "usual stride")
		runs := rapid.Custom(func(t *rapid.T) datatype.Run {
			return datatype.Run{
				Addr: rapid.IntRange(0, 60).Draw(t, "addr"), Len: rapid.IntRange(1, 9).Draw(t, "len"), Count: rapid.IntRange(1, 30).Draw(t, "count"),
				Stride: rapid.OneOf(rapid.Just(usual), rapid.IntRange(-20, 20)).Draw(t, "stride"),
			}
		})
		for range 20 {
			a, b := runs.Draw(t, "a"), runs.Draw(t, "b")
			inA, inB := bytesOf(a), bytesOf(b)
			var common []int
			for at := range inA {
				if inB[at] {
					common = append(common, at)
				}
			}
			lo, hi, ok := overlap(extentOf(a), extentOf(b))
			if ok != (len(common) > 0) || ok && lo != slices.Min(common) {
				t.Fatalf("%v and %v: got %d, %v; they share %v", a, b, lo, ok, common)
			}
			for at := lo; ok && at <= hi; at++ {
				if (inA[at] && inB[at]) != (at < hi) {
					t.Fatalf("%v and %v: got %d to %d, which is wrong at %d", a, b, lo, hi, at)
				}
			}
		}
	})
}

func TestIndexIsLikeAList(t *testing.T) {
	extents := rapid.Custom(func(t *rapid.T) extent {
		scale := 1 << rapid.IntRange(2, 31).Draw(t, "scale")
		lo := rapid.IntRange(-scale, 2*scale).Draw(t, "lo") // an access may start before a shared window
		return extentOf(datatype.Run{
			Addr: lo, Len: rapid.IntRange(1, scale).Draw(t, "size"), Count: rapid.IntRange(1, 4).Draw(t, "count"), Stride: rapid.IntRange(0, scale).Draw(t, "stride"),
		})
	})
	rapid.Check(t, func(t *rapid.T) {
		var x index[int]
		var list []entry[int]
		added := 0
		t.Repeat(map[string]func(*rapid.T){
			"add": func(t *rapid.T) {
				for _, e := range rapid.SliceOfN(extents, 1, 10).Draw(t, "extents") {
					added++
					x.add(entry[int]{e, added})
					list = append(list, entry[int]{e, added})
				}
			},
			"remove": func(t *rapid.T) {
				if len(list) > 0 {
					i := rapid.IntRange(0, len(list)-1).Draw(t, "which")
					x.remove(list[i].extent, func(value *int) bool { return *value == list[i].value })
					list = slices.Delete(list, i, i+1)
				}
			},
			"sweep": func(t *rapid.T) {
				every := rapid.IntRange(1, 9).Draw(t, "every")
				x.sweep(func(e *entry[int]) bool { return e.value%every == 0 })
				list = slices.DeleteFunc(list, func(e entry[int]) bool { return e.value%every == 0 })
			},
			"": func(t *rapid.T) {
				query := extents.Draw(t, "query")
				var got, want []int
				meets := func(e extent) bool { _, _, ok := overlap(e, query); return ok }
				x.near(query, func(e *entry[int]) {
					if meets(e.extent) {
						got = append(got, e.value)
					}
				})
				for _, e := range list {
					if meets(e.extent) {
						want = append(want, e.value)
					}
				}
				slices.Sort(got)
				if !slices.Equal(got, want) {
					t.Fatalf("near %v: got %v, want %v", query, got, want)
				}
			},
		})
	})
}
