package exercise

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"wrun/grade/submission"
	"wrun/host"
	"wrun/internal/plain"
	"wrun/internal/tomlfile"
)

// maxFile bounds the file of cases, and each file that it names.
const maxFile = 16 << 20

// saved returns one of the exercise's files as it is.
func (l *loader) saved(name string) ([]byte, error) {
	path, err := Locate(l.dir, name)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > maxFile) {
		return nil, fmt.Errorf("%s is not a file of at most %d MiB", name, maxFile>>20)
	}
	return os.ReadFile(path)
}

// read returns one that is text.
func (l *loader) read(name string) ([]byte, error) {
	content, err := l.saved(name)
	return plain.Decode(content), err
}

// data returns one that may be text or not.
func (l *loader) data(name string) ([]byte, error) {
	content, err := l.saved(name)
	if IsText(name, content) {
		content = plain.Decode(content)
	}
	return content, err
}

// IsText reports whether a case's file is taken as lines, and not byte for byte.
func IsText(name string, content []byte) bool {
	return !strings.EqualFold(path.Ext(name), ".bin") && utf8.Valid(content) && !bytes.Contains(content, []byte{0})
}

func (l *loader) contents(to *string, v any) error {
	var name string
	if err := tomlfile.Text(&name, v); err != nil {
		return err
	}
	content, err := l.read(name)
	*to = string(content)
	return err
}

// files takes a list of the exercise's files, which keep their base names in a run's folder, or a table of them by their names there.
func (l *loader) files(to *submission.Files, v any) error {
	*to = submission.Files{}
	add := func(inRun, name string) (err error) {
		inRun = path.Clean(strings.ReplaceAll(inRun, `\`, "/"))
		if !fs.ValidPath(inRun) || inRun == "." {
			return fmt.Errorf("%s is not a name within the run's folder", inRun)
		}
		if _, isTaken := (*to)[inRun]; isTaken {
			return fmt.Errorf("two files are named %s", inRun)
		}
		(*to)[inRun], err = l.data(name)
		return err
	}
	table, isTable := v.(map[string]any)
	if !isTable {
		return tomlfile.Each(v, func(name string) error { return add(path.Base(strings.ReplaceAll(name, `\`, "/")), name) })
	}
	for _, inRun := range slices.Sorted(maps.Keys(table)) {
		name, isText := table[inRun].(string)
		if !isText {
			return errors.New(`put both names in quotes, as in { "out.txt" = "cases/1.txt" }`)
		}
		if err := add(inRun, name); err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) checker(to **Checker, v any) error {
	var name string
	if err := tomlfile.Text(&name, v); err != nil {
		return err
	}
	*to = nil
	if name == "" { // a case may do without that of the defaults
		return nil
	}
	source, err := l.saved(name)
	if err != nil {
		return err
	}
	*to = &Checker{path.Base(strings.ReplaceAll(name, `\`, "/")), source}
	if _, err := (*to).Program(); err != nil {
		return fmt.Errorf("%s is not a C, C++, Fortran, Go or .wasm file", name)
	}
	return nil
}

// Program returns the checker, ready to build.
func (c *Checker) Program() (*submission.Program, error) {
	return submission.FromFiles(c.Name, submission.Files{c.Name: c.Source}).Program(submission.Rules{})
}

func (l *loader) machine(c *Case, v any) (err error) {
	var name string
	if err := tomlfile.Text(&name, v); err != nil {
		return err
	}
	c.machineFile = nil
	c.Machine = host.BuiltInMachine(name)
	if c.Machine != nil {
		return nil
	}
	if c.machineFile, err = l.read(name); err != nil {
		return fmt.Errorf("%w; the built-in machines are %s", err, host.MachineNames)
	}
	if c.Machine, err = host.ParseMachine(strings.ReplaceAll(name, `\`, "/"), c.machineFile); err != nil {
		return errors.New(strings.ReplaceAll(err.Error(), "\n", "; "))
	}
	return nil
}

// Locate returns the path of a file below a folder. As on the systems where many exercises are written,
// the case of letters does not matter, and nor does the direction of slashes.
func Locate(dir, name string) (string, error) {
	name = strings.ReplaceAll(name, `\`, "/")
	if !filepath.IsLocal(name) {
		return "", fmt.Errorf("%s is not inside the exercise's folder", name)
	}
	for part := range strings.SplitSeq(filepath.Clean(name), "/") {
		entries, err := os.ReadDir(dir)
		if err != nil {
			return "", err
		}
		at := slices.IndexFunc(entries, func(e os.DirEntry) bool { return e.Name() == part })
		if at < 0 {
			at = slices.IndexFunc(entries, func(e os.DirEntry) bool { return strings.EqualFold(e.Name(), part) })
		}
		if at < 0 {
			return "", fmt.Errorf("there is no file %s", name)
		}
		dir = filepath.Join(dir, entries[at].Name())
	}
	return dir, nil
}
