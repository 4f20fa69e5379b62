package submission

import (
	"bytes"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"wrun/grade/internal/plain"
)

// Limits on one submission, after unpacking. Files that are no part of a program are not read, and do not count.
const (
	MaxFiles  = 200
	MaxBytes  = 32 << 20
	maxName   = 200
	maxNested = 2 // zips in zips
)

// Files holds files by their paths, which are clean, relative and written with slashes.
type Files map[string][]byte

// reader reads one submission's files.
type reader struct {
	files        Files
	count, bytes int
}

// read returns the files that could be part of a program, without the folders that they all lie in.
func (s *Submission) read() (Files, error) {
	if s.err != nil {
		return nil, s.err
	}
	r := &reader{files: Files{}}
	if err := r.addAll("", s.entries, 0); err != nil {
		return nil, err
	}
	names := slices.Sorted(maps.Keys(r.files))
	if len(names) == 0 {
		return r.files, nil
	}
	around, _ := path.Split(names[0])
	for !strings.HasPrefix(names[len(names)-1], around) {
		around, _ = path.Split(strings.TrimSuffix(around, "/"))
	}
	files := Files{}
	for name, content := range r.files {
		files[strings.TrimPrefix(name, around)] = content
	}
	return files, nil
}

func (r *reader) addAll(dir string, entries []entry, depth int) error {
	for _, e := range entries {
		if !isWanted(path.Base(e.name)) {
			continue
		}
		name := path.Join(dir, e.name)
		if !fs.ValidPath(e.name) || strings.ContainsRune(name, 0) || len(name) > maxName {
			return reject("the name %.100q leads outside the submission, or is too long", e.name)
		}
		content, err := r.content(e)
		if err == nil {
			err = r.add(name, content, depth)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) add(name string, content []byte, depth int) error {
	if isZip(name) {
		if depth == maxNested {
			return reject("it has zips within zips, more than %d deep", maxNested)
		}
		entries, err := listZip(bytes.NewReader(content), int64(len(content)))
		if err != nil {
			return reject("%s: %v", name, err)
		}
		return r.addAll(strings.TrimSuffix(name, path.Ext(name)), entries, depth+1)
	}
	if languageOf(name) != Wasm {
		content = plain.Decode(content)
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
	if r.count++; r.count > MaxFiles {
		return nil, reject("it has more than %d source files", MaxFiles)
	}
	var content []byte
	file, err := e.open()
	if err == nil {
		defer file.Close()
		content, err = io.ReadAll(io.LimitReader(file, int64(MaxBytes-r.bytes)+1))
	}
	if err != nil && e.zipped {
		return nil, reject("%s cannot be unpacked: the zip is damaged, or has a password", e.name)
	}
	if r.bytes += len(content); r.bytes > MaxBytes {
		return nil, reject("it is larger than %d MiB", MaxBytes>>20)
	}
	return content, err
}
