package rewrite

import (
	"slices"

	"wrun/host/internal/module/wasm"
)

// function is the function being rewritten. A pass reads the code that begin returns and emits the new code.
type function struct {
	*rewriter
	wasm.Body
	index      uint32 // in the original's function index space
	header     wasm.Function
	localTypes []wasm.ValueType // of the parameters too
	temps      map[temp]uint32

	spare    []wasm.Instr // the code of the pass before, kept for its storage
	at       uint32       // the original offset that emitted instructions stand for
	landings [][]wasm.Instr
	bounds   map[wasm.Label]bound    // of the unroller's loops
	inputs   map[wasm.Label][]uint32 // the locals that their rounds read, by the label of the slow form

	probe        Probe // the flags that its probes share, in a checked module
	synchronises bool  // its atomics order threads
	declares     bool  // it gives some of its locals guard zones
}

// load starts on the i'th defined function.
func (f *function) load(i int) error {
	f.index = f.yield + uint32(i)
	f.header = f.original.Functions[i]
	f.landings = nil
	f.bounds = map[wasm.Label]bound{}
	f.inputs = map[wasm.Label][]uint32{}
	f.declares = false
	f.header.Locals = slices.Clip(f.header.Locals)
	f.localTypes = slices.Clone(f.original.Types[f.header.Type].Params)
	f.temps = map[temp]uint32{}
	for _, l := range f.header.Locals {
		f.localTypes = append(f.localTypes, slices.Repeat([]wasm.ValueType{l.Type}, int(l.Count))...)
	}
	if err := f.original.Body(i, &f.Body); err != nil {
		return err
	}
	if f.header.At == 0 { // its code is wrun's own, and stands for no place
		for k := range f.Code {
			f.Code[k].At = 0
		}
	}
	return nil
}

// begin starts a pass: it returns the code so far and leaves the function empty.
func (f *function) begin() []wasm.Instr {
	f.Code, f.spare = f.spare[:0], f.Code
	return f.spare
}

// emit appends new instructions.
func (f *function) emit(code ...wasm.Instr) {
	for _, in := range code {
		in.At = f.at
		f.Code = append(f.Code, in)
	}
}

// keep appends instructions that came from the original.
func (f *function) keep(code ...wasm.Instr) { f.Code = append(f.Code, code...) }

func (f *function) addLocal(t wasm.ValueType) uint32 {
	f.header.Locals = append(f.header.Locals, wasm.Locals{Count: 1, Type: t})
	f.localTypes = append(f.localTypes, t)
	return f.localCount() - 1
}

func (f *function) localCount() uint32 { return uint32(len(f.localTypes)) }

// temp names a local that holds an operand for a moment.
type temp struct {
	kind wasm.ValueType
	use  int
}

// The uses of temps. Those below addressTemp hold an instruction's operands, by their position.
const (
	addressTemp = 3 + iota
	callerTemp
	ticksTemp
	lengthTemp
	fuelTemp
	checkedTemp
	conditionTemp
)

func (f *function) temp(kind wasm.ValueType, use int) uint32 {
	local, ok := f.temps[temp{kind, use}]
	if !ok {
		local = f.addLocal(kind)
		f.temps[temp{kind, use}] = local
	}
	return local
}

// setAside moves the topmost operands to temps, and takeBack puts them on the stack again.
func (f *function) setAside(operands []wasm.ValueType) {
	for n, kind := range slices.Backward(operands) {
		f.emit(set(f.temp(kind, n)))
	}
}

func (f *function) takeBack(operands []wasm.ValueType) {
	for n, kind := range operands {
		f.emit(get(f.temp(kind, n)))
	}
}

// assemble encodes the function, and says where the instructions that can be in a stack trace came from.
func (f *function) assemble() (wasm.Function, []origin) {
	a := wasm.NewAssembler(&f.Body)
	origins := []origin{{0, f.header.At}}
	for i := range f.Code {
		in := &f.Code[i]
		offset := uint32(len(a.Bytes))
		if last := origins[len(origins)-1]; mayStop(in.Op) && in.At-last.original != offset-last.rewritten {
			origins = append(origins, origin{offset, in.At})
		}
		a.Add(in)
	}
	f.header.Code = a.Bytes
	return f.header, origins
}

// encode assembles code that no pass will see. Its last instruction is the function's End.
func encode(body *wasm.Body) []byte {
	a := wasm.NewAssembler(body)
	for i := range body.Code {
		a.Add(&body.Code[i])
	}
	return a.Bytes
}

// mayStop is false for the commonest instructions that neither trap nor call.
func mayStop(op wasm.Op) bool {
	switch op {
	case wasm.LocalGet, wasm.LocalSet, wasm.LocalTee, wasm.GlobalGet, wasm.GlobalSet, wasm.I32Const, wasm.I64Const,
		wasm.I32Add, wasm.I64Add, wasm.I64Sub, wasm.I64LeS, wasm.Block, wasm.Loop, wasm.If, wasm.End, wasm.Br, wasm.BrIf:
		return false
	default:
		return true
	}
}

func op(o wasm.Op) wasm.Instr                    { return wasm.Instr{Op: o} }
func indexed(o wasm.Op, index uint32) wasm.Instr { return wasm.Instr{Op: o, Index: index} }
func get(local uint32) wasm.Instr                { return indexed(wasm.LocalGet, local) }
func set(local uint32) wasm.Instr                { return indexed(wasm.LocalSet, local) }
func tee(local uint32) wasm.Instr                { return indexed(wasm.LocalTee, local) }
func i32(v int32) wasm.Instr                     { return wasm.Instr{Op: wasm.I32Const, Value: int64(v)} }
func i64(v int64) wasm.Instr                     { return wasm.Instr{Op: wasm.I64Const, Value: v} }

// labelled opens a block that takes and leaves nothing, ends a block, or branches to one.
func labelled(o wasm.Op, l wasm.Label) wasm.Instr {
	return wasm.Instr{Op: o, Label: l, Value: wasm.EmptyBlock}
}
