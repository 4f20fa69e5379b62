// Package pack makes copies of an exercise: one for students, and one for Gradescope.
package pack

import (
	"archive/zip"
	"debug/elf"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"wrun/grade/exercise"
)

// The parts of an exercise that only students need.
const (
	statement = "README.md"
	starter   = "starter"
)

// Handout writes the statement, the starter code and the visible cases to a new folder, which is an exercise itself.
func Handout(e *exercise.Exercise, dir string) error {
	files, err := e.Export(false)
	if err != nil {
		return err
	}
	path, err := exercise.Locate(e.Dir, statement)
	if err == nil {
		files[statement], err = os.ReadFile(path)
	}
	if err != nil {
		return fmt.Errorf("the exercise needs a statement: %w", err)
	}
	if err := os.MkdirAll(filepath.Dir(filepath.Clean(dir)), 0o755); err != nil {
		return err
	}
	// Whatever lay in an old folder would be handed out too.
	if err := os.Mkdir(dir, 0o755); errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s is there already: name a new folder", dir)
	}
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, content, 0o644)); err != nil {
			return err
		}
	}
	if code, err := exercise.Locate(e.Dir, starter); err == nil {
		return os.CopyFS(filepath.Join(dir, starter), os.DirFS(code))
	}
	return nil
}

var (
	//go:embed setup.sh
	setup []byte
	//go:embed run_autograder
	runAutograder []byte
)

// Autograder writes the zip that Gradescope takes: all the cases, its two scripts, and wrun itself.
func Autograder(w io.Writer, e *exercise.Exercise, wrun string) error {
	if err := checkExecutable(wrun); err != nil {
		return err
	}
	cases, err := e.Export(true)
	if err != nil {
		return err
	}
	files := map[string][]byte{"setup.sh": setup, "run_autograder": runAutograder}
	if files["wrun"], err = os.ReadFile(wrun); err != nil {
		return err
	}
	for name, content := range cases {
		files["exercise/"+name] = content
	}
	archive := zip.NewWriter(w)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate}
		if header.SetMode(0o644); filepath.Dir(name) == "." {
			header.SetMode(0o755)
		}
		file, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := file.Write(files[name]); err != nil {
			return err
		}
	}
	return archive.Close()
}

func checkExecutable(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if program, err := elf.NewFile(file); err != nil || program.Machine != elf.EM_X86_64 || program.Section(".interp") != nil {
		return fmt.Errorf("%s is not a static wrun for Linux on amd64, which Gradescope needs: "+
			"give --wrun-path one from a release, or one built with CGO_ENABLED=0 GOOS=linux GOARCH=amd64", path)
	}
	return nil
}
