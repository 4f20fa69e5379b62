package rewrite_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"wrun/host/internal/module/wasm"
	"wrun/host/internal/module/wasmtest"
)

// A random loop has three pointers, locals 0 to 2; a count, local 3; and a checksum, local 4.
const pointers = 3

func randomAddress(t *rapid.T) string {
	pointer := func() string { return fmt.Sprintf("(local.get %d)", rapid.IntRange(0, pointers-1).Draw(t, "pointer")) }
	shape := rapid.SampledFrom([]string{
		"P", "(i32.add P C)", "(i32.sub P C)", "(i32.add C (i32.sub (i32.add P Q) (local.get 2)))",
		"(i32.add P (i32.shl (local.get 3) (i32.const 34)))", "(i32.sub P (i32.mul (i32.const 3) (local.get 3)))",
		"(local.tee 1 (i32.add (local.get 1) C))", "(i32.and (local.get 4) (i32.const 1020))", "(i32.const 64)",
	}).Draw(t, "address")
	return strings.NewReplacer("P", pointer(), "Q", pointer(), "C", randomStep(t)).Replace(shape)
}

func randomStep(t *rapid.T) string {
	return fmt.Sprintf("(i32.const %d)", rapid.IntRange(-24, 24).Draw(t, "step"))
}

func randomStatements(t *rapid.T, depth int) string {
	var text strings.Builder
	for range rapid.IntRange(1, 5-2*depth).Draw(t, "statements") {
		shapes := []string{
			"(local.set 4 (i32.add (i32.rotl (local.get 4) (i32.const 5)) (i32.load OFFSET ADDRESS)))",
			"(i32.store16 OFFSET ADDRESS (i32.xor (local.get 4) (local.get POINTER)))",
			"(local.set POINTER (i32.add (local.get POINTER) STEP))",
			"(v128.store OFFSET ADDRESS (v128.not (v128.load ADDRESS)))",
			"(v128.store8_lane OFFSET 1 ADDRESS (i8x16.splat (local.get 3)))",
			"(local.set POINTER (local.get 0))",
			"(br_if $out (i32.eq (local.get 3) STEP))",
			"(if (i32.and (local.get 3) (i32.const 1)) (then INNER) (else INNER))",
			"(block (br_if 0 (i32.and (local.get 3) (i32.const 2))) INNER)",
		}
		if depth > 0 {
			shapes = shapes[:len(shapes)-2]
		}
		s := rapid.SampledFrom(shapes).Draw(t, "statement")
		for strings.Contains(s, "INNER") {
			s = strings.Replace(s, "INNER", randomStatements(t, depth+1), 1)
		}
		for strings.Contains(s, "ADDRESS") {
			s = strings.Replace(s, "ADDRESS", randomAddress(t), 1)
		}
		text.WriteString(strings.NewReplacer(
			"OFFSET", fmt.Sprint("offset=", rapid.SampledFrom([]int{0, 1, 40, 30000}).Draw(t, "offset")),
			"POINTER", fmt.Sprint(rapid.IntRange(0, pointers-1).Draw(t, "pointer")),
			"STEP", randomStep(t)).Replace(s))
	}
	return text.String()
}

func randomLoop(t *rapid.T) string {
	repeat := rapid.SampledFrom([]string{
		"(br_if 0 COUNT)", "(br_if 0 (i32.gt_s COUNT (i32.const 0)))", "(br_if 0 (i32.eqz (i32.eqz COUNT)))",
		"(br_if 0 (i64.ge_u (i64.extend_i32_u COUNT) (i64.const 1)))", "(br_if $out (i32.eqz COUNT)) (br 0)",
		"(br_if 0 COUNT) (br $out)",
	}).Draw(t, "repeat")
	repeat = strings.Replace(repeat, "COUNT", "(local.tee 3 (i32.sub (local.get 3) (i32.const 1)))", 1)
	return `(module (memory 1) (func (export "_start") (param i32 i32 i32 i32) (result i32 i32 i32 i32 i32) (local i32)
	  (block $out (loop ` + randomStatements(t, 0) + repeat + `))
	  (local.get 0) (local.get 1) (local.get 2) (local.get 3) (local.get 4)))`
}

// trapOffset gives the offset of the innermost frame in a trace, or 0.
func trapOffset(err error) (offset uint32) {
	if _, rest, ok := strings.Cut(fmt.Sprint(err), "\n\t\t"); ok {
		_, _ = fmt.Sscanf(rest, "0x%x", &offset)
	}
	return offset
}

// Pointers start in the middle, near both ends of the memory and where addresses wrap round. The
// results, the memory and the very instruction that traps must be the same as in the original.
func TestUnrolledLoopsBehaveAsTheOriginals(t *testing.T) {
	const size = 65536
	start := rapid.OneOf(rapid.Uint64Range(2000, 3000), rapid.Uint64Range(2000, 3000), rapid.Uint64Range(0, 300),
		rapid.Uint64Range(size-600, size), rapid.Uint64Range(1<<32-40, 1<<32-1))
	loops, unrolled := 0, 0
	rapid.Check(t, func(t *rapid.T) {
		module := wasmtest.Text(t, randomLoop(t))
		m := wasmtest.Rewrite(t, module)
		plain, _ := wasm.Decode(module)
		changed, _ := wasm.Decode(m.Binary)
		loops++
		if len(changed.Functions[0].Code) > 4*len(plain.Functions[0].Code) {
			unrolled++
		}
		plain.Customs = changed.Customs // so that wazero gives offsets in the original too
		original, fast := wasmtest.Compile(t, plain.Encode()), wasmtest.Compile(t, m.Binary)
		defer original.Close()
		defer fast.Close()
		for range 12 {
			params := append(rapid.SliceOfN(start, pointers, pointers).Draw(t, "pointers"), rapid.Uint64Range(1, 70).Draw(t, "count"))
			want, got := original.Run(t, &run{Params: params}), fast.Run(t, &run{Params: params, Quantum: 500})
			wantMemory, _ := want.Module.Memory().Read(0, size)
			gotMemory, _ := got.Module.Memory().Read(0, size)
			if !slices.Equal(got.Results, want.Results) || !bytes.Equal(gotMemory, wantMemory) {
				t.Fatalf("gave %v, %v; want %v, %v, and the same memory", got.Results, got.Err, want.Results, want.Err)
			}
			if at := m.OriginalOffset(trapOffset(got.Err)); at != trapOffset(want.Err) || (at != 0) != (want.Err != nil) {
				t.Fatalf("trapped at %#x, want %v", at, want.Err)
			}
		}
	})
	if unrolled < loops/5 {
		t.Errorf("only %d of %d loops were unrolled", unrolled, loops)
	}
}
