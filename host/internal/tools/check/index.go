package check

import "slices"

// entry is a value with the bytes that it is about.
type entry[T any] struct {
	extent
	value T
}

// index finds the entries whose bounds overlap some bytes. The first few lie in one list. Each of the others is filed
// by its size and its start, in a bucket at least as wide as itself, so only the buckets at those bytes and
// the one before can hold it.
type index[T any] struct {
	few    []entry[T]
	levels []level[T] // nil until there are more
}

type level[T any] struct {
	buckets   map[int][]entry[T]
	overhangs bool // some entry has reached into the next bucket
}

const fewEntries = 12

var levelShifts = [...]int{4, 7, 10, 13, 17, 21, 25, 40}

// home returns the level and the key of the bucket for an extent.
func (x *index[T]) home(e extent) (*level[T], int) {
	if x.levels == nil {
		x.levels = make([]level[T], len(levelShifts))
	}
	i := 0
	for e.hi-e.lo > 1<<levelShifts[i] {
		i++
	}
	l, key := &x.levels[i], e.lo>>levelShifts[i]
	l.overhangs = l.overhangs || (e.hi-1)>>levelShifts[i] != key
	return l, key
}

func (x *index[T]) add(e entry[T]) {
	if len(x.few) < fewEntries {
		x.few = append(x.few, e)
		return
	}
	l, key := x.home(e.extent)
	if l.buckets == nil {
		l.buckets = map[int][]entry[T]{}
	}
	l.buckets[key] = append(l.buckets[key], e)
}

// near visits the entries that share bytes with e, and maybe others whose bounds overlap e's,
// in an order that is the same in every run.
// visit may change an entry's value, and nothing else.
func (x *index[T]) near(e extent, visit func(*entry[T])) {
	search(x.few, e, visit)
	for i := range x.levels {
		l := &x.levels[i]
		if len(l.buckets) == 0 {
			continue
		}
		shift, before := levelShifts[i], 0
		if l.overhangs {
			before = 1
		}
		first, last := e.lo>>shift-before, (e.hi-1)>>shift
		if n := last - first; n < 4*len(l.buckets) || e.width < e.stride && (e.hi-e.lo)/e.stride*(1+e.width>>shift) < 4*len(l.buckets) {
			for key := first; key <= last; key++ {
				search(l.buckets[key], e, visit)
				if key < last && e.width < e.stride {
					key = max(key, e.blockAfter((key+1)<<shift)>>shift-before-1) // over the gap
				}
			}
			continue
		}
		var keys []int
		for key := range l.buckets {
			if key >= first && key <= last {
				keys = append(keys, key)
			}
		}
		slices.Sort(keys)
		for _, key := range keys {
			search(l.buckets[key], e, visit)
		}
	}
}

func search[T any](bucket []entry[T], e extent, visit func(*entry[T])) {
	for i := range bucket {
		if other := &bucket[i]; other.lo < e.hi && e.lo < other.hi {
			visit(other)
		}
	}
}

// remove drops the entries with exactly that extent for which gone is true.
func (x *index[T]) remove(e extent, gone func(*T) bool) {
	match := func(other *entry[T]) bool { return other.extent == e && gone(&other.value) }
	x.few = without(x.few, match)
	if x.levels != nil {
		l, key := x.home(e)
		l.sweep(key, match)
	}
}

// sweep drops the entries for which gone is true.
func (x *index[T]) sweep(gone func(*entry[T]) bool) {
	x.few = without(x.few, gone)
	for i := range x.levels {
		l := &x.levels[i]
		for key := range l.buckets {
			l.sweep(key, gone)
		}
		if len(l.buckets) == 0 {
			*l = level[T]{} // a map keeps its room
		}
	}
}

func (l *level[T]) sweep(key int, gone func(*entry[T]) bool) {
	bucket := l.buckets[key]
	if left := without(bucket, gone); len(left) == 0 {
		delete(l.buckets, key)
	} else if len(left) < len(bucket) {
		l.buckets[key] = left
	}
}

// without is slices.DeleteFunc, but does not copy each entry to ask about it.
func without[T any](entries []entry[T], gone func(*entry[T]) bool) []entry[T] {
	kept := 0
	for i := range entries {
		if !gone(&entries[i]) {
			if kept < i {
				entries[kept] = entries[i]
			}
			kept++
		}
	}
	clear(entries[kept:])
	return entries[:kept]
}
