package sysroot

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"wrun/internal/pattern"
)

var (
	muslFlags   = []string{"-std=c99", "-O2", "-w", "-ffreestanding", "-fno-strict-aliasing", "-D_XOPEN_SOURCE=700"}
	libcxxFlags = []string{
		"-std=c++23", "-O2", "-w", "-DNDEBUG", "-D_LIBCPP_BUILDING_LIBRARY", "-D_LIBCXXABI_BUILDING_LIBRARY", "-DLIBCXX_BUILDING_LIBCXXABI",
		"-DLIBC_NAMESPACE=__llvm_libc_common_utils",
		// The demangler would be a third of every C++ program.
		"-DLIBCXXABI_NON_DEMANGLING_TERMINATE",
	}
	builtinsFlags = []string{
		"-j1", "-OReleaseFast", "-fstrip", "-fno-builtin", "-fno-compiler-rt",
		"-target", "wasm64-freestanding", "-mcpu", "generic+atomics+bulk_memory",
	}
)

// leftOut matches the sources that are not built.
var leftOut = strings.Join([]string{
	// A rank has none of these, so a program that needs one does not link.
	`musl/src/(?:aio|ipc|mq|process|ldso)/`,
	`musl/src/network/(?:[^hin]|h[^t]|i[^n]|n[^t])`,
	`musl/src/thread/(?:clone|pthread_create|pthread_cancel|syscall_cp|tls|__unmapself)\.c`,
	// wrun's runtime has its own.
	`musl/src/(?:malloc|setjmp)/`,
	`musl/src/signal/sig(?:set|long)jmp`,
	`musl/src/string/memset\.c`,
	`musl/src/thread/__(?:set_thread_area|syscall_cp)\.c`,
	// These are for other configurations of libc++.
	`libcxxabi/src/cxa_noexception\.cpp`,
	`libcxx/src/(?:new|filesystem/int128_builtins)\.cpp`,
}, "|")

// The costs of jobs, in units of one of musl's small files.
const (
	cxxCost      = 25
	builtinsCost = 200
)

// jobs lists what there is to compile, the longest first.
func (b *builder) jobs() ([]job, error) {
	in := func(name string) string { return filepath.Join(b.zigLib, name) }
	jobs := []job{{library: Builtins, source: in("compiler_rt.zig"), flags: builtinsFlags, cost: builtinsCost}}

	unwind := []string{"-I" + in("libunwind/include")}
	cxx := slices.Concat(b.root.CXXFlags(), b.root.CFlags(), libcxxFlags, unwind, []string{"-I" + in("libcxx/src"), "-I" + in("libcxx/libc")})
	for _, source := range b.sources("libcxx/src/*.cpp", "libcxx/src/filesystem/*.cpp", "libcxx/src/ryu/*.cpp", "libcxxabi/src/*.cpp") {
		jobs = append(jobs, job{library: LibCXX, source: source, flags: cxx, variadic: true, cost: cxxCost})
	}
	unwind = slices.Concat(unwind, b.root.CFlags(), []string{"-fwasm-exceptions", "-O2", "-w", "-DNDEBUG", "-D_LIBUNWIND_HIDE_SYMBOLS"})
	jobs = append(jobs, job{library: LibCXX, source: in("libunwind/src/Unwind-wasm.c"), flags: unwind, cost: 1})

	variadics, err := b.variadicNames()
	if err != nil {
		return nil, err
	}
	c := slices.Concat(b.root.InternalFlags(), []string{"-nostdinc", "-idirafter", b.root.path("include")}, muslFlags)
	for _, source := range b.sources("libc/musl/src/*/*.c") {
		text, err := os.ReadFile(source)
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, job{library: LibC, source: source, flags: c, variadic: variadics.Match(text), cost: 1})
	}
	return jobs, nil
}

// sources returns the files of Zig's that match the patterns, and are not left out.
func (b *builder) sources(patterns ...string) []string {
	skip := regexp.MustCompile(leftOut)
	var sources []string
	for _, p := range patterns {
		names, _ := fs.Glob(os.DirFS(b.zigLib), p) // the patterns are sound
		for _, name := range names {
			if !skip.MatchString(name) {
				sources = append(sources, filepath.Join(b.zigLib, name))
			}
		}
	}
	return sources
}

var variadicPrototype = pattern.New(`(\w+)\s*\([^()]*\.\.\.\);`)

// variadicNames matches a file of musl's that calls a variadic function, or reads its arguments.
// The rest, nine in ten, are compiled in one run of clang and not two.
func (b *builder) variadicNames() (*regexp.Regexp, error) {
	names := []string{"va_arg"}
	include := os.DirFS(b.root.path("musl", "include"))
	for _, p := range []string{"*.h", "sys/*.h"} {
		headers, _ := fs.Glob(include, p) // the patterns are sound
		for _, header := range headers {
			text, err := fs.ReadFile(include, header)
			if err != nil {
				return nil, err
			}
			for _, found := range variadicPrototype().FindAllSubmatch(text, -1) {
				names = append(names, string(found[1]))
			}
		}
	}
	// Within musl, syscall is a macro.
	names = slices.DeleteFunc(names, func(name string) bool { return name == "syscall" })
	return regexp.Compile(`\b(?:` + strings.Join(names, "|") + `)\s*\(`)
}
