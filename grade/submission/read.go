package submission

import (
	"bytes"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"wrun/grade/internal/buildfile"
	"wrun/internal/plain"
	"wrun/internal/prelude"
)

// Limits on one submission, after unpacking. Files that are no part of a program are not read, and do not count.
const (
	MaxFiles  = 200
	MaxBytes  = 32 << 20
	maxName   = 200
	maxNested = 2 // archives in archives
)

var (
	errTooManyFiles = reject("it has more than %d source files", MaxFiles)
	errTooLarge     = reject("it is larger than %d MiB", MaxBytes>>20)
)

// Files holds files by their paths, which are clean, relative and written with slashes.
type Files map[string][]byte

func (f Files) names() []string { return slices.Sorted(maps.Keys(f)) }

// find returns the file of a name, in any case of letters.
func (f Files) find(name string) (actual string, found bool) {
	_, found = f[name]
	if found {
		return name, true
	}
	for other := range f {
		if strings.EqualFold(other, name) && (!found || other < actual) {
			actual = other
			found = true
		}
	}
	return actual, found
}

// reader reads one submission's files.
type reader struct {
	files        Files
	passedOver   []string
	count, bytes int
}

// read returns the files that could be part of a program, without the folders that they all lie in,
// and the names of the others.
func (s *Submission) read() (files Files, passedOver []string, err error) {
	if s.err != nil {
		return nil, nil, s.err
	}
	r := &reader{files: Files{}}
	if err := r.addAll("", s.entries, 0); err != nil {
		return nil, nil, err
	}
	if languageOfAll(r.files.names()) == "" {
		if err := r.addExecutables(s.entries); err != nil {
			return nil, nil, err
		}
	}
	if !languageOfAll(r.files.names()).linksWith(C) {
		maps.DeleteFunc(r.files, func(name string, _ []byte) bool { return buildfile.Is(name) })
	}
	names := r.files.names()
	if len(names) == 0 {
		return r.files, r.passedOver, nil
	}
	around, _ := path.Split(names[0])
	for !strings.HasPrefix(names[len(names)-1], around) {
		around, _ = path.Split(strings.TrimSuffix(around, "/"))
	}
	files = Files{}
	for name, content := range r.files {
		files[strings.TrimPrefix(name, around)] = content
	}
	return files, r.passedOver, nil
}

func (r *reader) addAll(dir string, entries []entry, depth int) error {
	for _, e := range entries {
		if !IsCode(e.name) {
			if e.open != nil {
				r.passedOver = append(r.passedOver, path.Base(e.name))
			}
			continue
		}
		name := path.Join(dir, e.name)
		if !fs.ValidPath(e.name) || strings.ContainsRune(name, 0) || len(name) > maxName {
			return reject("the name %.100q leads outside the submission, or is too long", e.name)
		}
		content, err := r.content(e)
		if err == nil && archiveExtension(name) != "" {
			err = r.unpack(name, content, depth)
		} else if err == nil {
			err = r.add(name, e.numbered, content)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// addExecutables adds the programs that wrun linked without a .wasm suffix. Beside sources, they are only leftovers.
func (r *reader) addExecutables(entries []entry) error {
	for _, e := range entries {
		if !isExecutable(e) {
			continue
		}
		e.name += ".wasm"
		if err := r.addAll("", []entry{e}, 0); err != nil {
			return err
		}
	}
	return nil
}

func isExecutable(e entry) bool {
	if e.open == nil {
		return false
	}
	file, err := e.open()
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, int64(len(prelude.Start))))
	return string(start) == prelude.Start
}

func (r *reader) unpack(name string, content []byte, depth int) error {
	if depth == maxNested {
		return reject("it has archives within archives, more than %d deep", maxNested)
	}
	entries, err := listArchive(name, content)
	if err != nil {
		return reject("%s: %v", name, err)
	}
	return r.addAll(strings.TrimSuffix(name, path.Ext(name)), entries, depth+1)
}

func (r *reader) add(name, numbered string, content []byte) error {
	if languageOf(name) != Wasm {
		content = plain.Decode(content)
	}
	if earlier, taken := r.files[name]; taken && numbered != "" && !bytes.Equal(earlier, content) {
		name = numbered
	}
	for other, earlier := range r.files {
		if other == name && !bytes.Equal(earlier, content) || strings.HasPrefix(other, name+"/") || strings.HasPrefix(name, other+"/") {
			return reject("it has two files named %q", min(name, other))
		}
	}
	r.files[name] = content
	return nil
}

// content trusts no size that a zip declares.
func (r *reader) content(e entry) ([]byte, error) {
	r.count++
	if r.count > MaxFiles {
		return nil, errTooManyFiles
	}
	var content []byte
	file, err := e.open()
	if err == nil {
		defer file.Close()
		content, err = io.ReadAll(io.LimitReader(file, int64(MaxBytes-r.bytes)+1))
	}
	if err != nil && e.packed {
		return nil, reject("%s cannot be unpacked: the zip is damaged, or has a password", e.name)
	}
	r.bytes += len(content)
	if r.bytes > MaxBytes {
		return nil, errTooLarge
	}
	return content, err
}
