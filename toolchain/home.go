package toolchain

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"

	"wrun/toolchain/internal/sysroot"
)

// tools are the compiler and the libraries that C, C++ and Fortran are built with.
type tools struct {
	zig     string
	sysroot sysroot.Sysroot
}

// findTools looks only at files: starting Zig to ask would slow every build.
func findTools() (tools, error) {
	root := filepath.Join(os.Getenv("WRUN_TOOLCHAIN"), "sysroot-"+sysroot.Digest())
	zig, err := exec.LookPath("zig")
	if err != nil || !exists(root) {
		return tools{}, errors.New("the C and C++ toolchain is not installed: run `wrun setup`")
	}
	return tools{zig, sysroot.Sysroot(root)}, nil
}
