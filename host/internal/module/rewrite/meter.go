package rewrite

import (
	"slices"

	"wrun/host/internal/module/wasm"
)

// Code does not pay for each instruction as it runs. The meter follows how many steps a path may have
// taken unpaid, and emits one subtraction for them all. Every way to repeat code pays and then checks
// the budget: each loop does at its head, and each function does before its first call.
const (
	callSteps = 16   // the price of a call, which stands for what the callee leaves unpaid
	slack     = 48   // so many steps may stay unpaid at a function's end, or be paid by a path that skips them
	maxUnpaid = 2048 // straight code pays and checks this often
	bulkShift = 3    // a bulk operation costs a step for each 8 bytes or entries
	smallBulk = 1024 // a constant length up to this is priced like plain instructions
)

// path is what the meter knows about every path to one point in the code.
type path struct {
	reached bool
	unpaid  int64 // at most
	checked bool  // has paid and then checked the budget since the function began
}

func (p path) join(q path) path {
	switch {
	case !p.reached:
		return q
	case !q.reached:
		return p
	}
	return path{true, max(p.unpaid, q.unpaid), p.checked && q.checked}
}

// block is what the meter knows about one label.
type block struct {
	op       wasm.Op
	start    int  // the place in the code where it opens
	branches path // to the block's end
	skip     path // of an if: the way around its first arm
	loop
}

type meter struct {
	*function
	path
	blocks []block // by label
	quiet  *block  // the quiet loop that the code is in, if any: there the fuel local mirrors the budget
}

// meter adds step counting and yields to the function.
func (f *function) meter() {
	m := meter{function: f, path: path{reached: true}, blocks: make([]block, f.Labels)}
	code := f.begin()
	m.surveyLoops(code)
	for i, in := range code {
		f.at = in.At
		switch in.Op {
		case wasm.Loop:
			// Compilers give the loop's line to its first instruction, not to the loop opcode.
			f.at = code[i+1].At
			m.enterLoop(in)
		case wasm.Block, wasm.If:
			m.enter(in)
		case wasm.Else:
			m.otherwise(in)
		case wasm.End:
			m.end(in)
		default:
			m.step(in)
		}
	}
}

func (m *meter) enter(in wasm.Instr) {
	b := &m.blocks[in.Label]
	b.op = in.Op
	b.start = len(m.Code)
	if in.Op == wasm.If {
		m.unpaid++
		b.skip = m.path
	}
	m.keep(in)
}

func (m *meter) otherwise(in wasm.Instr) {
	b := &m.blocks[in.Label]
	m.payDown(b.skip.unpaid)
	m.arrive(in.Label)
	m.path, b.skip = b.skip, path{}
	m.keep(in)
}

func (m *meter) end(in wasm.Instr) {
	b := &m.blocks[in.Label]
	if b.op == wasm.Loop {
		m.leaveLoop(in)
		return
	}
	others := b.branches.join(b.skip)
	if in.Label == 0 || others.reached {
		m.payDown(others.unpaid)
	}
	m.path = m.join(others)
	m.keep(in)
}

// step meters an instruction that is not part of the block structure.
func (m *meter) step(in wasm.Instr) {
	m.unpaid++
	if m.unpaid > maxUnpaid && m.quiet == nil {
		m.pay()
		m.check()
	}
	switch in.Op {
	case wasm.Br, wasm.BrIf:
		m.branch(in.Op == wasm.BrIf, wasm.Target{Label: in.Label})
	case wasm.BrTable:
		m.branch(false, in.Targets...)
	case wasm.Return, wasm.Unreachable:
		m.branch(false, wasm.Target{})
	case wasm.Call, wasm.CallIndirect:
		m.call(in)
	case wasm.ReturnCall, wasm.ReturnCallIndirect:
		m.call(in)
		m.branch(false, wasm.Target{})
	case wasm.MemoryInit, wasm.MemoryCopy, wasm.MemoryFill, wasm.TableInit, wasm.TableCopy, wasm.TableFill:
		m.bulk(in)
		return
	}
	m.keep(in)
}

