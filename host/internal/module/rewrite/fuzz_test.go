package rewrite_test

import (
	"context"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"

	"wrun/host/internal/module/rewrite"
	"wrun/host/internal/module/wasm"
	"wrun/host/internal/module/wasmtest"
)

// FuzzRewrite checks that any input is refused in one line or rewritten, and that a valid module stays valid.
func FuzzRewrite(f *testing.F) {
	f.Add(wasmtest.Text(f, features))
	f.Add(wasmtest.Text(f, `(module (memory 1) (func (param i32 i32)
	  (loop (if (i32.load (local.get 0)) (then (i64.store offset=8 (local.get 0) (i64.const -1))))
	    (br_if 0 (i32.lt_u (local.tee 0 (i32.add (local.get 0) (i32.const -4))) (local.get 1))))))`))
	ctx := context.Background()
	validator := wazero.NewRuntimeWithConfig(ctx,
		wazero.NewRuntimeConfigInterpreter().WithCoreFeatures(rewrite.Features).WithDebugInfoEnabled(false))
	validate := func(module []byte) error {
		compiled, err := validator.CompileModule(ctx, module)
		if err != nil {
			return err
		}
		return compiled.Close(ctx)
	}
	f.Fuzz(func(t *testing.T, module []byte) {
		for _, check := range []bool{false, true} {
			m, err := rewrite.Rewrite(module, rewrite.Options{Check: check})
			if err != nil {
				if strings.ContainsAny(err.Error(), "\r\n") {
					t.Fatalf("the error is not one line: %q", err)
				}
				return
			}
			if err := validate(m.Binary); err != nil && validate(withoutCustomSections(t, module)) == nil {
				t.Fatalf("a valid module became invalid: %v", err)
			}
		}
	})
}

// withoutCustomSections spares wazero a damaged name section, for which it may allocate gigabytes.
func withoutCustomSections(t *testing.T, module []byte) []byte {
	m, err := wasm.Decode(module)
	if err != nil {
		t.Fatal(err)
	}
	m.Customs = nil
	return m.Encode()
}
