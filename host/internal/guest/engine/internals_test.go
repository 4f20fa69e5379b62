package engine

import (
	"os"
	"testing"

	"github.com/tetratelabs/wazero"

	"wrun/host/internal/guest/guesttest"
	"wrun/internal/cache"
)

// A new version of wazero may change any of these without a word.
func TestWazeroIsAsTheAdapterAssumes(t *testing.T) {
	store := cache.Store{Dir: t.TempDir()}
	runtime := wazero.NewRuntimeWithConfig(t.Context(), wazero.NewRuntimeConfig().WithCompilationCache(compilationCache(store)))
	defer runtime.Close(t.Context())
	instance, err := runtime.Instantiate(t.Context(), guesttest.Wat(t, `(module
	  (memory 1)
	  (table 2 funcref)
	  (elem (i32.const 1) $deep)
	  (func $deep (export "deep") (call $deep))
	  (func (export "outside") (drop (i32.load (i32.const -1))))
	  (func (export "unreachable") unreachable)
	  (func (export "null") (call_indirect (i32.const 0)))
	  (func (export "mismatch") (call_indirect (param i32) (i32.const 0) (i32.const 1))))`))
	if err != nil {
		t.Fatal(err)
	}
	if kept, _ := os.ReadDir(store.Dir); len(kept) != 1 {
		t.Errorf("the store has %d entries, and not the module's machine code", len(kept))
	}
	for name, want := range map[string]string{
		"deep": stackOverflow, "outside": outOfBounds, "unreachable": unreachable, "null": invalidTableAccess, "mismatch": typeMismatch,
	} {
		f := instance.ExportedFunction(name)
		_, err := f.Call(t.Context())
		if got := trapOf(err); got != want {
			t.Errorf("%s traps with %q, want %q", name, got, want)
		}
		if size := nativeStack(f); size == 0 || name == "deep" && size < 1<<20 {
			t.Errorf("%s has a stack of %d bytes", name, size)
		}
	}
}
