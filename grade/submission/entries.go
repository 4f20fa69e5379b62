package submission

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// maxEntries bounds a folder or a zip, which may hold a whole class.
const maxEntries = 200_000

var errTooManyEntries = reject("it has more than %d files", maxEntries)

// gitFolder is listed, though nothing in it is, because it shows where a repository starts.
const gitFolder = ".git"

// entry is a regular file in a folder or an archive, or a gitFolder.
type entry struct {
	name   string // with slashes; not to be trusted
	open   func() (io.ReadCloser, error)
	packed bool
	// numbered is the name with what was taken for Canvas's count of resubmissions, in case another file has the short one.
	numbered string
	attempt  string // when it was handed in, as Brightspace writes it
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
			return fmt.Errorf("in %s: %w", dir, err)
		case name != "." && isClutter(d.Name()):
			if d.Name() == gitFolder {
				entries = append(entries, entry{name: name})
			}
			if d.IsDir() {
				return fs.SkipDir
			}
		case len(entries) >= maxEntries:
			return errTooManyEntries
		case d.Type().IsRegular():
			entries = append(entries, fileEntry(name, filepath.Join(dir, name)))
		}
		return nil
	})
	return entries, err
}
