package rewrite_test

import (
	"bytes"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"wrun/host/internal/module/rewrite"
	"wrun/host/internal/module/wasm"
	"wrun/host/internal/module/wasmtest"
)

type run = wasmtest.Run

func compile(t *testing.T, module []byte) *wasmtest.Program {
	t.Helper()
	p := wasmtest.Compile(t, module)
	t.Cleanup(p.Close)
	return p
}

func rewritten(t *testing.T, module []byte) *wasmtest.Program {
	t.Helper()
	return compile(t, wasmtest.Rewrite(t, module).Binary)
}

// wazero cannot run a 64-bit module as it is, so the reference is gcc's build.
func TestCBehavesAsTheNativeProgram(t *testing.T) {
	native := filepath.Join(t.TempDir(), "kernels")
	if said, err := exec.CommandContext(t.Context(), "gcc", "testdata/kernels.c", "-o", native, "-lm").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, said)
	}
	want, err := exec.CommandContext(t.Context(), native).Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, level := range []string{"-O0", "-O3"} {
		t.Run(level, func(t *testing.T) {
			t.Parallel()
			checkRewritten(t, wasmtest.C(t, level, "-mtail-call", "testdata/kernels.c"), string(want))
		})
	}
}

// The reference is the native build, because compiling a second Go module would take seconds.
func TestGoBehavesAsTheNativeProgram(t *testing.T) {
	t.Parallel()
	want, err := exec.CommandContext(t.Context(), "go", "run", "./testdata/goprogram").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, want)
	}
	checkRewritten(t, wasmtest.Go(t, "testdata/goprogram"), string(want))
}

// checkRewritten checks a module's output, and that its steps do not depend on when it yields.
func checkRewritten(t *testing.T, module []byte, want string) {
	t.Helper()
	if !strings.HasSuffix(want, "done\n") {
		t.Fatalf("the reference did not finish:\n%s", want)
	}
	m := wasmtest.Rewrite(t, module)
	if !bytes.Equal(m.Binary, wasmtest.Rewrite(t, module).Binary) {
		t.Error("rewriting twice gave different modules")
	}
	p := compile(t, m.Binary)
	rarely, often := p.Run(t, &run{}), p.Run(t, &run{Quantum: 997})
	for _, got := range []*run{rarely, often} {
		if got.Err != nil || got.Output.String() != want {
			t.Errorf("quantum %d: %v\n%s\nwant\n%s", got.Quantum, got.Err, &got.Output, want)
		}
	}
	if rarely.Steps != often.Steps || often.Yields < 100*rarely.Yields {
		t.Errorf("%d steps in %d yields, but %d in %d", rarely.Steps, rarely.Yields, often.Steps, often.Yields)
	}
}

// features uses what clang and Go do not, and every place where a function's index can be.
const features = `(module
  (import "wasi_snapshot_preview1" "sched_yield" (func $imported (result i32)))
  (type $get (func (result i32)))
  (memory 1) (table $t 8 funcref)
  (data $bytes "\01\02\03\04")
  (global $f funcref (ref.func $three)) (global $started (mut i32) (i32.const 0))
  (elem (i32.const 0) $one $imported) (elem $later funcref (ref.func $two) (ref.null func)) (elem declare func $four)
  (func $one (result i32) (i32.const 1)) (func $two (result i32) (i32.const 2))
  (func $three (result i32) (i32.const 3)) (func $four (result i32) (return_call $three))
  (func $at (param i32) (result i32) (return_call_indirect (type $get) (local.get 0)))
  (func (export "tables") (result i32 i32 i32 i32 i32)
    (table.init $t $later (i32.const 2) (i32.const 0) (call $one))
    (table.set $t (i32.const 3) (global.get $f))
    (table.fill $t (i32.const 4) (ref.func $four) (call $two))
    (table.copy (i32.const 6) (i32.const 2) (call $one))
    (call $at (i32.const 0)) (call $at (i32.const 1)) (call $at (i32.const 3)) (call $at (i32.const 5)) (call $at (i32.const 6)))
  (func (export "values") (result i32 i64) (local $n i32)
    (i32.const 0) (i64.const 1)
    (loop $l (param i32 i64) (result i32 i64)
      (i64.mul (i64.const 3))
      (br_if $l (i32.lt_u (local.tee $n (i32.add (local.get $n) (i32.const 1))) (i32.const 30))))
    (loop $l (result i64)
      (br_if $l (local.tee $n (i32.sub (local.get $n) (i32.const 1))))
      (select (result i64) (i64.extend8_s (i64.const 200)) (i64.trunc_sat_f32_s (f32.const inf)) (i32.const 1)))
    (i64.add))
  (func (export "memory") (result i32 i32 i32)
    (memory.init $bytes (i32.const 8) (i32.const 0) (call $three)) (data.drop $bytes) (atomic.fence)
    (i32.atomic.rmw.add (i32.const 8) (i32.const 5)) (i32.atomic.load (i32.const 8))
    (i8x16.extract_lane_u 1 (i8x16.shuffle 1 18 2 3 4 5 6 7 8 9 10 11 12 13 14 15
      (v128.const i64x2 1 2) (v128.load8_lane 2 (i32.const 9) (v128.const i64x2 0 -1))))))`

