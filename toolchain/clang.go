package toolchain

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

const (
	installC   = "apt-get install clang-19 lld-19 wasi-libc libclang-rt-19-dev-wasm32"
	installCXX = "apt-get install libc++-19-dev-wasm32 libc++abi-19-dev-wasm32"

	// Debian's versioned commands, tried from the newest. Older linkers than this lack --start-lib.
	newestClang, oldestClang = 24, 18
)

var (
	errNoClang  = errors.New("no clang with a WASI sysroot was found: on Debian run `" + installC + "`; elsewhere unpack wasi-sdk and set WASI_SDK_PATH")
	errNoLibcxx = errors.New("no C++ library for WASI was found: on Debian run `" + installCXX + "`")
)

// A clang is a compiler together with the WASI C library that it builds against.
type clang struct {
	path     string
	sysroot  string
	target   string // the library's folder in the sysroot, such as wasm32-wasi
	builtins string // clang's runtime library, which Debian 13 files under another target than the C library
}

// findClang prefers wasi-sdk, which is there only if someone chose it.
func findClang() (*clang, error) {
	chosen := os.Getenv("WASI_SDK_PATH")
	sdk := cmp.Or(chosen, "/opt/wasi-sdk")
	if c := probeClang(filepath.Join(sdk, "bin", "clang"), filepath.Join(sdk, "share", "wasi-sysroot")); c != nil {
		return c, nil
	}
	if chosen != "" {
		return nil, fmt.Errorf("WASI_SDK_PATH is %s, which holds no wasi-sdk", chosen)
	}
	for version := newestClang; version >= oldestClang; version-- {
		if c := probeClang(fmt.Sprintf("clang-%d", version), "/usr"); c != nil {
			return c, nil
		}
	}
	return nil, errNoClang
}

// probeClang looks only at files: starting clang to ask would slow every build.
func probeClang(command, sysroot string) *clang {
	path, err := exec.LookPath(command)
	if err != nil {
		return nil
	}
	real, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil
	}
	bin := filepath.Dir(real)
	var builtins []string
	for _, name := range []string{"wasm32-*-wasip1/libclang_rt.builtins.a", "wasm32-*-wasi/libclang_rt.builtins.a", "wasi*/libclang_rt.builtins-wasm32.a"} {
		found, _ := filepath.Glob(filepath.Join(bin, "../lib/clang/*/lib", name))
		builtins = append(builtins, found...)
	}
	if len(builtins) == 0 || !exists(filepath.Join(bin, "wasm-ld")) {
		return nil
	}
	for _, target := range []string{"wasm32-wasip1", "wasm32-wasi"} {
		if c := (&clang{path, sysroot, target, builtins[0]}); exists(c.library("libc.a")) {
			return c
		}
	}
	return nil
}

func (c *clang) library(name string) string {
	return filepath.Join(c.sysroot, "lib", c.target, name)
}

func (c *clang) includeDir() string {
	return filepath.Join(c.sysroot, "include", c.target)
}

// cxxIncludeDir returns the folder of libc++'s headers.
func (c *clang) cxxIncludeDir() (string, error) {
	for _, variant := range []string{"", "noeh"} {
		if dir := filepath.Join(c.includeDir(), variant, "c++", "v1"); exists(filepath.Join(dir, "vector")) {
			return dir, nil
		}
	}
	return "", errNoLibcxx
}

// targetFlags go on every command line.
func (c *clang) targetFlags() []string {
	return []string{
		"--target=" + c.target, "--sysroot=" + c.sysroot,
		"-msimd128", "-mbulk-memory", "-mnontrapping-fptoint",
		"-Wno-unused-command-line-argument",
	}
}

// identity changes when the compiler or the library is upgraded.
func (c *clang) identity() string {
	return fileIdentity(c.path) + fileIdentity(c.library("libc.a")) + fileIdentity(c.library("libc++.a"))
}

func fileIdentity(name string) string {
	info, err := os.Stat(name)
	if err != nil {
		return name + " is missing;"
	}
	return fmt.Sprintf("%s %d %d;", name, info.Size(), info.ModTime().UnixNano())
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}
