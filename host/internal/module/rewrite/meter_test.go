package rewrite_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"wrun/host/internal/module/wasmtest"
)

// counting makes a module whose code counts its rounds in the global $n, by writing TICK.
func counting(t *testing.T, fields string) []byte {
	t.Helper()
	fields = strings.ReplaceAll(fields, "TICK", `(global.set $n (i32.add (global.get $n) (i32.const 1)))`)
	fields = strings.ReplaceAll(fields, "START", `(export "_start")`)
	return wasmtest.Text(t, `(module (memory 1) (global $n (export "n") (mut i32) (i32.const 0))`+fields+")")
}

func callTree(depth int) string {
	text := `(func $f0 TICK)`
	for i := range depth {
		text += fmt.Sprintf(`(func $f%d (call $f%d) (call $f%[2]d))`, i+1, i)
	}
	return text + fmt.Sprintf(`(func START (call $f%d))`, depth)
}

func TestEveryRunawayYields(t *testing.T) {
	const maxSteps, quantum = 200_000, 10_000
	long := strings.Repeat(`(drop (i32.const 1))`, 500)
	for name, c := range map[string]struct {
		fields string
		steps  int64 // about what a round should cost
	}{
		"loop":            {`(func START (loop TICK (br 0)))`, 5},
		"branch table":    {`(func START (loop TICK (br_table 0 0 (global.get $n))))`, 6},
		"two ways round":  {`(func START (loop TICK (br_if 0 (i32.and (global.get $n) (i32.const 1))) (br 0)))`, 9},
		"outer loop":      {`(func START (loop TICK (if (i32.const 0) (then (loop (br 0)))) (br 0)))`, 7},
		"inner to outer":  {`(func START (loop (loop TICK (br 1))))`, 5},
		"short inner":     {`(func START (local i32) (loop TICK (local.set 0 (i32.const 100)) (loop (br_if 0 (local.tee 0 (i32.sub (local.get 0) (i32.const 1))))) (br 0)))`, 500},
		"with parameters": {`(func START (i32.const 0) (loop (param i32) TICK (br 0)))`, 5},
		"polling":         {`(func START (loop TICK (br_if 0 (i32.eqz (i32.load (i32.const 0))))))`, 8},
		"recursion":       {`(func $f START TICK (call $f))`, 20},
		"indirect":        {`(table funcref (elem $f)) (func $f START TICK (call_indirect (i32.const 0)))`, 20},
		"tail calls":      {`(func $f START TICK (return_call $g)) (func $g (return_call $f))`, 40},
		"call tree":       {callTree(60), 30},
		"long leaf":       {`(func $leaf ` + long + `) (func START (loop TICK (call $leaf) (br 0)))`, 1000},
		"long arm":        {`(func START (loop TICK (if (i32.const 1) (then ` + long + `)) (br 0)))`, 1000},
		"skipped arm":     {`(func START (loop TICK (if (i32.const 0) (then ` + long + `)) (br 0)))`, 7},
		"fill":            {`(func START (loop TICK (memory.fill (i32.const 0) (i32.const 0) (i32.const 64000)) (br 0)))`, 8000},
		"fills in a row":  {`(func START ` + strings.Repeat(`TICK (memory.copy (i32.const 0) (i32.const 1) (i32.const 64000))`, 100) + `)`, 8000},
		"straight code":   {`(func START ` + strings.Repeat(`TICK`+long, 250) + `)`, 1000},
	} {
		t.Run(name, func(t *testing.T) {
			got := rewritten(t, counting(t, c.fields)).Run(t, &run{Quantum: quantum, MaxSteps: maxSteps})
			if !errors.Is(got.Err, wasmtest.ErrStopped) {
				t.Fatalf("ended with %v", got.Err)
			}
			rounds := int64(got.Module.ExportedGlobal("n").Get())
			if each := got.Steps / rounds; each < c.steps/2 || each > 2*c.steps {
				t.Errorf("a round cost %d steps, want about %d", each, c.steps)
			}
			// An unrolled loop looks at the budget only after some rounds.
			if over := got.Steps - maxSteps; over > 2*quantum {
				t.Errorf("ran %d steps over its budget", over)
			}
		})
	}
}
