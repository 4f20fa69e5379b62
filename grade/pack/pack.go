// Package pack makes copies of an exercise: one for students, and one for Gradescope.
package pack

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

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
