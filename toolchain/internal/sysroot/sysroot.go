// Package sysroot builds the headers and libraries that C, C++ and Fortran guests are compiled against,
// from the sources that come with Zig: musl, libc++ and the compiler's run-time functions, all unpatched.
//
// A sysroot is the same for every host, and needs nothing of Zig's but its executable.
package sysroot

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"

	guestsdk "wrun/guest-sdk"
)

// revision counts the changes to how a sysroot is built that Digest cannot see in the flags and the port's headers.
const revision = 1

// port is the SDK's folder of the headers that fit musl to WebAssembly.
const port = "c/musl"

// A Sysroot is the folder that Build has filled.
type Sysroot string

func (s Sysroot) path(names ...string) string {
	return filepath.Join(append([]string{string(s)}, names...)...)
}

// The libraries of a sysroot.
const (
	LibC     = "libc.a"
	LibCXX   = "libc++.a"
	Builtins = "libbuiltins.a"
)

// Library returns the path of LibC, LibCXX or Builtins.
func (s Sysroot) Library(name string) string { return s.path("lib", name) }

// TargetFlags say what machine the code is for. They go on every command line.
var TargetFlags = []string{
	"--target=wasm64-unknown-unknown", "-msimd128", "-mbulk-memory", "-mnontrapping-fptoint", "-matomics",
	"-Wno-unused-command-line-argument",
}

// CodeFlags are for all C and C++. They allow exceptions and longjmp, in the form that the rewriter takes,
// and keep an access through a null pointer in the code, so that it traps.
var CodeFlags = []string{
	"-mexception-handling", "-mllvm", "-wasm-use-legacy-eh=false", "-mllvm", "-wasm-enable-sjlj",
	"-fno-delete-null-pointer-checks",
}

// CFlags find the C library's headers, and none of the machine's own.
func (s Sysroot) CFlags() []string {
	return []string{
		"-nostdinc", "-idirafter", s.path("include", "clang"), "-idirafter", s.path("include"),
		"-D__linux__", "-D__linux", "-D__unix__", "-D__unix",
	}
}

// CXXFlags are what C++ needs besides CFlags. Zig leaves libc++'s configuration to the command line.
func (s Sysroot) CXXFlags() []string {
	flags := []string{"-isystem", s.path("include", "c++", "v1"), "-fwasm-exceptions", "-D_GNU_SOURCE"}
	for _, setting := range []string{
		"ABI_VERSION=1", "ABI_NAMESPACE=__1", "HAS_MUSL_LIBC=1", "HAS_THREADS=1", "HAS_THREAD_API_PTHREAD=1",
		"HAS_MONOTONIC_CLOCK=1", "HAS_TERMINAL=1", "HAS_FILESYSTEM=1", "HAS_RANDOM_DEVICE=1", "HAS_LOCALIZATION=1",
		"HAS_UNICODE=1", "HAS_WIDE_CHARACTERS=1", "HAS_TIME_ZONE_DATABASE=0", "HAS_VENDOR_AVAILABILITY_ANNOTATIONS=0",
		"PSTL_BACKEND_SERIAL", "HARDENING_MODE=_LIBCPP_HARDENING_MODE_NONE", "DISABLE_VISIBILITY_ANNOTATIONS",
		// g++ keeps what the standard has removed, such as random_shuffle and auto_ptr.
		"ENABLE_CXX17_REMOVED_AUTO_PTR", "ENABLE_CXX17_REMOVED_BINDERS", "ENABLE_CXX17_REMOVED_RANDOM_SHUFFLE",
		"ENABLE_CXX17_REMOVED_UNARY_BINARY_FUNCTION", "ENABLE_CXX20_REMOVED_NEGATORS", "ENABLE_CXX20_REMOVED_TYPE_TRAITS",
	} {
		flags = append(flags, "-D_LIBCPP_"+setting)
	}
	return append(flags, "-D_LIBCXXABI_DISABLE_VISIBILITY_ANNOTATIONS")
}

// InternalFlags let a file see musl's private headers, as musl's own files do.
func (s Sysroot) InternalFlags() []string {
	var flags []string
	for _, dir := range []string{"arch", "src/include", "src/internal"} {
		flags = append(flags, "-isystem", s.path("musl", dir))
	}
	return flags
}

// Digest names the sysroot that this wrun builds and needs.
var Digest = sync.OnceValue(func() string {
	hash := sha256.New()
	var s Sysroot
	fmt.Fprintln(hash, revision, slices.Concat(TargetFlags, CodeFlags, s.CFlags(), s.CXXFlags(), muslFlags, libcxxFlags), leftOut)
	// Embedded files cannot fail to be read.
	_ = fs.WalkDir(guestsdk.Files, port, func(name string, _ fs.DirEntry, _ error) error {
		content, _ := guestsdk.Files.ReadFile(name)
		fmt.Fprintf(hash, "%s %q\n", name, content)
		return nil
	})
	return hex.EncodeToString(hash.Sum(nil))[:12]
})
