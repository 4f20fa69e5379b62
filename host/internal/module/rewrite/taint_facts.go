package rewrite

import (
	"slices"
	"sort"

	"wrun/host/internal/module/wasm"
)

// facts is what the taint pass knows of twins at the current instruction, on every path that leads there:
// that one is 0, or that it is made from certain others. That spares most checks, and most computing of origins.
type facts struct {
	all         []fact                  // in the order in which they were learnt
	latest      map[uint32]int          // by twin: its entry in all
	time        int                     // counts the facts that have been learnt
	versions    map[uint32]int          // by twin: how often it has been assigned
	firstBranch []int                   // by label: the time when a path first left for the block's end, plus 1
	inLoop      map[wasm.Label][]uint32 // the locals that each loop assigns
}

type fact struct {
	twin     uint32
	madeFrom origins
	time     int
	versions int // the sum of theirs, which changes when any of them does
}

func newFacts(code []wasm.Instr, labels int) facts {
	f := facts{latest: map[uint32]int{}, versions: map[uint32]int{}, firstBranch: make([]int, labels), inLoop: map[wasm.Label][]uint32{}}
	var assigned []uint32
	starts := map[wasm.Label]int{}
	for _, in := range code {
		switch in.Op {
		case wasm.Loop:
			starts[in.Label] = len(assigned)
		case wasm.LocalSet, wasm.LocalTee:
			assigned = append(assigned, in.Index)
		case wasm.End:
			if start, isLoop := starts[in.Label]; isLoop {
				f.inLoop[in.Label] = assigned[start:]
			}
		}
	}
	return f
}

func (f *facts) versionOf(o origins) (sum int) {
	for _, twin := range o {
		sum += f.versions[twin]
	}
	return sum
}

func (f *facts) learn(twin uint32, madeFrom origins) {
	f.latest[twin] = len(f.all)
	f.all = append(f.all, fact{twin, madeFrom, f.time, f.versionOf(madeFrom)})
	f.time++
}

func (f *facts) assigned(twin uint32) {
	f.versions[twin]++
	delete(f.latest, twin)
}

// recall returns what a twin is made from, if that is known.
func (f *facts) recall(twin uint32) (origins, bool) {
	i, ok := f.latest[twin]
	if !ok || i >= len(f.all) || f.all[i].twin != twin || f.all[i].versions != f.versionOf(f.all[i].madeFrom) {
		return nil, false
	}
	return f.all[i].madeFrom, true
}

// withoutSet leaves out the twins that are known to be 0.
func (f *facts) withoutSet(o origins) origins {
	return slices.DeleteFunc(slices.Clone(o), func(twin uint32) bool {
		madeFrom, known := f.recall(twin)
		return known && len(madeFrom) == 0
	})
}

// follow goes past an instruction of the block structure.
func (f *facts) follow(in wasm.Instr, twins map[uint32]uint32) {
	switch in.Op {
	case wasm.Loop:
		f.enterLoop(in.Label, twins)
	case wasm.If, wasm.Br, wasm.BrIf:
		f.branch(in.Label)
	case wasm.BrTable:
		for _, to := range in.Targets {
			f.branch(to.Label)
		}
	case wasm.Else, wasm.End:
		// Paths meet here, and some of them skipped what was learnt since.
		if _, isLoop := f.inLoop[in.Label]; !isLoop && f.firstBranch[in.Label] > 0 {
			f.forget(f.firstBranch[in.Label] - 1)
		}
	}
}

// forget drops the facts from a time on.
func (f *facts) forget(since int) {
	f.all = f.all[:sort.Search(len(f.all), func(i int) bool { return f.all[i].time >= since })]
}

// enterLoop keeps only that a local is set, and only if the loop does not assign it.
func (f *facts) enterLoop(loop wasm.Label, twins map[uint32]uint32) {
	for _, local := range f.inLoop[loop] {
		if twin, ok := twins[local]; ok {
			delete(f.latest, twin)
		}
	}
	isLocals := map[uint32]bool{}
	for _, twin := range twins {
		isLocals[twin] = true
	}
	for twin := range f.latest {
		if madeFrom, known := f.recall(twin); !known || len(madeFrom) > 0 || !isLocals[twin] {
			delete(f.latest, twin)
		}
	}
}

func (f *facts) branch(to wasm.Label) {
	if f.firstBranch[to] == 0 {
		f.firstBranch[to] = f.time + 1
	}
}
