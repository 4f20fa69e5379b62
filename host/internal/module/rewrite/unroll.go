package rewrite

import (
	"maps"
	"math/bits"
	"slices"

	"wrun/host/internal/module/wasm"
)

// wazero checks the bounds of every load and store, with a taken branch, unless it has already checked
// the same base with a larger offset. So a loop that walks arrays gets a second, faster form:
//
//	block $done
//	  block $slow
//	    loop $again
//	      rounds = how often every array can advance and stay in the memory; br_if $slow if one is not in it
//	      if the loop is counted: as many of the rounds as cannot reach its end, without the tests for that
//	      the other rounds, whose copies keep their own exits
//	      br $again
//	    end
//	  end
//	  the original loop
//	end
//
// A round is one turn of a bounded loop:
//
//	for each array: base = its lowest address; a dead load at its highest, which leaves only wazero's check behind
//	several copies of the body, which use base and constant offsets
//
// The fast form runs only where no address wraps round and none of those accesses can trap. So the same
// things happen in the same order, and a bad access traps in the original loop, at its own line. The
// sandbox does not rest on any of this: wazero still proves each access safe.
const (
	maxCopies    = 8
	unrolledSize = 512     // instructions in all the copies
	maxJoined    = 4       // rounds
	joinedSize   = 1536    // instructions in them
	maxLoopSize  = 2000    // instructions
	maxGrowth    = 1 << 19 // instructions added to a module, which bounds the extra time to compile it
	maxArrays    = 12
	maxRounds    = 256 // between two looks at the budget
	maxExtent    = 1 << 30
	maxConstant  = 1 << 40 // in an address; it keeps the sums below from overflowing
)

// deadLoad is the Value of a load that is not the program's.
const deadLoad = 1

// bound describes a loop that soon ends by itself. It need not yield, and with no call
// on its way out wazero keeps its values in registers.
type bound struct {
	rounds uint32 // the local that says how often it repeats at most
	exact  bool   // it has no other way out
}

// array is the accesses of a loop whose addresses differ by constants.
type array struct {
	terms     terms
	stride    int64
	accesses  []access
	low, high int64  // the constant part of the lowest address, and of the end of the highest access
	floor     int64  // the lowest address, without its offset, that all of the accesses may have
	base      uint32 // a local
}

func (a *array) isLike(b *array) bool { return a.terms == b.terms }

type unroller struct {
	*function
	longs, ints pool
}

func (u *unroller) take(kind *integers) uint32 {
	if kind == ints64 {
		return u.longs.take(u.function)
	}
	return u.ints.take(u.function)
}

// pool hands out locals that are dead between loops.
type pool struct {
	kind   wasm.ValueType
	locals []uint32
	taken  int
}

func (p *pool) take(f *function) uint32 {
	if p.taken == len(p.locals) {
		p.locals = append(p.locals, f.addLocal(p.kind))
	}
	p.taken++
	return p.locals[p.taken-1]
}

// unroll gives a fast form to each innermost loop that gains by one.
func (f *function) unroll() {
	if len(f.original.Memories) == 0 {
		return
	}
	u := unroller{f, pool{kind: wasm.I64}, pool{kind: wasm.I32}}
	code := f.begin()
	kept := 0
	head := -1
	for i := range code {
		switch in := &code[i]; {
		case in.Op == wasm.Loop:
			head = i
		case in.Op == wasm.End && head >= 0 && in.Label == code[head].Label:
			f.keep(code[kept:head]...)
			u.loop(code[head : i+1])
			kept = i + 1
		}
	}
	f.keep(code[kept:]...)
}

