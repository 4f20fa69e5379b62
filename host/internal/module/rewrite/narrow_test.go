package rewrite_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"wrun/abi"
	"wrun/host/internal/module/rewrite"
	"wrun/host/internal/module/wasmtest"
)

// wazero cannot run a 64-bit memory, so each random program is written twice: for such a memory, and for a 32-bit one
// with every address passed through these functions, which spell out what it means.
const meaning = `
  (global $unsure (export "unsure") (mut i32) (i32.const 0))
  (func $address (param $operand i64) (param $offset i64) (result i32) (local $whole i64)
    (local.set $whole (i64.add (local.get $operand) (local.get $offset)))
    (if (i64.gt_u (local.get $operand) (i64.const 0xffffffff)) (then unreachable))
    (if (i64.gt_u (local.get $whole) (i64.const 0xffffffff)) (then unreachable))
    (if (i64.lt_u (local.get $whole) (i64.const 0x100000)) (then unreachable))
    (if (i64.lt_u (local.get $whole) (i64.const 0x110000)) (then (global.set $unsure (i32.const 1))))
    (i32.wrap_i64 (local.get $whole)))
  (func $length (param i64) (result i32)
    (if (i64.gt_u (local.get 0) (i64.const 0xffffffff)) (then unreachable))
    (i32.wrap_i64 (local.get 0)))
  (func $fill (param $to i64) (param $byte i32) (param $n i64)
    (br_if 0 (i64.eqz (local.get $n)))
    (memory.fill (call $address (local.get $to) (i64.const 0)) (local.get $byte) (call $length (local.get $n))))
  (func $copy (param $to i64) (param $from i64) (param $n i64)
    (br_if 0 (i64.eqz (local.get $n)))
    (memory.copy (call $address (local.get $to) (i64.const 0)) (call $address (local.get $from) (i64.const 0))
      (call $length (local.get $n))))`

const (
	widePages = 20
	wideSize  = widePages << 16
	goodPlace = wideSize - 50_000
)

// twin is code in both forms.
type twin struct{ wide, plain string }

func same(text string) twin { return twin{text, text} }

// fill puts parts in the places of a format.
func (format twin) fill(parts ...twin) twin {
	var wide, plain []any
	for _, p := range parts {
		wide = append(wide, p.wide)
		plain = append(plain, p.plain)
	}
	return twin{fmt.Sprintf(format.wide, wide...), fmt.Sprintf(format.plain, plain...)}
}

// A random program has three pointers, locals 0 to 2; a count, local 3; and a checksum, local 4.
func widePointer(t *rapid.T) twin {
	return same(fmt.Sprint(rapid.IntRange(0, pointers-1).Draw(t, "pointer")))
}

func wideStep(t *rapid.T) twin {
	return same(fmt.Sprintf("(i64.const %d)", rapid.IntRange(-24, 24).Draw(t, "step")))
}

func wideOperand(t *rapid.T) twin {
	shape := rapid.SampledFrom([]string{
		"(local.get %[1]s)", "(local.get %[1]s)", "(i64.add (local.get %[1]s) %[2]s)", "(i64.sub (local.get %[1]s) %[2]s)",
		"(i64.add (local.get %[1]s) (i64.shl (local.get 3) (i64.const 3)))",
		"(local.tee %[1]s (i64.add (local.get %[1]s) %[2]s))",
		"(i64.add (local.get %[1]s) (i64.extend_i32_u (i32.and (local.get 4) (i32.const 1020))))",
	}).Draw(t, "operand")
	return same(shape).fill(widePointer(t), wideStep(t))
}

