package rewrite_test

import (
	"errors"
	"slices"
	"testing"

	"wrun/host/internal/module/rewrite"
	"wrun/host/internal/module/wasm"
	"wrun/host/internal/module/wasmtest"
)

// Debian's wat2wasm is older than try_table, so these bodies are bytes.
const (
	block, loop, try, end           = byte(wasm.Block), byte(wasm.Loop), byte(wasm.TryTable), byte(wasm.End)
	call, i32, add, drop            = byte(wasm.Call), byte(wasm.I32Const), byte(wasm.I32Add), byte(wasm.Drop)
	throw, throwRef, unreachable    = byte(wasm.Throw), byte(wasm.ThrowRef), byte(wasm.Unreachable)
	empty, anInt, anException       = 0x40, byte(wasm.I32), 0x69
	catch, catchAll, catchAllRef    = 0, 2, 3
	withValue, plain                = 0, 1 // the tags
	throws42, throwsPlain, returns7 = 1, 2, 3
)

func withBody(t *testing.T, code ...[]byte) *wasmtest.Program {
	m, err := wasm.Decode(wasmtest.Text(t, `(module (tag (param i32)) (tag)
	  (func (export "_start") (result i32) unreachable)
	  (func (result i32) (i32.add (i32.trunc_f64_s (call $deeper)) (i32.div_u (i32.const 1) (i32.const 0))))
	  (func (throw 1)) (func (result i32) (i32.const 7))
	  (func $deeper (result f64) (loop (throw 0 (i32.const 42))) unreachable))`))
	if err != nil {
		t.Fatal(err)
	}
	m.Functions[0].Code = slices.Concat(code...)
	return rewritten(t, m.Encode())
}

func TestAnExceptionGoesToTheRightHandler(t *testing.T) {
	// Around each of these is a handler that returns the value of the first tag.
	before, after := []byte{block, anInt, try, anInt, 1, catch, withValue, 0}, []byte{end, end, end}
	for name, c := range map[string]struct {
		code []byte
		want uint64
	}{
		"none":                {[]byte{call, returns7}, 7},
		"through two frames":  {[]byte{i32, 1, call, throws42, add}, 42},
		"out of a loop":       {[]byte{loop, anInt, call, throws42, end}, 42},
		"past another tag":    {[]byte{block, empty, try, empty, 1, catch, plain, 0, call, throws42, drop, end, end, i32, 1}, 42},
		"a tag with no value": {[]byte{block, empty, try, empty, 1, catch, plain, 0, call, throwsPlain, unreachable, end, end, call, returns7}, 7},
		"held and rethrown": {[]byte{
			block, anException, try, empty, 1, catchAllRef, 0, call, throws42, drop, end, unreachable, end, call, returns7, drop, throwRef,
		}, 42},
	} {
		got := withBody(t, before, c.code, after).Run(t, &run{Quantum: 1})
		if got.Err != nil || got.Results[0] != c.want || got.Module.ExportedGlobal(rewrite.ThrownExport).Get() != 0 {
			t.Errorf("%s: gave %v, %v; want %d", name, got.Results, got.Err, c.want)
		}
	}
}

func TestACatchThatRepeatsALoopYields(t *testing.T) {
	endless := withBody(t, []byte{loop, empty, try, empty, 1, catchAll, 0, i32, 0, throw, withValue, end, end, i32, 0, end})
	if got := endless.Run(t, &run{Quantum: 10, MaxSteps: 100}); !errors.Is(got.Err, wasmtest.ErrStopped) {
		t.Errorf("ended with %v", got.Err)
	}
}