func (u *unroller) loop(loop []wasm.Instr) {
	head := loop[0]
	body := loop[1 : len(loop)-1]
	end := loop[len(loop)-1]
	// LLVM may leave a loop by a branch that follows the one back to its head.
	var leave []wasm.Instr
	if n := len(body) - 1; n > 0 && body[n].Op == wasm.Br && body[n].Label != head.Label && body[n-1].Op == wasm.BrIf {
		leave = body[n:]
		body = body[:n]
	}
	copies := maxCopies
	for copies > 1 && copies*len(body) > unrolledSize {
		copies /= 2
	}
	var it *iteration
	var arrays []*array
	if head.Value == wasm.EmptyBlock && len(body) <= maxLoopSize && copies*len(body) <= u.growth {
		it = follow(body, head.Label)
		if it != nil {
			arrays = u.findArrays(it, body, copies)
		}
	}
	if len(arrays) == 0 {
		u.keep(loop...)
		return
	}
	u.at, u.longs.taken, u.ints.taken = body[0].At, 0, 0
	r := round{it: it, body: body, arrays: arrays, copies: copies, done: u.NewLabel(), slow: u.NewLabel()}
	again := u.NewLabel()
	u.emit(labelled(wasm.Block, r.done), labelled(wasm.Block, r.slow), labelled(wasm.Loop, again))
	rounds := u.guard(arrays, copies, r.slow)
	// A checked round has a second way out, so it cannot be paid for beforehand.
	if end, counted := it.countdown(body); counted && u.checking == nil {
		u.skipTests(r, end, rounds)
	}
	u.repeat(r, rounds, -1)
	u.emit(labelled(wasm.Br, again), labelled(wasm.End, again), labelled(wasm.End, r.slow))
	u.keep(head)
	u.keep(body...)
	u.keep(end)
	u.emit(labelled(wasm.End, r.done))
	u.keep(leave...)
}

// round is what the fast form of one loop repeats.
type round struct {
	it     *iteration
	body   []wasm.Instr
	arrays []*array
	copies int
	done   wasm.Label // where the loop ends
	slow   wasm.Label // where the original loop starts
}

// repeat emits a loop that runs one more round than a local says. It leaves out the branch at the place skipped, if there is one.
func (u *unroller) repeat(r round, rounds uint32, skipped int) {
	u.growth -= r.copies * len(r.body)
	head, last := u.NewLabel(), len(r.body)-1
	u.bounds[head] = bound{rounds, skipped >= 0}
	u.emit(labelled(wasm.Loop, head))
	u.locate(r.arrays)
	if u.checking != nil {
		u.clearShadow(r)
	}
	counters := u.saveCounters(r.it)
	body := slices.Clone(r.body)
	if skipped >= 0 {
		body[skipped] = wasm.Instr{Op: wasm.Drop, At: body[skipped].At}
	}
	for n := range r.copies {
		u.copyBody(body, r.arrays, n)
		switch body[last].Op {
		case wasm.Drop:
			u.keep(body[last])
		case wasm.BrIf:
			u.negate()
			u.emit(wasm.Instr{Op: wasm.BrIf, Label: r.done, Index: u.addLanding(advance(counters, n+1))})
		}
	}
	u.emit(advance(counters, r.copies)...)
	u.emit(get(rounds), i64(1), op(wasm.I64Sub), tee(rounds), i64(0), op(wasm.I64GeS), labelled(wasm.BrIf, head), labelled(wasm.End, head))
}

