package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"wrun/toolchain"
)

const (
	maxSourceFile = 8 << 20
	maxSources    = 128 << 20
)

var headerExtensions = []string{".h", ".hh", ".hpp", ".hxx", ".inc"}

// sources holds the files that a report may quote, by base name. Only the command line chooses them: a module's
// debug information could name any file. They are read before the job, which may confine this process.
type sources struct {
	files map[string][]byte
	total int
}

// readSources reads the programs' own sources, and the files and folders of --source.
func readSources(o *options) (map[string][]byte, error) {
	s := &sources{files: map[string][]byte{}}
	for _, p := range o.job.Programs {
		if err := s.addProgram(locate(p.Name, o.workDir)); err != nil {
			return nil, fmt.Errorf("--report: %w", err)
		}
	}
	for _, path := range o.sources {
		if err := s.addTree(path); err != nil {
			return nil, fmt.Errorf("--source: %w", err)
		}
	}
	return s.files, nil
}

// addProgram adds a source file, the files of a Go package, or for ring.wasm, the ring.c or its like beside it.
func (s *sources) addProgram(path string) error {
	folder := path
	wanted := func(name string) bool { return filepath.Ext(name) == ".go" }
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		if toolchain.IsSource(path) {
			return s.add(path)
		}
		stem := func(name string) string { return strings.TrimSuffix(name, filepath.Ext(name)) }
		folder = filepath.Dir(path)
		wanted = func(name string) bool { return stem(name) == stem(filepath.Base(path)) }
	}
	entries, _ := os.ReadDir(folder) // a module may well lie where nothing can be listed
	for _, e := range entries {
		if name := filepath.Join(folder, e.Name()); wanted(e.Name()) && isSourceFile(name, e) {
			if err := s.add(name); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *sources) addTree(root string) error {
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return s.add(root)
	}
	return filepath.WalkDir(root+"/.", func(path string, e fs.DirEntry, err error) error {
		if err != nil || !isSourceFile(path, e) {
			return err
		}
		return s.add(path)
	})
}

// isSourceFile leaves out links, which may lead anywhere.
func isSourceFile(path string, e fs.DirEntry) bool {
	return e.Type().IsRegular() && (slices.Contains(headerExtensions, strings.ToLower(filepath.Ext(path))) || toolchain.IsSource(path))
}

func (s *sources) add(path string) error {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxSourceFile {
		return err // the page says of such a file that it has no source
	}
	text, err := os.ReadFile(path)
	s.total += len(text)
	if s.total > maxSources {
		return fmt.Errorf("the sources are larger than the limit of %d MiB: name a smaller folder", maxSources>>20)
	}
	name := filepath.Base(path)
	if earlier, known := s.files[name]; known && !bytes.Equal(earlier, text) {
		text = nil // a place has only the base name, and the wrong file's lines would mislead
	}
	s.files[name] = text
	return err
}
