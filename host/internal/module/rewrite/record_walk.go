package rewrite

import (
	"slices"

	"wrun/host/internal/module/wasm"
)

// Walk stands for accesses that an innermost, call-free loop makes in every iteration, close together, at addresses
// that advance by a constant. They are not reported one by one. Before the loop, an Entry gives the walk's first
// address, and the loop only adds to the global TicksExport.
//
// The loop's exits cut its body into Phases parts, and each part ticks once. So of n ticks from the Entry on,
// (n + Phases - 1 - p) / Phases are those of the part p.
type Walk struct {
	First  bool // of its loop's walks, whose entries follow one another
	Phases int
	Stride int
	Steps  []Step
}

// Step is one access of a Walk.
type Step struct {
	Probe         Probe
	Offset, Width int // from the walk's address
	Phase         int
}

// maxWalkOffset keeps a walk's bounds tight, so that the host can quickly tell that it touches nothing watched.
const maxWalkOffset = 512

// enterLoop emits the entries of the walks of the loop at code[head], and marks their accesses.
// It returns the places before which the loop must tick.
func (r *recorder) enterLoop(code []wasm.Instr, head int) (tickBefore map[int]bool) {
	body := code[head+1:]
	end := slices.IndexFunc(body, func(in wasm.Instr) bool {
		return in.Op == wasm.Loop || in.Op == wasm.End && in.Label == code[head].Label
	})
	if body[end].Op == wasm.Loop || code[head].Value != wasm.EmptyBlock || end > 2*maxLoopSize {
		return nil
	}
	body = repeatingPart(body[:end], code[head].Label)
	it := follow(body, code[head].Label)
	if it == nil {
		return nil
	}
	var walks []Walk
	var starts []linear
	tickBefore = map[int]bool{}
	exits, lastExits := countExits(body), -1
	for _, acc := range it.accesses {
		in, address := body[acc.place], acc.address.value
		stride, ok := it.stride(address, r.addresses)
		if !ok || acc.conditional || in.High&(uncheckedMark|walkedMark) != 0 {
			continue
		}
		if exits[acc.place] != lastExits {
			tickBefore[head+1+acc.place] = true
			lastExits = exits[acc.place]
		}
		address.constant += int64(in.Index)
		i := slices.IndexFunc(starts, func(start linear) bool {
			offset := int(int32(address.constant - start.constant))
			return start.terms == address.terms && max(offset, -offset) <= max(maxWalkOffset, int(stride), -int(stride))
		})
		if i < 0 {
			i = len(starts)
			starts = append(starts, address)
			walks = append(walks, Walk{First: len(walks) == 0, Stride: int(stride)})
		}
		a, _ := in.Op.Access()
		walks[i].Steps = append(walks[i].Steps, Step{r.probeAt(in.At, a.Writes), int(int32(address.constant - starts[i].constant)), a.Width, len(tickBefore) - 1})
		code[head+1+acc.place].High |= walkedMark
	}
	for i, w := range walks {
		r.sum(starts[i], r.addresses)
		r.emit(r.addresses.to32()...)
		r.emit(indexed(wasm.GlobalGet, r.ticks), indexed(wasm.LocalTee, r.temp(wasm.I32, ticksTemp)))
		r.emit(i32(int32(r.probe|walkProbe|Probe(len(r.walks)))), indexed(wasm.Call, r.helpers.log()))
		w.Phases = len(tickBefore)
		r.walks = append(r.walks, w)
	}
	return tickBefore
}

// repeatingPart returns a loop's body up to its last branch to the head. The end of a block that is still open there
// leads out of the loop, so that block's start becomes what it amounts to: nothing, or an exit.
func repeatingPart(body []wasm.Instr, head wasm.Label) []wasm.Instr {
	for n := len(body); n > 0 && (body[n-1].Label != head || body[n-1].Op != wasm.Br && body[n-1].Op != wasm.BrIf); n-- {
		if len(body[n-1].Targets) > 0 { // a table may lead to the head too
			return nil
		}
		body = body[:n-1]
	}
	body = slices.Clone(body)
	closed := map[wasm.Label]bool{}
	for i, in := range slices.Backward(body) {
		switch {
		case in.Op == wasm.End || closed[in.Label]:
			closed[in.Label] = true
		case in.Op == wasm.Block && in.Value == wasm.EmptyBlock:
			body[i].Op = wasm.Nop
		case in.Op == wasm.If && in.Value == wasm.EmptyBlock:
			body[i].Op = wasm.BrIf
		case in.Op == wasm.Else:
			return nil
		}
	}
	return body
}

// countExits gives, for each place in a loop's body, how many branches out of the loop come before it.
func countExits(body []wasm.Instr) []int {
	counts := make([]int, len(body))
	inner := map[wasm.Label]bool{}
	n := 0
	for i, in := range body {
		counts[i] = n
		switch in.Op {
		case wasm.Block, wasm.If:
			inner[in.Label] = true
		case wasm.Br, wasm.BrIf:
			if !inner[in.Label] {
				n++
			}
		}
	}
	return counts
}

// tick counts in a local, as the meter does, so that the loop never waits for a load of the global.
func (r *recorder) tick() {
	ticks := r.temp(wasm.I32, ticksTemp)
	r.emit(indexed(wasm.LocalGet, ticks), i32(1), op(wasm.I32Add), indexed(wasm.LocalTee, ticks), indexed(wasm.GlobalSet, r.ticks))
}
