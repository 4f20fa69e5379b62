package rewrite

import (
	"encoding/binary"
	"slices"

	"wrun/abi"
	"wrun/host/internal/module/wasm"
)

// A call through a pointer first looks up the callee's signature, in a list of two bytes for each entry of the table.
// If that is not its own, it calls its type's adapter instead, which has an entry past the original ones:
//
//	the caller  ->  the adapter of the caller's type  ->  the dispatcher  ->  the callee, by its true type
//
// The dispatcher takes every argument as an i64, so the added code grows with the number of types and not with its square.
// The list lies at the top of the stack, in a page that every rank touches anyway.
type indirectCalls struct {
	entries    uint32   // of the original table
	list       uint32   // its address
	signatures []uint32 // the type for each number in the list, from 1 on
	callers    []uint32 // the types that have an adapter, in the order of their entries
	callee     uint32   // a global: the entry that the latest call was meant for
}

const (
	signatureSize  = 2
	stackAlignment = 16
)

// prepareIndirectCalls writes the list, if the module is laid out as wasm-ld does it. It comes before renumber.
func (r *rewriter) prepareIndirectCalls() {
	m := r.out
	if !r.hasWideTable() || len(m.Elements) != 1 || m.Elements[0].Offset == nil || len(m.Globals) == 0 {
		return
	}
	stack, table := &m.Globals[0], m.Tables[0]
	first := uint32(m.Elements[0].Offset[0].Value)
	functions := m.Elements[0].Functions
	list := make([]byte, (signatureSize*table.Min+stackAlignment-1)&^(stackAlignment-1))
	if !stack.Mutable || len(stack.Init) != 1 || stack.Init[0].Op != wasm.I64Const ||
		uint64(first)+uint64(len(functions)) > uint64(table.Min) || int(table.Min)+len(m.Types) > wasm.MaxTableSize {
		return
	}
	top := stack.Init[0].Value - int64(len(list))
	if top < abi.NullGuard || top >= 1<<31 {
		return
	}
	c := &indirectCalls{entries: table.Min, list: uint32(top)}
	for i, function := range functions {
		binary.LittleEndian.PutUint16(list[signatureSize*(int(first)+i):], uint16(c.number(r.canonical(m.FunctionType(function)))))
	}
	stack.Init = wasm.Expr{i64(top)}
	m.Data = append(m.Data, wasm.Data{Offset: wasm.Expr{i32(int32(top))}, Bytes: list})
	if m.DataCount != nil {
		m.DataCount = new(*m.DataCount + 1)
	}
	r.indirect = c
}

// canonical returns the first of the original's types that equals this one.
func (r *rewriter) canonical(t uint32) uint32 {
	return r.sites.signature[t] - uint32(r.original.FunctionCount())
}

func (c *indirectCalls) number(t uint32) int32 { return int32(place(&c.signatures, t) + 1) }

// place returns the position of a type in a list, to which it adds the type if need be.
func place(types *[]uint32, t uint32) uint32 {
	if !slices.Contains(*types, t) {
		*types = append(*types, t)
	}
	return uint32(slices.Index(*types, t))
}

// signatureOf returns code that leaves the number for the entry in a local.
func (c *indirectCalls) signatureOf(entry uint32) []wasm.Instr {
	return []wasm.Instr{get(entry), get(entry), op(wasm.I32Add), indexed(wasm.I32Load16U, c.list)}
}

// narrowCallee replaces the topmost operand, a function pointer, by the entry of the table to call.
func (f *function) narrowCallee(call wasm.Instr) {
	if !f.hasWideTable() {
		return
	}
	pointer, c := f.temp(wasm.I64, 0), f.indirect
	f.emit(set(pointer))
	if c == nil {
		f.saturate(pointer)
		return
	}
	// A pointer past the table becomes null.
	entry, t := f.temp(wasm.I32, 0), f.canonical(call.Index)
	f.emit(get(pointer), op(wasm.I32WrapI64), i32(0), get(pointer), i64(int64(c.entries)), op(wasm.I64LtU), op(wasm.Select), tee(entry))
	if _, _, ok := shapeOf(f.original.Types[t]); !ok {
		return
	}
	f.emit(get(entry), indexed(wasm.GlobalSet, c.callee), i32(int32(c.entries+place(&c.callers, t))))
	f.emit(c.signatureOf(entry)...)
	f.emit(i32(c.number(t)), op(wasm.I32Eq), op(wasm.Select))
}

// registers are the dispatcher's first parameters. The caller's shape follows them.
var registers = slices.Repeat([]wasm.ValueType{wasm.I64}, maxAdapted)

// addAdapters appends the dispatcher and the adapters, once every call has been seen.
func (r *rewriter) addAdapters() {
	c, m := r.indirect, r.out
	if c == nil || len(c.callers) == 0 {
		return
	}
	dispatcher := r.addDispatcher()
	adapters := wasm.Element{Offset: wasm.Expr{i32(int32(c.entries))}}
	for _, t := range c.callers {
		own, _, _ := shapeOf(m.Types[t])
		code := slices.Concat(passArguments(m.Types[t].Params, registers), []wasm.Instr{i64(int64(own)), indexed(wasm.Call, dispatcher)},
			passResult(registers[:1], m.Types[t].Results), []wasm.Instr{op(wasm.End)})
		adapters.Functions = append(adapters.Functions, uint32(m.FunctionCount()))
		m.Functions = append(m.Functions, wasm.Function{Type: t, Code: encode(&wasm.Body{Code: code, Labels: 1})})
	}
	m.Elements = append(m.Elements, adapters)
	m.Tables[0].Min += uint32(len(c.callers))
	m.Tables[0].Max = m.Tables[0].Min
}

func (r *rewriter) addDispatcher() uint32 {
	c, m := r.indirect, r.out
	const callerShape, entry = maxAdapted, maxAdapted + 1
	own := r.addType(wasm.FuncType{Params: append(slices.Clone(registers), wasm.I64), Results: registers[:1]})
	body := &wasm.Body{Labels: 1, Code: []wasm.Instr{indexed(wasm.GlobalGet, c.callee), set(entry)}}
	add := func(code ...wasm.Instr) { body.Code = append(body.Code, code...) }
	for _, t := range c.signatures {
		_, conflicts, ok := shapeOf(m.Types[t])
		if !ok {
			continue
		}
		next := body.NewLabel()
		add(labelled(wasm.Block, next))
		add(c.signatureOf(entry)...)
		add(i32(c.number(t)), op(wasm.I32Ne), labelled(wasm.BrIf, next))
		add(get(callerShape), i64(int64(conflicts)), op(wasm.I64And), i64(0), op(wasm.I64Ne), labelled(wasm.BrIf, next))
		add(passArguments(registers, m.Types[t].Params)...)
		add(get(entry), indexed(wasm.CallIndirect, t))
		add(passResult(m.Types[t].Results, registers[:1])...)
		add(op(wasm.Return), labelled(wasm.End, next))
	}
	// No adapter fits. A call by the dispatcher's own type makes wazero trap, and tell null from a mismatch.
	add(passArguments(registers, m.Types[own].Params)...)
	add(get(entry), indexed(wasm.CallIndirect, own), op(wasm.End))
	m.Functions = append(m.Functions, wasm.Function{Type: own, Locals: []wasm.Locals{{Count: 1, Type: wasm.I32}}, Code: encode(body)})
	return uint32(m.FunctionCount() - 1)
}