// wideAddress gives an access's offset and operand: a field of what a pointer points to, a global, or an element of one.
func wideAddress(t *rapid.T) twin {
	operand := wideOperand(t)
	offset := rapid.SampledFrom([]int{0, 0, 1, 40, 30_000, 66_000}).Draw(t, "offset")
	switch rapid.IntRange(0, 9).Draw(t, "global") {
	case 0:
		operand = same(fmt.Sprintf("(i64.const %d)", rapid.SampledFrom([]int64{0, 0, 0, 8, -8, 1 << 32}).Draw(t, "constant")))
		offset = goodPlace
	case 1:
		operand = same(rapid.SampledFrom([]string{
			"(i64.shl (local.get 3) (i64.const 2))", "(i64.and (local.get 0) (i64.const 0x1000000ff))",
			"(i64.shl (i64.and (local.get 1) (i64.const 127)) (i64.const 4))", "(i64.shr_u (i64.shl (local.get 3) (i64.const 63)) (i64.const 31))",
			"(i64.shl (i64.extend_i32_u (i32.const 0x80000001)) (i64.const 1))", "(i64.add (i64.const 0xffffffff) (i64.const 9))",
		}).Draw(t, "index"))
		offset = goodPlace
	}
	return twin{"offset=%[1]s %[2]s", "(call $address %[2]s (i64.const %[1]s))"}.fill(same(fmt.Sprint(offset)), operand)
}

func wideStatement(t *rapid.T, depth int) twin {
	length := same(rapid.SampledFrom([]string{"(i64.const 0)", "(i64.const 24)", "(local.get 3)", "(i64.const 0x100000008)"}).Draw(t, "length"))
	kinds := 13
	if depth > 1 {
		kinds = 10
	}
	switch rapid.IntRange(0, kinds).Draw(t, "statement") {
	case 0, 1, 2:
		return same("(local.set 4 (i32.add (i32.rotl (local.get 4) (i32.const 5)) (i32.load %s)))").fill(wideAddress(t))
	case 3, 4:
		return same("(i64.store32 %s (i64.xor (local.get 3) (local.get %s)))").fill(wideAddress(t), widePointer(t))
	case 5:
		return same("(v128.store8_lane %s (v128.not (v128.load %s)))").fill(withLane(wideAddress(t)), wideAddress(t))
	case 6, 7:
		return same("(local.set %[1]s (i64.add (local.get %[1]s) %[2]s))").fill(widePointer(t), wideStep(t))
	case 8:
		return same("(local.set %s (local.get %s))").fill(widePointer(t), widePointer(t))
	case 9:
		return twin{"(memory.fill %s (local.get 4) %s)", "(call $fill %s (local.get 4) %s)"}.fill(wideOperand(t), length)
	case 10:
		return twin{"(memory.copy %s %s %s)", "(call $copy %s %s %s)"}.fill(wideOperand(t), wideOperand(t), length)
	case 11:
		return same("(if (i32.and (local.get 4) (i32.const 1)) (then %s) (else %s))").fill(wideStatements(t, depth+1), wideStatements(t, depth+1))
	case 12:
		return same("(block (br_if 0 (i32.and (i32.wrap_i64 (local.get 3)) (i32.const 2))) %s)").fill(wideStatements(t, depth+1))
	}
	return same("(br_if $out (i64.eq (local.get 3) %s))").fill(wideStep(t))
}

// withLane puts a lane's number after an offset.
func withLane(address twin) twin {
	return twin{strings.Replace(address.wide, " ", " 1 ", 1), "1 " + address.plain}
}

func wideStatements(t *rapid.T, depth int) twin {
	var all twin
	for range rapid.IntRange(1, 4-depth).Draw(t, "statements") {
		all = same("%s %s").fill(all, wideStatement(t, depth))
	}
	return all
}

func wideProgram(t *rapid.T) twin {
	repeat := same(rapid.SampledFrom([]string{
		"(br_if 0 (i64.ne %s (i64.const 0)))", "(br_if 0 (i64.gt_s %s (i64.const 0)))", "(br_if $out (i64.eqz %s)) (br 0)",
		"(br_if 0 (i32.eqz (i64.eqz %s)))", "(br_if 0 (i32.wrap_i64 %s))",
	}).Draw(t, "repeat")).fill(same("(local.tee 3 (i64.add (local.get 3) (i64.const -1)))"))
	memory := twin{fmt.Sprintf("(memory i64 %d)", widePages), fmt.Sprintf("(memory %d) %s", widePages, meaning)}
	return same(`(module %s (func (export "_start") (param i64 i64 i64 i64) (result i64 i64 i64 i64 i32) (local i32)
	  (block $out %s (loop %s %s) %s)
	  (local.get 0) (local.get 1) (local.get 2) (local.get 3) (local.get 4)))`).
		fill(memory, wideStatements(t, 2), wideStatements(t, 0), repeat, wideStatements(t, 2))
}

