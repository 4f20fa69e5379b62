package zig

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"wrun/internal/pattern"
	"wrun/toolchain/internal/conda"
)

// noticesFile holds the licences of a copy, in its folder.
const noticesFile = "THIRD-PARTY"

// glibc matches the libraries that every ordinary Linux has.
var glibc = pattern.New(`^(?:lib(?:c|m|dl|rt|pthread|util)|ld-linux[-\w]*)\.so\.\d+$`)

// CheckPortable refuses a Zig whose copy would not run on another Linux.
func CheckPortable(program string) error {
	real, err := filepath.EvalSymlinks(program)
	if err != nil {
		return err
	}
	needs, err := SharedLibraries(real)
	if err != nil {
		return err
	}
	var lacking []string
	for _, name := range needs.System {
		if !glibc.MatchString(name) {
			lacking = append(lacking, name)
		}
	}
	for _, path := range needs.Own {
		if filepath.Dir(path) != filepath.Join(real, "../../lib") {
			lacking = append(lacking, path)
		}
	}
	if len(lacking) > 0 {
		return fmt.Errorf("%s would not run on another machine, because it needs %s: remove %s, take that Zig off PATH, and run `wrun setup`",
			real, strings.Join(lacking, ", "), filepath.Join(program, "../.."))
	}
	return nil
}

// Copy makes dir a folder of Zig's that can compile and link, but not build a sysroot: it has
// the executable, the shared libraries that came with it, and their licences.
func Copy(program, dir string) error {
	real, err := filepath.EvalSymlinks(program)
	if err != nil {
		return err
	}
	needs, err := SharedLibraries(real)
	if err != nil {
		return err
	}
	for _, library := range needs.Own {
		if err := copyProgram(library, filepath.Join(dir, "lib", filepath.Base(library))); err != nil {
			return err
		}
	}
	if err := copyProgram(real, Program(dir)); err != nil {
		return err
	}
	text, err := notices(real, needs.Own)
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, noticesFile), text, 0o644); err != nil {
		return err
	}
	return markInstalled(dir)
}

func copyProgram(from, to string) error {
	file, err := os.Open(from)
	if err != nil {
		return err
	}
	defer file.Close()
	return writeFile(to, 0o755, file)
}

// notices returns the licences of a Zig, which may be a copy, conda-forge's, or Zig's own release.
func notices(program string, libraries []string) ([]byte, error) {
	prefix := filepath.Join(program, "../..")
	if text, err := os.ReadFile(filepath.Join(prefix, noticesFile)); err == nil {
		return text, nil
	}
	if text, err := conda.Notices(prefix, append(libraries, program)); err != nil || text != nil {
		return text, err
	}
	// A distribution's Zig keeps its licence elsewhere, and cannot be bundled anyway.
	licence, _ := os.ReadFile(filepath.Join(filepath.Dir(program), "LICENSE"))
	return fmt.Appendf(nil, "==== Zig %s (MIT)\n\n%s\n"+
		"It holds clang, lld and LLVM (Apache-2.0 WITH LLVM-exception), whose licence is the sysroot's licenses/libcxx/LICENSE.TXT.\n",
		Version, licence), nil
}
