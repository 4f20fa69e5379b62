package check

import "slices"

// index finds the records whose bounds overlap some bytes. A record is filed by its size and its start,
// in a bucket at least as wide as itself, so only the buckets at those bytes and the one before can hold it.
type index struct {
	levels [len(levelShifts)]map[int][]*record
}

var levelShifts = [...]int{7, 11, 15, 19, 23, 27, 40}

func (x *index) bucket(e extent) (level map[int][]*record, key int) {
	i := 0
	for e.hi-e.lo > 1<<levelShifts[i] {
		i++
	}
	if x.levels[i] == nil {
		x.levels[i] = map[int][]*record{}
	}
	return x.levels[i], e.lo >> levelShifts[i]
}

// put files a copy of r, in place of one that it makes needless. It reports whether the index grew.
func (x *index) put(r *record) bool {
	level, key := x.bucket(r.extent)
	for _, old := range level[key] {
		if r.replaces(old) {
			*old = *r
			return false
		}
	}
	level[key] = append(level[key], new(*r))
	return true
}

// near visits the records whose bounds overlap those of e.
func (x *index) near(e extent, visit func(*record)) {
	search := func(bucket []*record) {
		for _, r := range bucket {
			if r.lo < e.hi && e.lo < r.hi {
				visit(r)
			}
		}
	}
	for i, level := range x.levels {
		first, last := e.lo>>levelShifts[i]-1, (e.hi-1)>>levelShifts[i]
		if len(level) > last-first {
			for key := first; key <= last; key++ {
				search(level[key])
			}
			continue
		}
		// In order, so that which race is reported first does not change from run to run.
		var room [8]int
		keys := room[:0]
		for key := range level {
			if key >= first && key <= last {
				keys = append(keys, key)
			}
		}
		slices.Sort(keys)
		for _, key := range keys {
			search(level[key])
		}
	}
}

// remove drops the records in the bucket of e for which gone is true.
func (x *index) remove(e extent, gone func(*record) bool) {
	level, key := x.bucket(e)
	sweepBucket(level, key, gone)
}

// sweep drops the records for which gone is true, and returns how many are left.
func (x *index) sweep(gone func(*record) bool) (left int) {
	for _, level := range x.levels {
		for key := range level {
			left += sweepBucket(level, key, gone)
		}
	}
	return left
}

func sweepBucket(level map[int][]*record, key int, gone func(*record) bool) int {
	if level[key] = slices.DeleteFunc(level[key], gone); len(level[key]) == 0 {
		delete(level, key)
	}
	return len(level[key])
}