func TestFeatures(t *testing.T) {
	p := rewritten(t, wasmtest.Text(t, features))
	for export, want := range map[string][]uint64{
		"tables": {1, 0, 3, 3, 2},
		"values": {0, 205891132094649 - 56},
		"memory": {0x030201, 0x030206, 2},
	} {
		if got := p.Run(t, &run{Export: export, Quantum: 3}); !slices.Equal(got.Results, want) {
			t.Errorf("%s gave %v, %v; want %v", export, got.Results, got.Err, want)
		}
	}
}

func TestStartFunctionWaitsForTheHost(t *testing.T) {
	p := rewritten(t, wasmtest.Text(t, `(module (func $s unreachable) (start $s) (func (export "_start")))`))
	if got := p.Run(t, &run{}); got.Err != nil {
		t.Errorf("_start: %v", got.Err)
	}
	if got := p.Run(t, &run{Export: rewrite.StartExport}); !strings.Contains(fmt.Sprint(got.Err), "unreachable") {
		t.Errorf("the start function gave %v", got.Err)
	}
}

func TestTablesStopGrowing(t *testing.T) {
	p := rewritten(t, wasmtest.Text(t, `(module (table 1 funcref)
	  (func (export "_start") (param i32) (result i32) (table.grow 0 (ref.null func) (local.get 0))))`))
	for by, want := range map[uint64]int32{10: 1, wasm.MaxTableSize: -1} {
		if got := p.Run(t, &run{Params: []uint64{by}}); int32(got.Results[0]) != want {
			t.Errorf("growing by %d gave %d", by, int32(got.Results[0]))
		}
	}
}

func TestGuestCannotReachWhatIsAdded(t *testing.T) {
	for fields, want := range map[string]string{
		`(func (global.set 0 (i64.const 1)))`:              "global 0 does not exist",
		`(func (loop (local.set 0 (i64.const 1)) (br 0)))`: "local 0 does not exist",
		`(func (call 1))`:                                         "function 1 does not exist",
		`(func (drop (ref.func 1)))`:                              "function 1 does not exist",
		`(func (loop (br 2)))`:                                    "label 2 does not exist",
		`(func (loop (br_table 0 2 (i32.const 1))))`:              "label 2 does not exist",
		`(table 1 funcref) (elem (i32.const 0) 0)`:                "function 0 does not exist",
		`(global i64 (global.get 1))`:                             "global 1 does not exist",
		`(export "mine" (global 0))`:                              "exported item 0 does not exist",
		`(global (export "wrun.budget") (mut i64) (i64.const 1))`: `exports "wrun.budget"`,
		`(func (export "wrun.start"))`:                            `exports "wrun.start"`,
		`(import "wrun" "yield" (func))`:                          `imports "yield" from "wrun"`,
		`(import "other" "wrun.budget" (global (mut i64)))`:       "an imported global",
	} {
		_, err := rewrite.Rewrite(wasmtest.Text(t, "(module "+fields+")"), rewrite.Options{})
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: %v, want %q", fields, err, want)
		}
	}
}

func TestMarshalling(t *testing.T) {
	m := wasmtest.Rewrite(t, wasmtest.Text(t, features))
	data, _ := m.MarshalBinary()
	var back rewrite.Module
	if err := back.UnmarshalBinary(data); err != nil || !bytes.Equal(back.Binary, m.Binary) {
		t.Fatalf("the module changed: %v", err)
	}
	for offset := range uint32(len(m.Binary)) {
		if got, want := back.OriginalOffset(offset), m.OriginalOffset(offset); got != want {
			t.Fatalf("offset %d maps to %d, want %d", offset, got, want)
		}
	}
	if back.UnmarshalBinary(data[:len(m.Binary)/2]) == nil {
		t.Error("half a module was accepted")
	}
}
