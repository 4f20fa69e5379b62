package toolchain

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"wrun/internal/folders"
	"wrun/toolchain/internal/sysroot"
	"wrun/toolchain/internal/zig"
)

const sysrootPrefix = "sysroot-"

var errNoTools = errors.New("the C and C++ toolchain is not installed: run `wrun setup`")

// tools are the parts of a toolchain's folder that C and C++ need.
type tools struct {
	zig     string // the executable
	sysroot sysroot.Sysroot
}

func toolsIn(dir string) tools {
	return tools{zig: zig.Program(filepath.Join(dir, zig.Folder)), sysroot: sysroot.Sysroot(sysrootIn(dir))}
}

func sysrootIn(dir string) string {
	return filepath.Join(dir, sysrootPrefix+sysroot.Digest())
}

// hasTools relies on Setup, which gives each part its final name only when it is whole.
func hasTools(dir string) bool {
	return exists(sysrootIn(dir)) && zig.IsInstalled(filepath.Join(dir, zig.Folder))
}

// findTools looks only at files: starting Zig to ask would slow every build.
func findTools() (tools, error) {
	chosen := os.Getenv(folders.ToolchainVariable) != ""
	if self, err := os.Executable(); err == nil && !chosen {
		if bundle := folders.Bundle(self); hasTools(bundle) {
			return toolsIn(bundle), nil
		}
	}
	home, err := folders.Toolchain()
	switch {
	case err != nil:
		return tools{}, err
	case hasTools(home):
		noteUse(sysrootIn(home))
		return toolsIn(home), nil
	case chosen:
		return tools{}, fmt.Errorf("%s is %s, where %w", folders.ToolchainVariable, home, errNoTools)
	}
	return tools{}, errNoTools
}

// noteUse keeps a sysroot's time of change within a day of its last use, which keeps another wrun from removing it.
func noteUse(dir string) {
	info, err := os.Stat(dir)
	if now := time.Now(); err == nil && now.Sub(info.ModTime()) > 24*time.Hour {
		_ = os.Chtimes(dir, now, now) // where this is not allowed, the folder is shared, and nothing is ever removed
	}
}
