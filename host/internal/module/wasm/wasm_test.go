package wasm_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"

	"wrun/host/internal/module/wasm"
	"wrun/host/internal/module/wasmtest"
)

// decodeAll decodes a module and its functions, and encodes them again.
func decodeAll(data []byte) ([]byte, error) {
	m, err := wasm.Decode(data)
	if err != nil {
		return nil, err
	}
	var body wasm.Body
	for i := range m.Functions {
		if err := m.Body(i, &body); err != nil {
			return nil, err
		}
		m.Functions[i].Code = assemble(&body)
	}
	return m.Encode(), nil
}

func assemble(body *wasm.Body) []byte {
	a := wasm.NewAssembler(body)
	for i := range body.Code {
		a.Add(&body.Code[i])
	}
	return a.Bytes
}

func withFunction(f wasm.Function) []byte {
	return (&wasm.Module{Types: []wasm.FuncType{{}}, Functions: []wasm.Function{f}}).Encode()
}

func withCode(code ...byte) []byte { return withFunction(wasm.Function{Code: code}) }

const everySection = `(module (import "a" "b" (func (param f32) (result i64 v128)))
  (table 1 9 funcref) (table 2 externref) (memory 1 2) (tag (param i32))
  (global (mut f64) (f64.const 1.5)) (global i32 (i32.add (i32.const -70) (i32.const 64)))
  (elem (i32.const 0) $f) (elem (table 1) (i32.const 0) externref (ref.null extern)) (elem func $f)
  (data (i32.const 4) "ab") (data "cd") (export "f" (func $f)) (start $f)
  (func $f (local i32 i32 i64)
    (block (loop (if (local.get 0) (then (br 2)) (else (br_table 0 1 2 (local.get 1))))))
    (i64.store offset=300 (i32.const 0) (i64.const -0x8000000000000000)) (data.drop 1)))`

func TestEncodeUndoesDecode(t *testing.T) {
	module := wasmtest.Text(t, everySection)
	if got, err := decodeAll(module); err != nil || !bytes.Equal(got, module) {
		t.Errorf("%v\n got %x\nwant %x", err, got, module)
	}
}

func TestTruncation(t *testing.T) {
	module := wasmtest.Text(t, everySection)
	refused := 0
	for n := 1; n < len(module); n++ {
		// A cut between sections may leave a whole module.
		if got, err := decodeAll(module[:n]); err == nil && !bytes.Equal(got, module[:n]) {
			t.Errorf("%d bytes were read as %x", n, got)
		} else if err != nil {
			refused++
			if !strings.HasPrefix(err.Error(), "truncated WebAssembly module") {
				t.Errorf("%d bytes: %v", n, err)
			}
		}
	}
	if refused < len(module)-8 {
		t.Errorf("only %d of %d cuts were refused", refused, len(module))
	}
}

// loopsAndLocals is a function that reads all its locals after all its loops.
func loopsAndLocals(loops, locals int) string {
	function := "(func (local" + strings.Repeat(" i32", locals) + ")" + strings.Repeat("(loop)", loops)
	for i := range locals {
		function += fmt.Sprintf("(drop (local.get %d))", i)
	}
	return function + ")"
}

// Unoptimised code has a local for each value, but few of them outlive a loop.
func TestShortLivedLocalsAreNoPressure(t *testing.T) {
	const n = 1000
	function := "(func (local" + strings.Repeat(" i32", n) + ")"
	for i := range n {
		function += fmt.Sprintf("(loop (local.set %d (i32.const 1)) (drop (local.get %[1]d)))", i)
	}
	if _, err := decodeAll(wasmtest.Text(t, "(module "+function+"))")); err != nil {
		t.Error(err)
	}
}

