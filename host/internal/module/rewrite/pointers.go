package rewrite

import (
	"math"
	"math/bits"
	"slices"
	"sort"

	"wrun/host/internal/module/wasm"
)

// pointers goes through a function beside the narrowing pass. It knows which operands are a local plus a constant,
// and which locals hold an address that every path to here has checked.
type pointers struct {
	code    []wasm.Instr
	at      int
	nextSet []int // for each instruction that names a local: where that is next assigned

	stack []pointer // the topmost operands, as far as they are known

	checks      []checkedLocal // in the order in which they were made
	latest      map[uint32]int // by local: its latest entry in checks
	firstBranch []int          // by label: where a path may first have left for the block's end, or 0
	ends        []int          // by label
	loops       []int          // the starts of the open loops, the outermost first

	narrow map[uint32]uint32 // by local: the one that has its checked address as an i32
}

// pointer is an operand: a constant, a local plus a constant below nearOffset, or neither.
type pointer struct {
	isConstant, isLocal bool
	constant            int64
	local               uint32
	until               int // where the local is next assigned
	zeros               int // how many of its 64 bits are known to be zeros, from the top
}

func (p pointer) isSmall() bool { return p.zeros >= 32 }

type checkedLocal struct {
	local     uint32
	at, until int
	narrow    uint32 // the local that has it as an i32,
	floor     int64  // less this
}

func newPointers(code []wasm.Instr, labels, locals int) *pointers {
	p := &pointers{
		code: code, nextSet: make([]int, len(code)), latest: map[uint32]int{},
		firstBranch: make([]int, labels), ends: make([]int, labels), narrow: map[uint32]uint32{},
	}
	next := slices.Repeat([]int{math.MaxInt}, locals)
	for i := len(code) - 1; i >= 0; i-- {
		switch in := &code[i]; in.Op {
		case wasm.LocalGet:
			p.nextSet[i] = next[in.Index]
		case wasm.LocalSet, wasm.LocalTee:
			p.nextSet[i] = next[in.Index]
			next[in.Index] = i
		case wasm.End:
			p.ends[in.Label] = i
		}
	}
	return p
}

// operand describes the one that has so many others above it.
func (p *pointers) operand(above int) pointer {
	if above >= len(p.stack) {
		return pointer{}
	}
	operand := p.stack[len(p.stack)-1-above]
	if operand.isLocal && operand.until < p.at {
		return pointer{}
	}
	return operand
}

// noteChecked records that the current instruction has checked an operand's local. It returns the local for its i32.
func (p *pointers) noteChecked(operand pointer, floor int64, f *function) uint32 {
	narrow, ok := p.narrow[operand.local]
	if !ok {
		narrow = f.addLocal(wasm.I32)
		p.narrow[operand.local] = narrow
	}
	p.latest[operand.local] = len(p.checks)
	p.checks = append(p.checks, checkedLocal{operand.local, p.at, operand.until, narrow, floor})
	return narrow
}

// checked returns the check of an operand's local, if one holds here.
func (p *pointers) checked(operand pointer) (checkedLocal, bool) {
	i, ok := p.latest[operand.local]
	if !operand.isLocal || !ok || i >= len(p.checks) || p.checks[i].local != operand.local {
		return checkedLocal{}, false
	}
	// In a loop that began after the check, an assignment further down comes round again.
	check, reach := p.checks[i], p.at
	if loop := sort.SearchInts(p.loops, check.at); loop < len(p.loops) {
		reach = p.ends[p.code[p.loops[loop]].Label]
	}
	return check, check.until > reach
}

// step goes past the current instruction.
func (p *pointers) step() {
	in := &p.code[p.at]
	if effect, ok := in.Op.Effect(); ok {
		result := p.result(in)
		result.zeros = p.leadingZeros(in)
		p.stack = p.stack[:max(len(p.stack)-int(effect.Pops), 0)]
		if effect.Pushes > 0 {
			p.stack = append(p.stack, result)
		}
	} else {
		p.stack = p.stack[:0]
		p.control(in)
	}
	p.at++
}

func (p *pointers) result(in *wasm.Instr) pointer {
	switch in.Op {
	case wasm.I64Const:
		return pointer{isConstant: true, constant: in.Value}
	case wasm.LocalGet, wasm.LocalTee:
		return pointer{isLocal: true, local: in.Index, until: p.nextSet[p.at]}
	case wasm.I64Add:
		base, offset := p.operand(1), p.operand(0)
		if base.isLocal && offset.isConstant && offset.constant >= 0 && offset.constant < nearOffset-base.constant {
			base.constant += offset.constant
			return base
		}
	}
	return pointer{}
}

// leadingZeros follows how a table's index is usually made: masked or shifted down, and then scaled.
func (p *pointers) leadingZeros(in *wasm.Instr) int {
	left, right := p.operand(1), p.operand(0)
	shift := int(right.constant & 63)
	switch {
	case in.Op == wasm.I64Const:
		return bits.LeadingZeros64(uint64(in.Value))
	case in.Op == wasm.I64ExtendI32U:
		return 32
	case in.Op == wasm.LocalTee:
		return right.zeros
	case in.Op == wasm.I64And:
		return max(left.zeros, right.zeros)
	case in.Op == wasm.I64Add:
		return max(min(left.zeros, right.zeros)-1, 0)
	case in.Op == wasm.I64ShrU && right.isConstant:
		return min(left.zeros+shift, 64)
	case in.Op == wasm.I64Shl && right.isConstant:
		return max(left.zeros-shift, 0)
	}
	return 0
}

func (p *pointers) control(in *wasm.Instr) {
	switch in.Op {
	case wasm.Loop:
		p.loops = append(p.loops, p.at)
	case wasm.If, wasm.Br, wasm.BrIf:
		p.branch(in.Label)
	case wasm.BrTable:
		for _, t := range in.Targets {
			p.branch(t.Label)
		}
	case wasm.Else, wasm.End:
		if last := len(p.loops) - 1; last >= 0 && p.code[p.loops[last]].Label == in.Label {
			p.loops = p.loops[:last]
		} else if first := p.firstBranch[in.Label]; first > 0 {
			// Paths meet here, and some of them skipped the checks since then.
			kept := sort.Search(len(p.checks), func(i int) bool { return p.checks[i].at >= first })
			p.checks = p.checks[:kept]
		}
	}
}

func (p *pointers) branch(to wasm.Label) {
	if p.firstBranch[to] == 0 {
		p.firstBranch[to] = p.at + 1
	}
}
