// Package submission finds students' work in files, folders and course sites' zips, and reads it within limits.
// Nothing here writes to disk, and no name from a submission is ever used as a path outside it.
package submission

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Submission is one student's work, not yet read.
type Submission struct {
	Name    string // unique in its batch
	ID      string // the student's or the submission's number on the course site, if known
	Origin  string // the argument that it came from
	entries []entry
	err     error
}

// Rejection is a fault of the submission itself, as opposed to one in reaching it.
type Rejection string

func (r Rejection) Error() string { return string(r) }

func reject(format string, args ...any) error { return Rejection(fmt.Sprintf(format, args...)) }

// Class is the submissions of a batch, in the order of their arguments.
type Class struct {
	Submissions []*Submission
	archives    []io.Closer
}

// Find lists the submissions at some paths. A course site's export, zipped or not, gives one for each student,
// unless whole is set.
func Find(paths []string, whole bool) (*Class, error) {
	class := new(Class)
	for _, path := range paths {
		info, err := os.Lstat(filepath.Clean(path))
		if err != nil {
			class.Close()
			return nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
		}
		s := &Submission{Name: baseName(path, info.IsDir()), Origin: path}
		s.entries, s.err = class.list(path, info)
		var students []*Submission
		if !whole {
			students = split(s)
		}
		if students == nil {
			students = []*Submission{s}
		}
		class.Submissions = append(class.Submissions, students...)
	}
	class.tellApart()
	return class, nil
}

// Close closes the zips. No submission can be read after that.
func (c *Class) Close() {
	for _, archive := range c.archives {
		_ = archive.Close() // it was only read
	}
}

func baseName(path string, isDir bool) string {
	if whole, err := filepath.Abs(path); err == nil {
		path = whole
	}
	if isDir {
		return filepath.Base(path)
	}
	return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
}

func (c *Class) list(path string, info fs.FileInfo) ([]entry, error) {
	switch {
	case info.IsDir():
		return listFolder(path)
	case !info.Mode().IsRegular():
		// A pattern such as class/*/ring.c would otherwise follow a student's link to the solution.
		return nil, errors.New("it is a link or a device: if you trust it, name the file that it leads to")
	case !isZip(path):
		return []entry{fileEntry(filepath.Base(path), path)}, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	entries, err := listZip(file, info.Size())
	c.archives = append(c.archives, file)
	return entries, err
}

// tellApart renames submissions that have the same name: by their numbers, then their paths, then by counting.
func (c *Class) tellApart() {
	for _, rename := range []func(s *Submission, nth int) string{
		func(s *Submission, _ int) string { return strings.TrimSpace(s.Name + " " + s.ID) },
		func(s *Submission, _ int) string {
			if s.ID != "" {
				return s.Name
			}
			return filepath.Clean(s.Origin)
		},
		func(s *Submission, nth int) string { return fmt.Sprintf("%s (%d)", s.Name, nth+1) },
	} {
		byName := map[string][]*Submission{}
		for _, s := range c.Submissions {
			byName[s.Name] = append(byName[s.Name], s)
		}
		for _, namesakes := range byName {
			for nth, s := range namesakes {
				if len(namesakes) > 1 {
					s.Name = rename(s, nth)
				}
			}
		}
	}
}

// isZip goes by the name alone.
func isZip(name string) bool { return strings.EqualFold(filepath.Ext(name), ".zip") }
