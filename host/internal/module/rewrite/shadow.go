package rewrite

import (
	"math"

	"wrun/host/internal/module/wasm"
)

// shadower is the pass that makes each access of a checked function look at its shadow. It comes after the meter, so it
// costs no steps, and after narrowing, so every address is an i32. All that is rare happens in a helper.
type shadower struct {
	*function
	*checking
	taint *taint
}

func (f *function) shadow() {
	code := f.begin()
	s := shadower{f, f.checking, newTaint(f, code)}
	isChecked := f.isChecked(f.moved(f.index))
	if len(code) > 0 {
		f.at = code[0].At
	}
	s.taint.enter()
	for _, in := range code {
		f.at = in.At
		access, isAccess := in.Op.Access()
		switch {
		case in.Op == wasm.MemorySize || in.Op == wasm.MemoryGrow:
			s.taint.step(in)
			s.hideShadow()
		case isAccess && isChecked && in.High&uncheckedMark == 0:
			s.access(in, access)
		case isChecked && (in.Op == wasm.MemoryCopy || in.Op == wasm.MemoryFill || in.Op == wasm.MemoryInit):
			s.bulk(in)
		default:
			s.taint.step(in)
		}
	}
}

func (f *function) probeAt(offset uint32, writes bool) Probe {
	if writes {
		return f.probe | Probe(offset) | writeProbe
	}
	return f.probe | Probe(offset)
}

// hideShadow takes the shadow's distance from a number of pages, unless that is the -1 of a refusal.
func (s *shadower) hideShadow() {
	pages := s.temp(wasm.I32, addressTemp)
	s.emit(tee(pages), get(pages), i32(shadowPages), op(wasm.I32Sub), get(pages), i32(-1), op(wasm.I32Eq), op(wasm.Select))
}

// rarely runs some code if a condition holds. The code goes out of the way: see separateBranches.
func (f *function) rarely(condition, code func()) {
	on, off := f.NewLabel(), f.NewLabel()
	f.emit(labelled(wasm.Block, on), labelled(wasm.Block, off))
	condition()
	f.emit(labelled(wasm.BrIf, off), labelled(wasm.Br, on), labelled(wasm.End, off))
	code()
	f.emit(labelled(wasm.End, on))
}

func (s *shadower) access(in wasm.Instr, a wasm.Access) {
	operands := s.taint.pop(1 + len(a.Above))
	s.taint.use(Address, operands[0])
	var stored origins
	if a.Writes {
		stored = operands[len(operands)-1]
	}
	probe := s.probeAt(in.At, a.Writes)
	if in.High&walkedMark != 0 {
		probe |= unloggedProbe
	}
	isCleared := in.High&clearedMark != 0 && probe&unloggedProbe != 0
	var loaded origins
	if !isCleared || len(stored) > 0 {
		loaded = s.look(in, a, probe, stored)
	}
	s.keep(in)
	if _, pushes := in.Op.Arity(); pushes > 0 {
		s.taint.push(loaded)
	}
}

// look comes before an access, and calls its helper if need be. It returns the origins of what is loaded.
func (s *shadower) look(in wasm.Instr, a wasm.Access, probe Probe, stored origins) origins {
	address := s.temp(wasm.I32, addressTemp)
	s.setAside(a.Above)
	s.emit(set(address))
	loaded := s.taint.newResult(!a.Writes && len(a.Above) == 0, stored)
	if in.Op.IsAtomic() && s.synchronises {
		s.announceAtomic(in, address, a.Width, probe)
		probe |= unloggedProbe
	} else if probe&(sharedProbe|unloggedProbe) == sharedProbe {
		s.emit(get(address), i32(int32(in.Index)), op(wasm.I32Add), i32(int32(a.Width)), i32(int32(probe)), indexed(wasm.Call, s.helpers.log()))
		probe |= unloggedProbe
	}
	s.rarely(func() {
		s.isRemarkable(address, in.Index, a.Width, probe&unloggedProbe == 0)
		s.taint.orAny(stored)
	}, func() {
		s.emit(get(address), i32(int32(in.Index)), op(wasm.I32Add))
		if a.Writes {
			s.taint.emitOrigin(stored)
		}
		s.emit(i32(int32(probe)), indexed(wasm.Call, s.helpers.access(a.Width, a.Writes)))
		if loaded != nil {
			s.emit(set(loaded[0]))
		} else if !a.Writes {
			s.emit(op(wasm.Drop))
		}
	})
	s.emit(get(address))
	s.takeBack(a.Above)
	return loaded
}

var shadowLoads = map[int]wasm.Op{1: wasm.I64Load8U, 2: wasm.I64Load16U, 4: wasm.I64Load32U, 8: wasm.I64Load, 16: wasm.I64Load}

// loadShadow returns code that leaves the shadow of an access as an i64. That of 16 bytes is both halves in one.
func loadShadow(address, offset uint32, width int) []wasm.Instr {
	part := func(from int64) wasm.Instr {
		return indexed(shadowLoads[width], uint32(min(int64(offset)+ShadowAt+from, math.MaxUint32)))
	}
	if width == wasm.MaxAccess {
		return []wasm.Instr{get(address), part(8), get(address), part(0), op(wasm.I64Or)}
	}
	return []wasm.Instr{get(address), part(0)}
}

// isRemarkable leaves whether an access needs its helper.
func (s *shadower) isRemarkable(address, offset uint32, width int, isLogged bool) {
	s.emit(loadShadow(address, offset, width)...)
	if !isLogged {
		s.emit(i64(inEveryByte(Watched-1)), op(wasm.I64And))
	}
	s.emit(i64(0), op(wasm.I64Ne))
}

func (s *shadower) bulk(in wasm.Instr) {
	s.taint.use(Address, s.taint.pop(3)[2])
	operands := []wasm.ValueType{wasm.I32, wasm.I32, wasm.I32}
	to, from, length := s.temp(wasm.I32, 0), s.temp(wasm.I32, 1), s.temp(wasm.I32, 2)
	s.setAside(operands)
	source := i32(-1) // NoSource
	if in.Op == wasm.MemoryCopy {
		source = get(from)
	}
	s.emit(get(to), get(length), source, i32(int32(s.probeAt(in.At, false))), indexed(wasm.Call, s.helpers.copy()))
	s.takeBack(operands)
	s.keep(in)
}

// bulkOperands gives the types of the destination, the source or the byte, and the length.
func (r *rewriter) bulkOperands(o wasm.Op) []wasm.ValueType {
	operands := []wasm.ValueType{r.addresses.kind, wasm.I32, r.bulkLengths(o).kind}
	if o == wasm.MemoryCopy {
		operands[1] = r.addresses.kind
	}
	return operands
}
