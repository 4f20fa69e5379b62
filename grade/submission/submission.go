// Package submission finds students' work in files, folders and course sites' zips, and reads it within limits.
// Nothing here writes to disk, and no name from a submission is ever used as a path outside it.
package submission

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Submission is one student's work, not yet read.
type Submission struct {
	Name    string // unique in its batch
	ID      string // the student's or the submission's number on the course site, if known
	Origin  string // the argument that it came from
	entries []entry
	err     error

	site       *site // whose export it comes from, or nil
	mayBeClass bool  // it has not been told apart as one student's
	isAlone    bool  // and nothing else is graded with it
}

// FromFiles returns the submission that has some files.
func FromFiles(name string, files Files) *Submission {
	s := &Submission{Name: name}
	for _, file := range files.names() {
		open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(files[file])), nil }
		s.entries = append(s.entries, entry{name: file, open: open})
	}
	return s
}

// Rejection is a fault of the submission itself, as opposed to one in reaching it.
type Rejection string

func (r Rejection) Error() string { return string(r) }

func reject(format string, args ...any) error { return Rejection(fmt.Sprintf(format, args...)) }

// Class is the submissions of a batch, in the order of their arguments.
type Class struct {
	Submissions []*Submission
	archives    []io.Closer
	loose       map[owner]*Submission
}

// owner is a student of an unpacked export whose files or folders were named one by one, as in class/*.
type owner struct {
	export, name, id string
}

// Find lists the submissions at some paths. A course site's export, zipped or not, gives one for each student,
// unless whole is set.
func Find(paths []string, whole bool) (*Class, error) {
	class := &Class{loose: map[owner]*Submission{}}
	for _, path := range paths {
		info, err := os.Lstat(filepath.Clean(path))
		if err != nil {
			class.Close()
			return nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
		}
		s := &Submission{Name: baseName(path, info.IsDir()), Origin: path}
		s.entries, s.err = class.list(path, info)
		if whole {
			class.Submissions = append(class.Submissions, s)
		} else {
			class.add(s, info)
		}
	}
	for _, s := range class.Submissions {
		s.mayBeClass = !whole && s.site == nil
		s.isAlone = s.mayBeClass && len(class.Submissions) == 1
		s.keepLatest()
	}
	class.nameByBlackboard()
	class.tellApart()
	return class, nil
}

// add adds an argument, which is a whole export, a part of one, or one submission.
func (c *Class) add(s *Submission, info fs.FileInfo) {
	if students := split(s.unpacked()); students != nil && (info.IsDir() || archiveExtension(s.Origin) != "") {
		c.Submissions = append(c.Submissions, students...)
		return
	}
	students := split(s.inItsFolder(info))
	if len(students) != 1 {
		c.Submissions = append(c.Submissions, s)
		return
	}
	s = students[0]
	who := owner{filepath.Dir(filepath.Clean(s.Origin)), s.Name, s.ID}
	if earlier := c.loose[who]; earlier != nil {
		earlier.entries = append(earlier.entries, s.entries...)
		return
	}
	c.loose[who] = s
	c.Submissions = append(c.Submissions, s)
}

// unpacked returns a tar's submission with the entries that are in it, and any other as it is.
func (s Submission) unpacked() *Submission {
	if len(s.entries) != 1 || isZip(s.Origin) || archiveExtension(s.Origin) == "" {
		return &s
	}
	content, err := new(reader).content(s.entries[0])
	if err == nil {
		s.entries, _ = listArchive(s.Origin, content) // the submission itself will say what is wrong with it
	}
	return &s
}

// inItsFolder returns the submission with its entries named as the folder around it would list them.
func (s Submission) inItsFolder(info fs.FileInfo) *Submission {
	if info.Mode().IsRegular() {
		s.entries = []entry{fileEntry(info.Name(), s.Origin)}
		return &s
	}
	s.entries = slices.Clone(s.entries)
	for i := range s.entries {
		s.entries[i].name = s.Name + "/" + s.entries[i].name
	}
	return &s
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
	name := filepath.Base(path)
	return name[:len(name)-len(cmp.Or(archiveExtension(name), filepath.Ext(name)))]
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
