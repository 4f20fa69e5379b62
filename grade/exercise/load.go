package exercise

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"wrun/grade/internal/compare"
	"wrun/grade/submission"
	"wrun/internal/tomlfile"
)

// loader reads one exercise, and collects its mistakes.
type loader struct {
	*tomlfile.File
	dir string
}

// Load reads the exercise in a folder, given that folder or its file of cases.
// The error has a line, starting FILE:LINE, for each mistake.
func Load(dir string) (*Exercise, error) {
	if strings.EqualFold(filepath.Base(dir), FileName) {
		dir = filepath.Dir(dir)
	}
	l := &loader{dir: dir}
	file, err := l.read(FileName)
	if err != nil {
		return nil, fmt.Errorf("%s is not an exercise: %w", dir, err)
	}
	name, _ := Locate(dir, FileName)
	if l.File, err = tomlfile.Parse(name, file, Version); err != nil {
		return nil, err
	}
	e := l.exercise()
	return e, l.Err()
}

func (l *loader) exercise() *Exercise {
	e := &Exercise{Dir: l.dir, Rules: submission.Rules{Provided: submission.Files{}}, settings: l.Top}
	cases, _ := e.settings["case"].([]any)
	defaults := newCase()
	if table, given := e.settings["defaults"]; given {
		l.apply(defaults, "defaults", table)
	}
	delete(e.settings, "case")
	delete(e.settings, "defaults")
	for key, v := range e.settings {
		if err := l.setExercise(e, key, v); err != nil {
			l.Fail(key, "%s: %v", key, err)
		}
	}
	if len(e.Languages) == 0 {
		// A program in any other would be built without the teacher's files, and could print what it liked.
		e.Languages = e.Provided.LinkedLanguages()
	}
	if e.Title == "" {
		whole, _ := filepath.Abs(l.dir)
		e.Title = filepath.Base(whole)
	}
	if len(cases) == 0 {
		l.Fail("case", "the exercise has no case: start each with [[case]]")
	}
	names := map[string]bool{}
	for i, table := range cases {
		at, c := fmt.Sprintf("case.%d", i+1), new(*defaults)
		c.settings = maps.Clone(c.settings)
		before := l.Mistakes()
		l.apply(c, at, table)
		c.Name = cmp.Or(c.Name, fmt.Sprintf("case %d", i+1))
		if names[c.Name] {
			l.Fail(at+".name", "another case is named %q too", c.Name)
		}
		names[c.Name] = true
		if l.Mistakes() == before {
			l.complete(c, at)
		}
		e.Cases = append(e.Cases, c)
	}
	return e
}

// apply sets the keys of one table in a case.
func (l *loader) apply(c *Case, at string, table any) {
	own, isTable := tomlfile.NewTable(table)
	if !isTable {
		l.Fail(at, "write [defaults] once, and [[case]] before each case")
	}
	for _, key := range []string{"input", "expected"} {
		if own[key] != nil && own[key+"_file"] != nil {
			l.Fail(at+"."+key+"_file", "give %s or %[1]s_file, not both", key)
		} else if own[key] != nil || own[key+"_file"] != nil {
			delete(c.settings, key)
			delete(c.settings, key+"_file")
		}
	}
	for key, v := range own {
		if err := l.setCase(c, key, v); err != nil {
			l.Fail(at+"."+key, "%s: %v", key, err)
		}
		c.settings[key] = v
	}
}

// complete checks what depends on several keys.
func (l *loader) complete(c *Case, at string) {
	const checkedSeeds, writeARank, writeInAll = 3, 16 << 20, 256 << 20
	if c.Check {
		c.Seeds = cmp.Or(c.Seeds, checkedSeeds)
	}
	c.Seeds = max(c.Seeds, 1)
	c.Limits.Write = cmp.Or(c.Limits.Write, uint64(min(writeARank, writeInAll/max(c.Ranks, 1))))
	c.HasExpected = c.settings["expected"] != nil || c.settings["expected_file"] != nil
	if hint, isPlain := c.Hints[plainHint]; isPlain && c.Speedup > 0 {
		c.Hints = map[string]string{"speedup": hint}
	} else if isPlain {
		c.Hints = map[string]string{"wrong-output": hint}
	}
	base, patternErr := max(c.BaseRanks, 1), c.Match.Check(c.Expected)
	for _, content := range c.ExpectedFiles {
		patternErr = cmp.Or(patternErr, c.Match.Check(string(content)))
	}
	switch {
	case c.settings["ranks"] == nil:
		l.Fail(at, "the case needs ranks")
	case !c.HasExpected && len(c.ExpectedFiles) == 0 && c.Checker == nil:
		l.Fail(at, "the case needs expected, expected_file, expected_files or a checker")
	case c.Ranks == 0: // a mistake in the defaults
	case c.Nodes > c.Ranks:
		l.Fail(at+".nodes", "%d nodes need at least as many ranks, not %d", c.Nodes, c.Ranks)
	case c.Speedup > float64(c.Ranks):
		l.Fail(at+".speedup", "%d ranks cannot be asked for a speed-up of %g", c.Ranks, c.Speedup)
	case c.Speedup > 1 && base >= c.Ranks:
		l.Fail(at+".base_ranks", "base_ranks must be fewer than the case's %d ranks", c.Ranks)
	case patternErr != nil:
		l.Fail(at+".expected", "%v", patternErr)
	case c.Match.Mode == compare.Patterns && c.Match.Tolerance > 0:
		l.Fail(at+".tolerance", "patterns have no tolerance: write the digits that count, as in 3\\.14\\d*")
	case c.Match.Mode == compare.Numbers && c.Expected != "" && !strings.ContainsAny(c.Expected, "0123456789"):
		l.Fail(at+".expected", "only numbers are compared, and the expected text has none")
	}
	for _, set := range c.Calls.Require {
		if len(set.Names) > 0 && !slices.ContainsFunc(set.Names, func(name string) bool { return !c.Calls.Forbids(name) }) {
			l.Fail(at+".require", "%s is both required and forbidden", set.Text)
		}
	}
}
