package toolchain

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"

	"wrun/internal/folders"
	"wrun/toolchain/internal/conda"
)

// flangVersion is the only major version accepted. The SDK's runtime has the entry
// points and the data layouts of this one, and they change from each to the next.
const flangVersion = "22"

const installDebianFlang = "apt-get install flang-" + flangVersion + " clang-" + flangVersion

var errNoFlang = errors.New("flang " + flangVersion + " was not found: run `wrun setup fortran`, or on Debian `" + installDebianFlang + "`")

// A flang is an installation of the Fortran compiler.
type flang struct {
	path  string
	clang string // of the same version, to compile flang's IR, which Zig's clang is too old to read
}

// findFlang looks only at files: starting flang to ask would slow every build.
func findFlang() (*flang, error) {
	const command = "flang-" + flangVersion
	if home, err := folders.Toolchain(); err == nil {
		if installed := flangEnvironment(home); installed.Complete() {
			if found := probeFlang(filepath.Join(installed.Prefix, "bin", command)); found != nil {
				return found, nil
			}
		}
	}
	if found := probeFlang(command); found != nil {
		return found, nil
	}
	return nil, errNoFlang
}

func flangEnvironment(home string) conda.Environment {
	return conda.Environment{
		Prefix:   filepath.Join(home, "flang-"+flangVersion),
		Packages: []string{"flang=" + flangVersion, "clang=" + flangVersion},
	}
}

// installFlang puts conda-forge's flang in the toolchain's folder.
func (t *Toolchain) installFlang(ctx context.Context, home string) error {
	if _, err := findFlang(); err == nil {
		return nil // another setup has done it meanwhile
	}
	if _, err := conda.Find(); err != nil {
		return fmt.Errorf("cannot install flang, as %w: install one of them, or on Debian run `%s`", err, installDebianFlang)
	}
	environment := flangEnvironment(home)
	t.say("Installing flang %s from conda-forge in %s. It takes 1.6 GB.", flangVersion, environment.Prefix)
	return environment.Create(ctx)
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
