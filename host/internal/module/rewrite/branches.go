package rewrite

import "wrun/host/internal/module/wasm"

// wazero joins a comparison to its branch only if nothing else leads where the branch does. Otherwise it
// spends three more instructions, and at a loop's end a second jump. So each such br_if gets a block of its own:
//
//	to a loop's head:  if  br $head  end
//	forward:           block $on  block $off  br_if $off  br $on  end  br $target  end
//
// wazero lays code out in the order in which it begins, so the second form keeps the way on straight.

// destination is what separateBranches knows about one label.
type destination struct {
	loop, empty bool // empty: a branch to it carries no values
	ways        int
}

// addLanding returns the Index of a br_if that runs code on its way. The code must change nothing, since
// no pass before the last one sees it. It can give a local its value afresh, so that wazero need not keep the old one.
func (f *function) addLanding(code []wasm.Instr) uint32 {
	f.landings = append(f.landings, code)
	return uint32(len(f.landings))
}

// separateBranches is the last pass, so what it adds costs no steps.
func (f *function) separateBranches() {
	code := f.begin()
	destinations := surveyBranches(code, f.Labels)
	for i, in := range code {
		to := destinations[in.Label]
		f.at = in.At
		switch {
		case in.Op != wasm.BrIf || !to.empty || to.ways < 2:
			f.keep(in)
		case to.loop:
			taken := f.NewLabel()
			f.emit(labelled(wasm.If, taken), labelled(wasm.Br, in.Label), labelled(wasm.End, taken))
		case in.Index > 0:
			f.branchAside(in.Label, f.landings[in.Index-1])
		case code[i-1].Op.Compares():
			f.branchAside(in.Label, nil)
		default:
			f.keep(in)
		}
	}
}

func (f *function) branchAside(target wasm.Label, landing []wasm.Instr) {
	on, off := f.NewLabel(), f.NewLabel()
	f.emit(wasm.Instr{Op: wasm.Block, Label: on, Value: int64(f.takesCondition)}, wasm.Instr{Op: wasm.Block, Label: off, Value: int64(f.takesCondition)},
		labelled(wasm.BrIf, off), labelled(wasm.Br, on), labelled(wasm.End, off))
	f.emit(landing...)
	f.emit(labelled(wasm.Br, target), labelled(wasm.End, on))
}

func surveyBranches(code []wasm.Instr, labels int) []destination {
	destinations := make([]destination, labels)
	for i, in := range code {
		switch to := &destinations[in.Label]; in.Op {
		case wasm.Loop:
			*to = destination{loop: true, empty: in.Value < 0, ways: 1}
		case wasm.Block:
			to.empty = in.Value == wasm.EmptyBlock
		case wasm.If:
			*to = destination{empty: in.Value == wasm.EmptyBlock, ways: 1}
		case wasm.Br, wasm.BrIf:
			to.ways++
		case wasm.End:
			if i > 0 && !to.loop && fallsThrough(code[i-1].Op) {
				to.ways++
			}
		}
		for _, t := range in.Targets {
			destinations[t.Label].ways++
		}
	}
	return destinations
}

func fallsThrough(op wasm.Op) bool {
	return op != wasm.Br && op != wasm.BrTable && op != wasm.Return && op != wasm.Unreachable
}
