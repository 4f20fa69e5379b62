package conda

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A record is what an environment keeps about one of its packages.
type record struct {
	Name, Version, Build, License string
	Files                         []string // relative to the prefix
	// Unpacked is the package's folder in the installer's cache. Only that has the texts of its licences.
	Unpacked string `json:"extracted_package_dir"`
}

// Notices returns the licences of the packages that some files belong to, or nil if prefix is no environment.
func Notices(prefix string, files []string) ([]byte, error) {
	records := filepath.Join(prefix, "conda-meta")
	entries, _ := os.ReadDir(records) // none, if there is no such folder
	var text []byte
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), ".json") {
			continue
		}
		content, err := os.ReadFile(filepath.Join(records, entry.Name()))
		if err != nil {
			return nil, err
		}
		var r record
		if err := json.Unmarshal(content, &r); err != nil {
			return nil, fmt.Errorf("%s: %w", filepath.Join(records, entry.Name()), err)
		}
		if slices.ContainsFunc(r.Files, func(name string) bool { return slices.Contains(files, filepath.Join(prefix, name)) }) {
			text = append(text, r.notice(prefix)...)
		}
	}
	return text, nil
}

func (r record) notice(prefix string) []byte {
	text := fmt.Appendf(nil, "==== %s %s (%s)\n\nThis is conda-forge's build %s, unchanged. Its recipe there names its source.\n\n",
		r.Name, r.Version, r.License, r.Build)
	var licences []string
	for _, name := range r.Files {
		if strings.HasPrefix(name, "share/licenses/") {
			licences = append(licences, filepath.Join(prefix, name))
		}
	}
	_ = filepath.WalkDir(filepath.Join(r.Unpacked, "info", "licenses"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			licences = append(licences, path)
		}
		return err
	})
	// The user may have emptied the cache. The licence's name above must then do.
	for _, path := range licences {
		content, _ := os.ReadFile(path)
		text = fmt.Appendf(text, "%s\n", content)
	}
	return text
}
