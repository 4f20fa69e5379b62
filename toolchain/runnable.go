package toolchain

import (
	"os"
	"path/filepath"
	"slices"

	"wrun/internal/prelude"
)

// makeRunnable lets a linked program be started as ./prog, which Makefiles and configure scripts count on.
// A name that ends in .wasm asks for a plain module, as other WebAssembly tools read it.
func (t *Toolchain) makeRunnable(output string) error {
	path := t.path(output)
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || filepath.Ext(path) == ".wasm" {
		return nil // the output may be a device, or the linker may have been asked only for its version
	}
	module, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	// The linker has made the file executable, and writing keeps that.
	return os.WriteFile(path, slices.Concat(prelude.For(t.Wrun), prelude.Skip(module)), 0o755)
}
