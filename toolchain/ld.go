package toolchain

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"wrun/internal/cache"
	"wrun/internal/shell"
)

// ldScript is the linker as a command of its own. libtool believes that any linker on Linux can make shared libraries,
// unless it is of GNU's kind and its help lists no ELF target. So this one says what LLD says of itself on Linux.
const ldScript = `#!/bin/sh
case $1 in
-v | --version) echo "$(%[1]s --version) (compatible with GNU linkers)" ;;
*) exec %[1]s "$@" ;;
esac
`

// asksForLinker reports whether a command line has the question with which libtool finds the linker.
func (inv *invocation) asksForLinker() bool {
	return slices.Contains(inv.flags, "-print-prog-name=ld") || slices.Contains(inv.flags, "--print-prog-name=ld")
}

// printLinker answers it. clang would name the system's linker, and libtool would then try to build shared libraries.
func (d *driver) printLinker() error {
	dir := d.cacheFolder("ld")
	script := filepath.Join(dir, "ld")
	err := cache.Ensure(dir, func(string) (*cache.Inputs, error) {
		return nil, os.WriteFile(script, fmt.Appendf(nil, ldScript, shell.Join(d.zig, "wasm-ld", "-mwasm64")), 0o755)
	})
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(d.Stdout, script)
	return err
}
