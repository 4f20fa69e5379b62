package rewrite_test

import (
	"fmt"
	"testing"

	"wrun/host/internal/module/wasmtest"
)

// An address of 2 GiB or more must mean the same place each time it is used, however it was made.
func TestHighAddressesStayInTheMemory(t *testing.T) {
	addresses := []string{
		`(i32.const 0x80000010)`,
		`(i32.shl (i32.const 0x80000010) (i32.const 0))`,
		`(block (result i32) (i32.const 0x80000010))`,
		`(select (i32.const 0x80000010) (i32.const 0) (i32.const 1))`,
		`(i32.wrap_i64 (i64.const 0x7777777780000010))`,
		`(i32.trunc_f64_s (f64.const -2147483632))`,
		`(i32.div_s (i32.const 0x80000010) (i32.const 1))`,
		`(i32.reinterpret_f32 (f32.const -0x1p-145))`,
		`(i32x4.extract_lane 0 (v128.const i32x4 0x80000010 1 2 3))`,
		`(global.get $high)`,
		`(call $high)`,
	}
	text := `(module (memory 32769) (global $high i32 (i32.const 0x80000010))
	  (func $high (result i32) (i32.const 0x80000010)) (func $nothing) (func (export "_start") (local $p i32)`
	for i, address := range addresses {
		text += fmt.Sprintf(`(call $nothing) (local.set $p %s) (i32.store (local.get $p) (i32.const %d)) (call $nothing)
		  (if (i32.ne (i32.load (local.get $p)) (i32.const %[2]d)) (then unreachable))`, address, i+1)
	}
	got := rewritten(t, wasmtest.Text(t, text+"))")).Run(t, &run{})
	if last, _ := got.Module.Memory().ReadUint32Le(0x80000010); got.Err != nil || int(last) != len(addresses) {
		t.Errorf("after store %d: %v", last, got.Err)
	}
}
