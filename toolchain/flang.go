package toolchain

import (
	"errors"
	"os/exec"
	"path/filepath"
)

// flangVersion is the only major version accepted. The SDK's runtime has the entry
// points and the data layouts of this one, and they change from each to the next.
const flangVersion = "22"

var errNoFlang = errors.New("flang " + flangVersion + " was not found: run `wrun setup fortran`, or on Debian `apt-get install flang-" +
	flangVersion + " clang-" + flangVersion + "`")

// A flang is an installation of the Fortran compiler.
type flang struct {
	path  string
	clang string // of the same version, to compile flang's IR, which Zig's clang is too old to read
}

// findFlang looks only at files: starting flang to ask would slow every build.
func findFlang() (*flang, error) {
	if found := probeFlang("flang-" + flangVersion); found != nil {
		return found, nil
	}
	return nil, errNoFlang
}

// probeFlang returns nil unless the command exists, and has its clang beside it.
func probeFlang(command string) *flang {
	path, err := exec.LookPath(command)
	if err != nil {
		return nil
	}
	path, err = filepath.EvalSymlinks(path)
	if err != nil {
		return nil
	}
	clang := filepath.Join(filepath.Dir(path), "clang-"+flangVersion)
	if !exists(clang) {
		return nil
	}
	return &flang{path: path, clang: clang}
}

// folders hold the programs, their libraries and the intrinsic modules.
func (f *flang) folders() []string {
	return []string{filepath.Join(f.path, "../..")}
}

// identity changes when either program is upgraded.
func (f *flang) identity() string {
	return fileIdentity(f.path) + fileIdentity(f.clang)
}