func (m *meter) branch(conditional bool, targets ...wasm.Target) {
	for _, t := range targets {
		if b := &m.blocks[t.Label]; b.op == wasm.Loop {
			m.repeat(&b.loop)
		} else if t.Label == 0 {
			m.payDown(0)
		}
	}
	for _, t := range targets {
		m.arrive(t.Label)
	}
	if !conditional {
		m.path = path{}
	}
}

// arrive notes that the current path may go on at the end of a block.
func (m *meter) arrive(l wasm.Label) {
	switch b := &m.blocks[l]; {
	case l == 0:
	case m.quiet != nil && b.start < m.quiet.start:
		m.quiet.exits = append(m.quiet.exits, exit{b, m.path})
	default:
		b.branches = b.branches.join(m.path)
	}
}

func (m *meter) call(in wasm.Instr) {
	m.unpaid += callSteps
	isImport := (in.Op == wasm.Call || in.Op == wasm.ReturnCall) && in.Index < m.yield
	if !m.checked && !isImport {
		m.pay()
		m.check()
		m.checked = true
	}
}

// bulk charges for an operation's length, its last operand, once the operation has not trapped.
func (m *meter) bulk(in wasm.Instr) {
	lengths := m.bulkLengths(in.Op)
	if n := len(m.Code); n > 0 && m.Code[n-1].Op == lengths.constant && uint64(m.Code[n-1].Value) <= smallBulk {
		m.unpaid += m.Code[n-1].Value >> bulkShift
		m.keep(in)
		return
	}
	length := m.temp(lengths.kind, lengthTemp)
	m.emit(indexed(wasm.LocalTee, length))
	m.keep(in)
	m.subtract(slices.Concat([]wasm.Instr{get(length)}, lengths.to64(), []wasm.Instr{i64(bulkShift), op(wasm.I64ShrU)})...)
	m.check()
}

// bulkLengths gives the width of a bulk operation's length.
func (r *rewriter) bulkLengths(o wasm.Op) *integers {
	if o == wasm.MemoryCopy || o == wasm.MemoryFill {
		return r.addresses
	}
	return ints32
}

func (m *meter) fuel() uint32 { return m.temp(wasm.I64, fuelTemp) }

// pay charges for the unpaid steps, and always for one at least.
func (m *meter) pay() {
	m.subtract(i64(max(m.unpaid, 1)))
	m.unpaid = 0
}

// payDown charges for the unpaid steps above a level, if they are many.
func (m *meter) payDown(level int64) {
	if m.reached && m.unpaid > level+slack {
		m.subtract(i64(m.unpaid - level))
		m.unpaid = level
	}
}

// subtract takes an amount from the budget, and returns the place of the amount in the code.
func (m *meter) subtract(amount ...wasm.Instr) int {
	m.emit(m.remaining())
	place := len(m.Code)
	m.emit(amount...)
	m.emit(op(wasm.I64Sub))
	if m.quiet != nil {
		m.emit(indexed(wasm.LocalTee, m.fuel()))
	}
	m.emit(indexed(wasm.GlobalSet, m.budget))
	return place
}

func (m *meter) remaining() wasm.Instr {
	if m.quiet != nil {
		return indexed(wasm.LocalGet, m.fuel())
	}
	return indexed(wasm.GlobalGet, m.budget)
}

// spent leaves whether the budget has run out.
func (m *meter) spent() { m.emit(m.remaining(), i64(0), op(wasm.I64LeS)) }

// check yields if the budget has run out.
func (m *meter) check() {
	l := m.NewLabel()
	m.spent()
	m.emit(labelled(wasm.If, l), indexed(wasm.Call, m.yield), labelled(wasm.End, l))
}
