package toolchain

import (
	"context"
	"os/exec"
	"path/filepath"
	"strings"

	"wrun/toolchain/internal/zig"
)

// An Installation is where the compilers of a language are, for a caller that confines them.
type Installation struct {
	// Folders are the files and folders of the programs, headers and libraries, but for the system's shared libraries.
	Folders []string
	// Identity changes when any of that is upgraded.
	Identity string
}

// Installed finds the compilers of a language, or says how to install them.
func Installed(language Language) (Installation, error) {
	c, err := findTools()
	if err != nil {
		return Installation{}, err
	}
	// Zig's own folder may be /usr, so only its files are named.
	needs, err := zig.SharedLibraries(c.zig)
	if err != nil {
		return Installation{}, err
	}
	found := Installation{append(needs.Own, c.zig, string(c.sysroot)), c.identity()}
	if language == Fortran {
		var compiler *flang
		compiler, err = findFlang()
		if err == nil {
			found.Folders = append(found.Folders, compiler.folders()...)
			found.Identity += compiler.identity()
		}
	}
	return found, err
}

// InstalledGo is Installed for Go.
func InstalledGo(ctx context.Context) (Installation, error) {
	command, err := findGo()
	if err != nil {
		return Installation{}, err
	}
	said, err := exec.CommandContext(ctx, command, "env", "GOROOT").Output()
	if err != nil {
		return Installation{}, err
	}
	root := strings.TrimSpace(string(said))
	// Debian's src is a link too.
	return Installation{[]string{root, filepath.Join(root, "src")}, fileIdentity(command)}, nil
}
