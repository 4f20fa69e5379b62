package grade

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"wrun/grade/exercise"
	"wrun/grade/internal/compare"
	"wrun/grade/internal/worker"
	"wrun/grade/submission"
	"wrun/internal/plain"
)

// folder is the private one of a run. The ranks get only its part left, so that a checker can be given the whole.
type folder struct{ root string }

func (f *folder) left() string { return filepath.Join(f.root, "left") }

// givenFiles returns what a case's runs start with: its own files, and those provided that are no code.
func givenFiles(e *exercise.Exercise, c *exercise.Case) submission.Files {
	files := dataFiles(e.Provided)
	maps.Copy(files, c.Files)
	return files
}

func dataFiles(all submission.Files) submission.Files {
	files := submission.Files{}
	for name, content := range all {
		if !submission.IsCode(name) {
			files[name] = content
		}
	}
	return files
}

func newFolder(given submission.Files) (*folder, error) {
	root, err := worker.TempDir()
	if err != nil {
		return nil, err
	}
	f := &folder{root}
	if err := f.write("left", given); err != nil {
		f.remove()
		return nil, err
	}
	return f, nil
}

// write puts files in a part of the folder that no rank has had.
func (f *folder) write(part string, files submission.Files) error {
	err := os.MkdirAll(filepath.Join(f.root, part), 0o755)
	for name, content := range files {
		path := filepath.Join(f.root, part, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, content, 0o644))
	}
	return err
}

func (f *folder) remove() { _ = os.RemoveAll(f.root) } // what stays is in the system's temporary folder

// read returns up to so many bytes of a file that the ranks have left. No link leads out of their part.
func (f *folder) read(name string, most int) ([]byte, error) {
	file, err := os.OpenInRoot(f.left(), name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, int64(most)))
}

// compare judges the files that a case expects. Text is compared by the case's rule, but always in order.
func (f *folder) compare(c *exercise.Case) outcome {
	const slack = 1 << 20
	rule := c.Match
	rule.AnyOrder = false
	for _, name := range slices.Sorted(maps.Keys(c.ExpectedFiles)) {
		want := c.ExpectedFiles[name]
		most := 4*len(want) + slack
		got, err := f.read(name, most)
		switch {
		case err != nil:
			return failure(WrongOutput, "the program left no file %s\n  its folder has: %s", name, f.listing())
		case len(got) == most:
			return failure(WrongOutput, "the file %s is far longer than the %d bytes that are expected", name, len(want))
		case bytes.Equal(got, want):
		case !exercise.IsText(name, want):
			return failure(WrongOutput, "the file %s differs from byte %d on: it has %d bytes, and %d are expected", name, commonLength(got, want), len(got), len(want))
		default:
			if difference := rule.Compare(string(want), compare.Lines(string(got))); difference != nil {
				return wrongOutput(c, "in the file "+name+", ", difference)
			}
		}
	}
	return outcome{verdict: OK}
}

func commonLength(a, b []byte) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

func (f *folder) listing() string {
	const most = 10
	entries, _ := os.ReadDir(f.left()) // it is ours
	var names []string
	for _, e := range entries[:min(len(entries), most)] {
		names = append(names, plain.Line(e.Name()))
	}
	return cmp.Or(strings.Join(names, ", "), "nothing")
}

// changed returns the start of the first few files that are not as they were given.
func (f *folder) changed(given submission.Files) submission.Files {
	const mostFiles, mostBytes = 8, 64 << 10
	files := submission.Files{}
	entries, _ := os.ReadDir(f.left()) // it is ours
	for _, e := range entries {
		if len(files) == mostFiles {
			break
		}
		before, wasGiven := given[e.Name()]
		content, err := f.read(e.Name(), mostBytes)
		isAsGiven := wasGiven && bytes.Equal(content, before[:min(len(before), mostBytes)])
		if err == nil && !isAsGiven {
			files[e.Name()] = content
		}
	}
	return files
}
