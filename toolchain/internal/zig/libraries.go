package zig

import (
	"debug/elf"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Needs lists the shared libraries that a program loads, directly or through others.
type Needs struct {
	// Own holds the paths of those that came with the program, which its run paths lead to.
	Own []string
	// System holds the names of the others.
	System []string
}

// SharedLibraries reads what a program needs from its file, so the program may be for another machine.
// Zig's own release needs nothing; conda-forge's has LLVM in shared libraries.
func SharedLibraries(program string) (Needs, error) {
	var needs Needs
	program, err := filepath.EvalSymlinks(program)
	if err != nil {
		return needs, err
	}
	err = needs.add(program, nil)
	if _, notELF := errors.AsType[*elf.FormatError](err); notELF {
		return needs, nil // as on macOS, where nothing is confined or bundled
	}
	return needs, err
}

// add notes the libraries of one file. The loader also searches the run paths of the files that led to it.
func (n *Needs) add(path string, inherited []string) error {
	file, err := elf.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	names, errNames := file.ImportedLibraries()
	rpath, errRpath := file.DynString(elf.DT_RPATH)
	runpath, errRunpath := file.DynString(elf.DT_RUNPATH)
	if err := errors.Join(errNames, errRpath, errRunpath); err != nil {
		return err
	}
	origin := strings.NewReplacer("$ORIGIN", filepath.Dir(path), "${ORIGIN}", filepath.Dir(path))
	var folders []string
	for _, folder := range filepath.SplitList(strings.Join(append(rpath, runpath...), ":")) {
		folders = append(folders, origin.Replace(folder))
	}
	folders = append(folders, inherited...)

	for _, name := range names {
		library := search(folders, name)
		switch {
		case slices.Contains(n.Own, library) || slices.Contains(n.System, name):
		case library == "":
			n.System = append(n.System, name)
		default:
			n.Own = append(n.Own, library)
			if err := n.add(library, folders); err != nil {
				return err
			}
		}
	}
	return nil
}

func search(folders []string, name string) string {
	for _, folder := range folders {
		path := filepath.Join(folder, name)
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return ""
}