// skipTests emits the rounds in which a counted loop cannot end, and takes them from the local rounds.
// As none is cut short, several are joined into one, behind one check for each array.
func (u *unroller) skipTests(r round, end countdown, rounds uint32) {
	joined := maxJoined
	for joined > 1 && joined*r.copies*len(r.body) > joinedSize {
		joined /= 2
	}
	r.copies *= joined
	arrays := u.findArrays(r.it, r.body, r.copies)
	// The guard has checked only the first round's arrays. And only in a short body do the tests take much of the time.
	arrays = slices.DeleteFunc(arrays, func(a *array) bool { return !slices.ContainsFunc(r.arrays, a.isLike) })
	if joined == 1 || len(arrays) < len(r.arrays) {
		return
	}
	r.arrays = arrays
	safe := u.take(ints64)
	most := u.take(ints64)
	none := u.NewLabel()
	u.sum(end.distance, end.kind)
	u.emit(end.kind.to64()...)
	u.emit(tee(safe), i64(int64(r.copies)*end.step), op(wasm.I64GeU), labelled(wasm.If, none))
	// divide may give too little, and does for a distance that is cut to 32 bits. Both only leave more to the other rounds.
	u.emit(get(safe), op(wasm.I32WrapI64), op(wasm.I64ExtendI32U), set(safe))
	u.divide(rounds, int64(joined))
	u.emit(set(most))
	u.divide(safe, int64(r.copies)*end.step)
	u.lesser(safe, most)
	u.emit(tee(safe), op(wasm.I64Eqz), labelled(wasm.BrIf, none))
	u.emit(get(rounds), get(safe), i64(int64(joined)), op(wasm.I64Mul), op(wasm.I64Sub), set(rounds))
	u.emit(get(safe), i64(1), op(wasm.I64Sub), set(safe))
	u.repeat(r, safe, end.place)
	u.emit(labelled(wasm.End, none))
}

// lesser replaces the topmost operand by a local, if that is less. It overwrites scratch.
func (u *unroller) lesser(scratch, local uint32) {
	u.emit(tee(scratch), get(local), get(scratch), get(local), op(wasm.I64LtS), op(wasm.Select))
}

// findArrays groups a loop's accesses, and keeps the groups in which one check can stand for several.
func (u *unroller) findArrays(it *iteration, body []wasm.Instr, copies int) []*array {
	var arrays []*array
	for _, acc := range it.accesses {
		address := acc.address.value
		stride, ok := it.stride(address, u.addresses)
		if !ok || address.constant > maxConstant || address.constant < -maxConstant {
			continue
		}
		first := address.constant
		last := first + int64(copies-1)*stride
		i := slices.IndexFunc(arrays, func(a *array) bool { return a.terms == address.terms })
		if i < 0 {
			i = len(arrays)
			arrays = append(arrays, &array{terms: address.terms, stride: stride, low: first, high: first})
		}
		a := arrays[i]
		a.accesses = append(a.accesses, acc)
		a.floor = max(a.floor, u.floor(body[acc.place].Index))
		a.low = min(a.low, first, last)
		a.high = max(a.high, max(first, last)+int64(body[acc.place].Index)+wasm.MaxAccess)
	}
	const leastGain = 3 // the guard and the dead load cost as much as two checks
	arrays = slices.DeleteFunc(arrays, func(a *array) bool {
		return copies*len(a.accesses) < leastGain || a.high-a.low > maxExtent
	})
	return arrays[:min(len(arrays), maxArrays)]
}

// guard branches to slow unless every array lies in the memory for one round.
// It returns a local that says for how many more they all do.
func (u *unroller) guard(arrays []*array, copies int, slow wasm.Label) (rounds uint32) {
	const pageBits = 16
	size, start, room, rounds := u.take(ints64), u.take(ints64), u.take(ints64), u.take(ints64)
	u.emit(i64(maxRounds), set(rounds))
	u.emit(op(wasm.MemorySize))
	u.emit(u.addresses.to64()...)
	u.emit(i64(pageBits), op(wasm.I64Shl), indexed(wasm.LocalSet, size))
	for _, a := range arrays {
		// start and room are the bytes below and above the array. Both must fit in 32 bits.
		u.sum(linear{terms: a.terms, constant: a.low - a.floor}, u.addresses)
		u.emit(u.addresses.to64()...)
		u.emit(tee(start), get(size), get(start), op(wasm.I64Sub), i64(a.floor+a.high-a.low), op(wasm.I64Sub), tee(room))
		u.emit(op(wasm.I64Or), i64(32), op(wasm.I64ShrU), op(wasm.I32WrapI64), labelled(wasm.BrIf, slow))
		switch step := int64(copies) * a.stride; {
		case step > 0:
			u.divide(room, step)
		case step < 0:
			u.divide(start, -step)
		default:
			continue
		}
		u.lesser(room, rounds)
		u.emit(set(rounds))
	}
	return rounds
}

