// Package tomlfile reads the TOML files that people write for wrun, and reports each mistake with its line.
package tomlfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"wrun/internal/plain"
)

// Table has the keys of one table, spelled canonically.
type Table map[string]any

// NewTable returns the keys of a value that is a table.
func NewTable(v any) (Table, bool) {
	keys, isTable := v.(map[string]any)
	t := Table{}
	for key, value := range keys {
		t[Canonical(key)] = value
	}
	return t, isTable
}

// File is a file that has been parsed, and the mistakes found in it since.
type File struct {
	Top      Table
	name     string
	lines    lines
	mistakes []mistake
}

type mistake struct {
	line int
	text string
}

// Parse reads a file as it was saved. Its key "version" must have a value.
func Parse(name string, saved []byte, version int) (*File, error) {
	text := plain.Decode(saved)
	var top map[string]any
	if err := toml.Unmarshal(text, &top); err != nil {
		return nil, syntaxError(name, string(text), err)
	}
	f := &File{name: name}
	f.Top, _ = NewTable(top)
	var repeatedAt int
	f.lines, repeatedAt = findLines(text)
	if repeatedAt > 0 {
		return nil, fmt.Errorf("%s:%d: this key was given before, in another spelling", name, repeatedAt)
	}
	for key := range top {
		if _, isList := top[key].([]any); isList && key != Canonical(key) && len(f.Top) < len(top) {
			f.Fail(Canonical(key), "spell [[%s]] the same way each time", Canonical(key))
		}
	}
	given, hasVersion := f.Top["version"]
	delete(f.Top, "version")
	if !hasVersion {
		f.Fail("version", "the file must start with: version = %d", version)
	} else if fmt.Sprint(given) != fmt.Sprint(version) {
		f.Fail("version", "this wrun reads version %d of the format, not %v", version, given)
		return nil, f.Err()
	}
	return f, nil
}

// lookalikes are what word processors and web pages put in place of TOML's own characters.
var lookalikes = []struct{ characters, advice string }{
	{"\u00a0\u202f", "a no-break space: type an ordinary space instead"},
	{"\u200b\ufeff", "a space of no width: type the line again"},
	{"\u201c\u201d\u201e\u2018\u2019", `a curly quote: type a straight one, ", instead`},
}

func syntaxError(name, text string, err error) error {
	line, column := 1, 1
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column = syntax.Position()
	}
	reason := strings.TrimPrefix(err.Error(), "toml: ")
	if all := strings.Split(text, "\n"); line <= len(all) {
		rest := all[line-1][min(max(column-1, 0), len(all[line-1])):]
		for _, l := range lookalikes {
			if strings.IndexAny(rest, l.characters) == 0 {
				reason = "the line has " + l.advice
			}
		}
	}
	return fmt.Errorf("%s:%d: %s", name, line, plain.Line(reason))
}

// Fail notes a mistake at a key such as "title", "case.2" or "case.2.ranks".
func (f *File) Fail(at, format string, args ...any) {
	f.mistakes = append(f.mistakes, mistake{f.lines.of(at), fmt.Sprintf(format, args...)})
}

// Mistakes returns how many have been noted.
func (f *File) Mistakes() int { return len(f.mistakes) }

// Err returns nil, or an error with a line that starts FILE:LINE for each mistake.
func (f *File) Err() error {
	slices.SortFunc(f.mistakes, func(a, b mistake) int { return cmp.Or(cmp.Compare(a.line, b.line), cmp.Compare(a.text, b.text)) })
	var all []error
	for _, m := range f.mistakes {
		all = append(all, fmt.Errorf("%s:%d: %s", f.name, m.line, plain.Line(m.text)))
	}
	return errors.Join(all...)
}
