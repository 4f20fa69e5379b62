package rewrite

import "wrun/host/internal/module/wasm"

// loop is what the meter knows about a loop.
//
// A call on a loop's path makes wazero keep the loop's values on the stack, even if the call is never
// made. So a loop branches out to yield, and comes back in:
//
//	block $done
//	  loop $again
//	    block $cold
//	      loop
//	        budget -= price; br_if $cold (budget <= 0)
//	        ...
//	      end
//	      br $done
//	    end
//	    yield; budget += price; br $again
//	  end
//	end
//
// A quiet loop, one with no call or loop inside, keeps a copy of the budget in a local, the fuel. It never
// loads the budget, but stores it each time round, so every way out finds it up to date.
type loop struct {
	wrapped           bool // false for a loop with parameters, which yields in place, and for a bounded one
	isQuiet           bool
	repeats           int // the branches to its head
	priceAt           int // the place in the code of what the head charges
	done, again, cold wasm.Label
	exits             []exit // of a quiet loop
}

// exit is a branch out of a loop.
type exit struct {
	to *block
	path
}

// surveyLoops finds the quiet loops, and counts the ways to repeat each loop.
func (m *meter) surveyLoops(code []wasm.Instr) {
	var innermost *block // the loop that is still quiet
	for i := range code {
		in := &code[i]
		switch in.Op {
		case wasm.Loop:
			innermost = &m.blocks[in.Label]
			_, bounded := m.bounds[in.Label]
			innermost.wrapped = !bounded && (in.Value < 0 || len(m.original.Types[in.Value].Params) == 0)
		case wasm.End:
			if innermost == &m.blocks[in.Label] {
				limit, bounded := m.bounds[in.Label]
				innermost.isQuiet = innermost.wrapped || bounded && !limit.exact
				innermost = nil
			}
		case wasm.Br, wasm.BrIf:
			m.blocks[in.Label].repeats++
		case wasm.Call, wasm.CallIndirect, wasm.ReturnCall, wasm.ReturnCallIndirect,
			wasm.MemoryInit, wasm.MemoryCopy, wasm.MemoryFill, wasm.TableInit, wasm.TableCopy, wasm.TableFill:
			innermost = nil
		}
		for _, t := range in.Targets {
			m.blocks[t.Label].repeats++
		}
	}
}

func (m *meter) enterLoop(in wasm.Instr) {
	b := &m.blocks[in.Label]
	b.op = wasm.Loop
	b.start = len(m.Code)
	m.payDown(0)
	limit, bounded := m.bounds[in.Label]
	if limit.exact { // it pays for all of its rounds beforehand
		b.priceAt = m.subtract(i64(1), get(limit.rounds), i64(1), op(wasm.I64Add), op(wasm.I64Mul))
		m.keep(in)
		m.path = path{reached: m.reached, checked: true}
		return
	}
	if b.wrapped {
		b.done, b.again, b.cold = m.NewLabel(), m.NewLabel(), m.NewLabel()
		m.emit(
			wasm.Instr{Op: wasm.Block, Label: b.done, Value: in.Value},
			wasm.Instr{Op: wasm.Loop, Label: b.again, Value: in.Value},
			labelled(wasm.Block, b.cold))
	}
	if b.isQuiet {
		m.emit(indexed(wasm.GlobalGet, m.budget), indexed(wasm.LocalSet, m.fuel()))
		m.quiet = b
	}
	m.keep(in)
	b.priceAt = m.subtract(i64(1))
	if b.wrapped {
		m.spent()
		m.emit(labelled(wasm.BrIf, b.cold))
	} else if !bounded {
		m.check()
	}
	m.path = path{reached: m.reached, checked: true}
}

// repeat pays for a path back to a loop's head. If it is the only one, the head's payment covers it.
func (m *meter) repeat(l *loop) {
	switch {
	case l.repeats == 1:
		m.Code[l.priceAt].Value += m.unpaid
		m.unpaid = 0
	case m.unpaid > 0:
		m.pay()
	}
}

func (m *meter) leaveLoop(in wasm.Instr) {
	m.keep(in)
	l := &m.blocks[in.Label].loop
	price := m.Code[l.priceAt]
	m.quiet = nil
	for _, e := range l.exits {
		e.unpaid = max(0, e.unpaid-price.Value) // the head has charged for a whole iteration
		e.to.branches = e.to.branches.join(e.path)
	}
	if !l.wrapped {
		return
	}
	m.at = price.At
	m.emit(labelled(wasm.Br, l.done), labelled(wasm.End, l.cold), indexed(wasm.Call, m.yield))
	m.subtract(i64(-price.Value)) // the head will charge for this iteration again
	m.emit(labelled(wasm.Br, l.again), labelled(wasm.End, l.again), labelled(wasm.End, l.done))
}
