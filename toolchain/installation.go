package toolchain

import (
	"context"
	"os/exec"
	"path/filepath"
	"strings"
)

// An Installation is where the compilers of a language are, for a caller that confines them.
type Installation struct {
	// Folders hold the programs, headers and libraries, but for the system's shared libraries.
	Folders []string
	// Identity changes when any of that is upgraded.
	Identity string
}

// Installed finds the compilers of a language, or says how to install them.
func Installed(language Language) (Installation, error) {
	c, err := findClang()
	if err != nil {
		return Installation{}, err
	}
	command, err := filepath.EvalSymlinks(c.path)
	if err != nil {
		return Installation{}, err
	}
	home := filepath.Join(command, "../..")
	// Debian keeps some of clang's own files behind links.
	own, _ := filepath.Glob(filepath.Join(home, "lib/clang/*/*"))
	found := Installation{append(own, home, c.includeDir(), c.library("")), c.identity()}
	switch language {
	case CXX:
		_, err = c.cxxIncludeDir()
	case Fortran:
		var compiler *flang
		if compiler, err = findFlang(); err == nil {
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
