package sysroot

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	guestsdk "wrun/guest-sdk"
	"wrun/internal/pattern"
)

// linuxArch lends its headers, as WebAssembly has no Linux of its own. Like wasm64 it has 8-byte pointers and
// an IEEE long double, and it has only the newest form of each system call.
const linuxArch = "riscv64"

var (
	anyFile    = pattern.New(``)
	headerFile = pattern.New(`\.h$`)
	// Most of clang's headers are for other processors.
	portableHeader = pattern.New(`^(?:_*std\w+|float|limits|inttypes|iso646|unwind|varargs|mm_malloc|wasm_simd128)\.h$`)
	licenceFile    = pattern.New(`^(?:COPYRIGHT|LICENSE.*)$`)
)

// copyHeaders gathers the headers in the sysroot. A later folder's file replaces an earlier one's.
func (b *builder) copyHeaders() error {
	zig := os.DirFS(b.zigLib)
	for _, c := range []struct {
		files    fs.FS
		from, to string
		names    pattern.Lazy
	}{
		{zig, "libc/include/any-linux-any", "include", anyFile},
		{zig, "libc/include/riscv-linux-any", "include", anyFile},
		{zig, "libc/include/generic-musl", "include", anyFile},
		{zig, "libc/include/" + linuxArch + "-linux-musl", "include", anyFile},
		{guestsdk.Files, port + "/bits", "include/bits", anyFile},
		{zig, "include", "include/clang", portableHeader},
		{zig, "libcxx/include", "include/c++/v1", anyFile},
		{zig, "libcxxabi/include", "include/c++/v1", anyFile},

		{zig, "libc/musl/arch/generic", "musl/arch", pattern.New(`^fp_arch\.h$`)},
		{zig, "libc/musl/arch/" + linuxArch, "musl/arch", pattern.New(`^kstat\.h$`)},
		{guestsdk.Files, port + "/arch", "musl/arch", anyFile},
		{zig, "libc/musl/src/include", "musl/src/include", headerFile},
		{zig, "libc/musl/src/internal", "musl/src/internal", headerFile},
		// The private headers reach the public ones by a relative path.
		{os.DirFS(string(b.root)), "include", "musl/include", pattern.New(`^(?:arpa/|sys/)?\w+\.h$`)},

		{zig, "libc/musl", "licenses/musl", licenceFile},
		{zig, "libcxx", "licenses/libcxx", licenceFile},
		{zig, "libcxxabi", "licenses/libcxxabi", licenceFile},
		{zig, "libunwind", "licenses/libunwind", licenceFile},
	} {
		if err := copyTree(c.files, c.from, b.root.path(c.to), c.names); err != nil {
			return err
		}
	}
	return b.writeSyscallFunctions()
}

// copyTree copies the files under from whose paths there match names.
func copyTree(files fs.FS, from, to string, names pattern.Lazy) error {
	return fs.WalkDir(files, from, func(name string, entry fs.DirEntry, err error) error {
		relative := strings.TrimPrefix(name, from+"/")
		if err != nil || entry.IsDir() || !names.MatchString(relative) {
			return err
		}
		content, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		if err := os.MkdirAll(filepath.Join(to, path.Dir(relative)), 0o755); err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(to, relative), content, 0o644)
	})
}

var syscallNumber = pattern.New(`#define SYS_(\w+)`)

// syscallFunction goes through a variable because musl also has these names in #if, where a cast cannot stand.
const syscallFunction = `wrun_syscall wrun_sys_%[1]s;
static const long wrun_address_of_%[1]s = (long)wrun_sys_%[1]s;
#undef SYS_%[1]s
#define SYS_%[1]s wrun_address_of_%[1]s
`

// writeSyscallFunctions writes the header that the port's syscall_arch.h explains.
func (b *builder) writeSyscallFunctions() error {
	numbers, err := os.ReadFile(b.root.path("include", "bits", "syscall.h"))
	if err != nil {
		return err
	}
	header := []byte("typedef long wrun_syscall(long, long, long, long, long, long);\n")
	for _, found := range syscallNumber().FindAllSubmatch(numbers, -1) {
		header = fmt.Appendf(header, syscallFunction, found[1])
	}
	return os.WriteFile(b.root.path("musl", "arch", "syscall_functions.h"), header, 0o644)
}