// Pointers are mostly good, and otherwise null, near the ends of the memory, or good in their lower half alone.
func TestNarrowingKeepsTheMeaningOfAddresses(t *testing.T) {
	good := rapid.Uint64Range(abi.NullGuard+70_000, abi.NullGuard+71_000)
	bad := rapid.OneOf(rapid.Uint64Range(0, 300), rapid.Uint64Range(wideSize-600, wideSize), rapid.Uint64Range(1<<32-40, 1<<32+40),
		rapid.Uint64Range(1<<64-40, 1<<64-1), rapid.Map(good, func(p uint64) uint64 { return p + 1<<32 }))
	ended, trapped := 0, 0
	rapid.Check(t, func(t *rapid.T) {
		program := wideProgram(t)
		plain := wasmtest.Compile(t, wasmtest.Text(t, program.plain))
		defer plain.Close()
		narrowed := wasmtest.Compile(t, wasmtest.Rewrite(t, wasmtest.Text(t, program.wide)).Binary)
		defer narrowed.Close()
		for try := range 2 * pointers {
			params := append(rapid.SliceOfN(good, pointers, pointers).Draw(t, "pointers"), rapid.Uint64Range(1, 150).Draw(t, "count"))
			if try < pointers {
				params[try] = bad.Draw(t, "bad pointer")
			}
			want := plain.Run(t, &run{Params: params})
			if want.Module.ExportedGlobal("unsure").Get() != 0 {
				continue // just past the guard, an access may trap or not
			}
			got := narrowed.Run(t, &run{Params: params, Quantum: 500})
			wantMemory, _ := want.Module.Memory().Read(0, wideSize)
			gotMemory, _ := got.Module.Memory().Read(0, wideSize)
			if !slices.Equal(got.Results, want.Results) || !bytes.Equal(gotMemory, wantMemory) {
				t.Fatalf("%s\ngave %v, %v; want %v, %v, and the same memory", program.wide, got.Results, got.Err, want.Results, want.Err)
			}
			if want.Err == nil {
				ended++
			} else {
				trapped++
			}
		}
	})
	if ended < trapped/5 || trapped < ended/5 {
		t.Errorf("%d runs ended and %d trapped, so one kind is hardly tested", ended, trapped)
	}
}

func TestWideOperandsAreNotCut(t *testing.T) {
	p := rewritten(t, wasmtest.Text(t, `(module (memory i64 17)
	  (func (export "grow") (param i64) (result i64 i64) (memory.grow (local.get 0)) (memory.size))
	  (func (export "load") (param i64) (result i32) (i32.load offset=8 (local.get 0))))`))
	const refused = 1<<64 - 1
	for pages, want := range map[uint64][]uint64{2: {17, 19}, 1<<32 + 2: {refused, 17}, 1 << 63: {refused, 17}} {
		if got := p.Run(t, &run{Export: "grow", Params: []uint64{pages}}); !slices.Equal(got.Results, want) {
			t.Errorf("growing by %#x gave %v, %v; want %v", pages, got.Results, got.Err, want)
		}
	}
	for _, address := range []uint64{0, 4096, 1<<32 + abi.NullGuard} {
		got := p.Run(t, &run{Export: "load", Params: []uint64{address}})
		if fault := got.Module.ExportedGlobal(rewrite.FaultExport).Get(); got.Err == nil || fault != address {
			t.Errorf("loading from %#x gave %v, and the fault's address is %#x", address, got.Err, fault)
		}
	}
}
