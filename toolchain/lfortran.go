package toolchain

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"wrun/toolchain/internal/cache"
)

const (
	// lfortranVersion is the only one accepted: the edits of its IR are what keep
	// data right, and with another version they might silently not apply.
	lfortranVersion = "0.60.0"
	lfortranHome    = ".local/share/wrun/lfortran"
	installFortran  = "micromamba create -y -p ~/" + lfortranHome + " -c conda-forge lfortran=" + lfortranVersion
)

// An lfortran is an installation of the Fortran compiler.
type lfortran struct {
	path    string
	runtime string // its library, built for WebAssembly
}

// findLFortran tries the place that the install command uses, and then PATH.
func findLFortran() (*lfortran, error) {
	home, _ := os.UserHomeDir()
	for _, command := range []string{filepath.Join(home, lfortranHome, "bin", "lfortran"), "lfortran"} {
		path, err := exec.LookPath(command)
		if err != nil {
			continue
		}
		if path, err = filepath.EvalSymlinks(path); err != nil {
			continue
		}
		libraries := filepath.Join(path, "../../share/lfortran/lib")
		found := &lfortran{path, filepath.Join(libraries, "lfortran_runtime_wasm_emcc.o")}
		if versions, _ := filepath.Glob(filepath.Join(libraries, "liblfortran_runtime*"+lfortranVersion+"*")); len(versions) > 0 && exists(found.runtime) {
			return found, nil
		}
	}
	return nil, errors.New("conda-forge's LFortran " + lfortranVersion + " was not found: run `" + installFortran + "`")
}

func (d *driver) showLFortranVersion(ctx context.Context) error {
	found, err := findLFortran()
	if err != nil {
		return err
	}
	return run(d.command(ctx, found.path, "--version"))
}

// fortranSDK returns a folder with the SDK's modules, their object and LFortran's library.
func (d *driver) fortranSDK(ctx context.Context, compiler *lfortran) (string, error) {
	dir := d.cacheFolder("fortran", fileIdentity(compiler.path))
	return dir, cache.Ensure(dir, func(dir string) ([]string, error) {
		library, err := os.ReadFile(compiler.runtime)
		if err != nil {
			return nil, err
		}
		for from, to := range map[string]string{"clock": "lfclk", "clock_gettime": "lfclk_gettime"} {
			library = bytes.Replace(library, importEntry(from), importEntry(to), 1)
		}
		if err := os.WriteFile(filepath.Join(dir, "library.o"), library, 0o644); err != nil {
			return nil, err
		}
		u := unit{
			input:   input{filepath.Join(d.sdk, "fortran", "mpi.f90"), Fortran},
			inv:     &invocation{flags: []string{"-J", dir}},
			scratch: filepath.Join(dir, "modules"),
			output:  filepath.Join(dir, "modules.o"),
		}
		return nil, d.translateFortran(ctx, u, compiler, dir)
	})
}

// fortranObjects returns what a program with Fortran in it links against.
func (d *driver) fortranObjects(ctx context.Context) ([]string, error) {
	compiler, err := findLFortran()
	if err != nil {
		return nil, err
	}
	dir, err := d.fortranSDK(ctx, compiler)
	if err != nil {
		return nil, err
	}
	bindings, err := d.sdkObjects(ctx, "fortran/*.c")
	return append(bindings, filepath.Join(dir, "library.o"), filepath.Join(dir, "modules.o")), err
}

var lfortranFlags = []string{
	"--target=wasm32-wasi", "--std=f23", "--disable-implicit-argument-casting", "--use-loop-variable-after-loop",
	"--no-array-bounds-checking", "--no-color", "--error-format=short", "--no-warnings",
}

// A refusal is LFortran's answer to a program that it will not or cannot compile.
type refusal struct{ diagnostics string }

func (r *refusal) Error() string { return r.diagnostics }

// output runs LFortran and returns what it prints.
func (l *lfortran) output(ctx context.Context, dir string, args ...[]string) (string, error) {
	var printed, said bytes.Buffer
	cmd := exec.CommandContext(ctx, l.path, append(slices.Clone(lfortranFlags), slices.Concat(args...)...)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &printed, &said
	err := cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && ctx.Err() == nil {
		if lines := bytes.Split(bytes.TrimSpace(said.Bytes()), []byte("\n")); !exit.Exited() || bytes.HasPrefix(lines[0], []byte("Internal Compiler Error")) {
			return "", &refusal{fmt.Sprintf("LFortran crashed (%v) %s\n", exit, lines[len(lines)-1])}
		}
		return "", &refusal{said.String()}
	}
	return printed.String(), err
}
