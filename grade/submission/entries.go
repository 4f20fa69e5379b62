package submission

import (
	"archive/zip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// maxEntries bounds a folder or a zip, which may hold a whole class.
const maxEntries = 200_000

var errTooManyEntries = reject("it has more than %d files", maxEntries)

// entry is a regular file in a folder or a zip.
type entry struct {
	name   string // with slashes; not to be trusted
	open   func() (io.ReadCloser, error)
	zipped bool
}

func fileEntry(name, path string) entry {
	return entry{name: name, open: func() (io.ReadCloser, error) { return os.Open(path) }}
}

// isClutter knows the files and folders that editors, git and macOS leave.
func isClutter(part string) bool {
	return part == "__MACOSX" || part == "CMakeFiles" || strings.HasPrefix(part, ".") && part != "." && part != ".."
}

// listFolder follows no link.
func listFolder(dir string) ([]entry, error) {
	var entries []entry
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case name != "." && isClutter(d.Name()):
			if d.IsDir() {
				return fs.SkipDir
			}
		case len(entries) == maxEntries:
			return errTooManyEntries
		case d.Type().IsRegular():
			entries = append(entries, fileEntry(name, filepath.Join(dir, name)))
		}
		return nil
	})
	return entries, err
}

func listZip(file io.ReaderAt, size int64) ([]entry, error) {
	archive, err := zip.NewReader(file, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // each submission's names are checked when it is read
		return nil, reject("the zip is damaged, or is no zip")
	}
	if len(archive.File) > maxEntries {
		return nil, errTooManyEntries
	}
	var entries []entry
	for _, f := range archive.File {
		name := f.Name
		if !utf8.ValidString(name) {
			name, _ = charmap.CodePage437.NewDecoder().String(name) // the format's own; every byte has a meaning
		}
		name = strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "./")
		if f.Mode().IsRegular() && !strings.HasSuffix(name, "/") && !slices.ContainsFunc(strings.Split(name, "/"), isClutter) {
			entries = append(entries, entry{name, f.Open, true})
		}
	}
	return entries, nil
}