// divide emits the quotient of a local below 2^32, or a little less.
func (u *unroller) divide(local uint32, by int64) {
	if by&(by-1) == 0 {
		u.emit(indexed(wasm.LocalGet, local), i64(int64(bits.TrailingZeros64(uint64(by)))), op(wasm.I64ShrU))
	} else {
		u.emit(indexed(wasm.LocalGet, local), i64(1<<32/by), op(wasm.I64Mul), i64(32), op(wasm.I64ShrU))
	}
}

// locate sets each array's base for a round, and has wazero check it.
func (u *unroller) locate(arrays []*array) {
	for _, a := range arrays {
		a.base = u.take(u.addresses)
		u.sum(linear{terms: a.terms, constant: a.low}, u.addresses)
		highest := uint32(a.high - a.low - 1)
		if u.checking != nil {
			highest += ShadowAt
		}
		u.emit(tee(a.base), wasm.Instr{Op: wasm.I32Load8U, Index: highest, Value: deadLoad, High: uncheckedMark}, op(wasm.Drop))
	}
}

// sum emits code that computes a value.
func (f *function) sum(value linear, n *integers) {
	terms := value.terms.used()
	for i, t := range terms {
		f.emit(get(t.local))
		if t.factor != 1 {
			f.emit(n.of(t.factor), op(n.mul))
		}
		if i > 0 {
			f.emit(op(n.add))
		}
	}
	switch {
	case len(terms) == 0:
		f.emit(n.of(value.constant))
	case value.constant != 0:
		f.emit(n.of(value.constant), op(n.add))
	}
}

// counter is a local that goes up by a constant, and the one that has its value at the start of a round.
type counter struct {
	*integers
	local, saved uint32
	step         int64
}

func (u *unroller) saveCounters(it *iteration) (counters []counter) {
	for _, local := range slices.Sorted(maps.Keys(it.locals)) {
		kind := integersOf(u.localTypes[local])
		if step, ok := it.stride(variable(local), kind); ok && step != 0 {
			c := counter{kind, local, u.take(kind), step}
			u.emit(get(local), set(c.saved))
			counters = append(counters, c)
		}
	}
	return counters
}

// advance returns code that takes the counters past some copies in one step.
// The copies' own additions are then dead, and wazero leaves them out.
func advance(counters []counter, copies int) (code []wasm.Instr) {
	for _, c := range counters {
		code = append(code, get(c.saved), c.of(int64(copies)*c.step), op(c.add), set(c.local))
	}
	return code
}

// copyBody emits the n'th copy of a body, but for its branch to the head.
func (u *unroller) copyBody(body []wasm.Instr, arrays []*array, n int) {
	body = slices.Clone(body)
	bases := map[int]uint32{} // by the instruction that computes the address that they replace
	for _, a := range arrays {
		for _, acc := range a.accesses {
			bases[acc.address.producer] = a.base
			body[acc.place].Index += uint32(acc.address.value.constant + int64(n)*a.stride - a.low)
			body[acc.place].High |= clearedMark
		}
	}
	labels := map[wasm.Label]wasm.Label{}
	for i, in := range body[:len(body)-1] {
		if in.Op == wasm.Block || in.Op == wasm.If {
			labels[in.Label] = u.NewLabel()
		}
		if l, inner := labels[in.Label]; inner {
			in.Label = l
		}
		u.keep(in)
		if base, ok := bases[i]; ok {
			u.emit(op(wasm.Drop), indexed(wasm.LocalGet, base))
		}
	}
}

// negate turns round the condition that was just emitted. wazero joins only one comparison to a branch.
func (f *function) negate() {
	last := &f.Code[len(f.Code)-1]
	if opposite, ok := last.Op.Negated(); ok {
		last.Op = opposite
	} else if last.Op == wasm.I32Eqz {
		f.Code = f.Code[:len(f.Code)-1]
	} else {
		f.emit(op(wasm.I32Eqz))
	}
}