func TestRefusals(t *testing.T) {
	text := func(fields string) []byte { return wasmtest.Text(t, "(module "+fields+")") }
	executable, err := os.ReadFile(os.Args[0])
	if err != nil {
		t.Fatal(err)
	}
	const header, end = "\x00asm\x01\x00\x00\x00", 0x0b
	huge := make([]byte, wasm.MaxModuleSize+1)
	copy(huge, header)
	manyLocals := wasm.Function{Locals: []wasm.Locals{{Count: wasm.MaxLocals, Type: wasm.I32}}, Code: []byte{end}}
	for want, data := range map[string][]byte{
		"the file is empty":          nil,
		"it is a native":             executable,
		"it is a text file":          []byte("\xef\xbb\xbfint main() {}\r\n"),
		"convert it with wat2wasm":   []byte("(module)"),
		"a WebAssembly component":    []byte("\x00asm\x0d\x00\x01\x00"),
		"WebAssembly version 2":      []byte("\x00asm\x02\x00\x00\x00"),
		"an object file":             wasmtest.C(t, "-c", "../rewrite/testdata/kernels.c"),
		"section 14 is unknown":      []byte(header + "\x0e\x00"),
		"out of order":               []byte(header + "\x03\x01\x00\x01\x01\x00"),
		"longer than its contents":   []byte(header + "\x01\x02\x00\x00"),
		"a number is too large":      withCode(0x41, 0xff, 0xff, 0xff, 0xff, 0x0f, end),
		"unexpected end":             withCode(0x02, 0x40, end),
		"follows the function's end": withCode(end, end),
		"else without if":            withCode(0x05, end),
		"block type 1 does not":      withCode(0x02, 1, end, end),

		"the unknown opcode 0xff":      withCode(0xff, end),
		"the unknown opcode 0xfd 0x9a": withCode(0xfd, 0x9a, 1, end),
		"relaxed SIMD":                 withCode(0xfd, 0x80, 2, end),
		"legacy exception handling":    text(`(func (try (do)))`),
		`memory.atomic.wait (threads), which wrun does not support (in function "f")`: text(`(memory 1) (func $f memory.atomic.wait32)`),
		"a shared memory":                   text(`(memory 1 1 shared)`),
		`an imported memory ("env.memory")`: text(`(import "env" "memory" (memory 1))`),
		"2 memories; the limit is 1":        text(`(memory 1) (memory 1)`),

		"bytes; the limit":                         huge,
		"4294967295 functions":                     []byte(header + "\x03\x05\xff\xff\xff\xff\x0f"),
		"table entries; the limit":                 text(`(table 1000000 funcref) (table 1000000 funcref)`),
		"nested blocks; the limit":                 withCode(bytes.Repeat([]byte{0x02, 0x40}, wasm.MaxNesting+1)...),
		"1000000 pairs of a loop and a live local": text(loopsAndLocals(1000, 1000)),
		"bytes in one function":                    withCode(make([]byte, wasm.MaxFunctionSize)...),
		"locals in one function":                   withFunction(wasm.Function{Locals: []wasm.Locals{{Count: 1<<32 - 1, Type: wasm.I32}}}),
		"locals; the limit":                        (&wasm.Module{Types: []wasm.FuncType{{}}, Functions: slices.Repeat([]wasm.Function{manyLocals}, 100)}).Encode(),
	} {
		if _, err := decodeAll(data); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// Each effect must be the one that wazero's validator knows: some choice of operand types has to validate.
func TestEffectsAgreeWithWazero(t *testing.T) {
	ctx := context.Background()
	validator := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfigInterpreter().WithCoreFeatures(wasm.Features))
	defer validator.Close(ctx)
	types := []wasm.ValueType{wasm.V128, wasm.I32, wasm.I64, wasm.F32, wasm.F64}
	validates := func(op wasm.Op, e wasm.Effect, first, rest uint32) bool {
		var code []wasm.Instr
		for i := range e.Pops {
			code = append(code, wasm.Instr{Op: wasm.LocalGet, Index: rest})
			if i == 0 {
				code[0].Index = first
			}
		}
		code = append(code, wasm.Instr{Op: op})
		if op == wasm.SelectTyped {
			code[len(code)-1].Value = int64(wasm.I32)
		}
		code = append(code, slices.Repeat([]wasm.Instr{{Op: wasm.Drop}}, int(e.Pushes))...)
		m := wasm.Module{
			Types:     []wasm.FuncType{{Params: types}},
			Memories:  []wasm.Limits{{Min: 1}},
			Globals:   []wasm.Global{{Type: wasm.I32, Mutable: true, Init: wasm.Expr{{Op: wasm.I32Const}}}},
			Functions: []wasm.Function{{Code: assemble(&wasm.Body{Code: append(code, wasm.Instr{Op: wasm.End})})}},
		}
		_, err := validator.CompileModule(ctx, m.Encode())
		if err == nil && e.Access {
			m.Memories = nil
			_, missing := validator.CompileModule(ctx, m.Encode())
			return missing != nil
		}
		return err == nil
	}
	described := 0
	for i := range 1 << 16 {
		op := wasm.Op(i)
		e, ok := op.Effect()
		if !ok {
			continue
		}
		described++
		n, found := uint32(len(types)), false
		for choice := uint32(0); choice < n*n && !found; choice++ {
			found = validates(op, e, choice/n, choice%n)
		}
		if !found {
			t.Errorf("opcode %v does not have the effect %+v", op, e)
		}
	}
	if described < 400 {
		t.Errorf("only %d opcodes have effects", described)
	}
}

func TestNegated(t *testing.T) {
	const i32Eq, i64Eq, comparisons = 0x46, 0x51, 10
	for i := range wasm.Op(comparisons) {
		for op, constant := range map[wasm.Op]wasm.Op{i32Eq + i: wasm.I32Const, i64Eq + i: wasm.I64Const} {
			opposite, _ := op.Negated()
			var code []wasm.Instr
			for _, x := range []int64{-1, 1, 2, 0} {
				for _, compare := range []wasm.Op{op, opposite} {
					code = append(code, wasm.Instr{Op: constant, Value: x}, wasm.Instr{Op: constant, Value: 1}, wasm.Instr{Op: compare})
				}
				code = append(code, wasm.Instr{Op: wasm.I32Add})
			}
			p := wasmtest.Compile(t, (&wasm.Module{
				Types:     []wasm.FuncType{{Results: slices.Repeat([]wasm.ValueType{wasm.I32}, 4)}},
				Exports:   []wasm.Export{{Name: "_start"}},
				Functions: []wasm.Function{{Code: assemble(&wasm.Body{Code: append(code, wasm.Instr{Op: wasm.End})})}},
			}).Encode())
			if got := p.Run(t, &wasmtest.Run{}); !slices.Equal(got.Results, []uint64{1, 1, 1, 1}) {
				t.Errorf("%v is not the opposite of %v: their sums are %v", opposite, op, got.Results)
			}
			p.Close()
		}
	}
}
