package rewrite

import (
	"cmp"
	"slices"

	"wrun/host/internal/module/wasm"
)

// In a checked module, a round of an unrolled loop first looks at the shadow of all that it may touch, with one branch.
// If any of that is remarkable, or a value is unset, the original loop takes over, and checks each access.

// extent is some bytes, counted from an array's base.
type extent struct{ from, to int64 }

// clearShadow branches to slow unless the arrays' bytes are unremarkable for a round. Watched ones are left to the walks.
func (u *unroller) clearShadow(r round) {
	u.emit(vectorOf(0))
	for _, a := range r.arrays {
		for _, e := range a.extents(r) {
			u.gatherShadow(a.base, e)
		}
	}
	u.emit(vectorOf(Watched-1), op(wasm.V128And), op(wasm.V128AnyTrue))
	u.emit(wasm.Instr{Op: wasm.BrIf, Label: r.slow, High: roundMark})
	u.inputs[r.slow] = readFirst(r.body)
}

// readFirst returns the locals that some code reads before it assigns them.
func readFirst(code []wasm.Instr) (locals []uint32) {
	seen := map[uint32]bool{}
	for _, in := range code {
		if in.Op == wasm.LocalGet && !seen[in.Index] {
			locals = append(locals, in.Index)
		}
		if in.Op == wasm.LocalGet || in.Op == wasm.LocalSet || in.Op == wasm.LocalTee {
			seen[in.Index] = true
		}
	}
	return locals
}

// guardRound adds to the condition of that branch whether any of the round's inputs is unset.
// The round then needs no call to report one, and wazero keeps its values in registers.
func (t *taint) guardRound(branch wasm.Instr) {
	var twins origins
	for _, local := range t.inputs[branch.Label] {
		twins = append(twins, t.twin(local))
	}
	t.pop(1)
	t.orAny(twins)
	t.follow(branch, t.twins)
	for _, twin := range twins {
		t.learn(twin, nil)
	}
}

// gatherShadow adds the bits of an extent's shadow to the topmost vector. Its last load may overlap the one before.
func (u *unroller) gatherShadow(base uint32, e extent) {
	loads := map[int64]wasm.Op{16: wasm.V128Load, 8: wasm.V128Load64Zero, 4: wasm.V128Load32Zero, 2: wasm.V128Load16Splat, 1: wasm.V128Load8Splat}
	width := int64(wasm.MaxAccess)
	for width > e.to-e.from {
		width /= 2
	}
	for at := e.from; at < e.to; at += width {
		offset := ShadowAt + min(at, e.to-width)
		u.emit(get(base), wasm.Instr{Op: loads[width], Index: uint32(offset), High: uncheckedMark}, op(wasm.V128Or))
	}
}

// extents returns what a round touches of an array, in order and joined.
func (a *array) extents(r round) []extent {
	var all []extent
	for _, acc := range a.accesses {
		in := r.body[acc.place]
		if in.High&uncheckedMark != 0 {
			continue
		}
		access, _ := in.Op.Access()
		for n := range r.copies {
			from := int64(in.Index) + acc.address.value.constant + int64(n)*a.stride - a.low
			all = append(all, extent{from, from + int64(access.Width)})
		}
	}
	slices.SortFunc(all, func(a, b extent) int { return cmp.Compare(a.from, b.from) })
	var joined []extent
	for _, e := range all {
		last := len(joined) - 1
		if last >= 0 && e.from <= joined[last].to {
			joined[last].to = max(joined[last].to, e.to)
		} else {
			joined = append(joined, e)
		}
	}
	return joined
}
