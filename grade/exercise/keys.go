package exercise

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"wrun/grade/internal/compare"
	"wrun/grade/submission"
	"wrun/host"
	"wrun/internal/plain"
	"wrun/internal/quantity"
	"wrun/internal/tomlfile"
)

const (
	maxSeeds  = 1000
	maxPoints = 1e6
)

// setExercise sets one of the keys at the top of the file.
func (l *loader) setExercise(e *Exercise, key string, v any) error {
	switch key {
	case "title":
		return tomlfile.Text(&e.Title, v)
	case "languages":
		return tomlfile.Each(v, func(name string) error {
			language, err := tomlfile.Choice(name, submission.Languages...)
			e.Languages = append(e.Languages, language)
			return err
		})
	case "provided":
		return tomlfile.Each(v, func(name string) (err error) {
			name = strings.ReplaceAll(name, `\`, "/")
			if e.Provided[path.Base(name)] != nil {
				return fmt.Errorf("two files are named %s", path.Base(name))
			}
			e.Provided[path.Base(name)], err = l.data(name)
			if submission.IsCode(name) {
				e.Provided[path.Base(name)] = plain.Decode(e.Provided[path.Base(name)])
			}
			return err
		})
	case "flags":
		return tomlfile.Each(v, func(text string) error {
			words, err := shellquote.Split(text)
			if err != nil || len(words) == 0 || !strings.HasPrefix(words[0], "-") {
				return fmt.Errorf(`%q is not a flag such as "-DSIZE=4" or "-std=c11"`, text)
			}
			e.Flags = append(e.Flags, words...)
			return nil
		})
	case "sources":
		return tomlfile.Each(v, func(pattern string) error {
			pattern = strings.ReplaceAll(pattern, `\`, "/")
			if _, err := path.Match(pattern, ""); err != nil {
				return fmt.Errorf(`%q is not a name or a pattern such as "src/*.c"`, pattern)
			}
			e.Sources = append(e.Sources, pattern)
			return nil
		})
	}
	return errors.New("no such key at the top of the file, which may have version, title, languages, provided, flags and sources; " +
		"a case's keys go below [defaults] or [[case]]")
}

// setCase sets one of the keys of a case.
func (l *loader) setCase(c *Case, key string, v any) error {
	switch key {
	case "name":
		return tomlfile.Text(&c.Name, v)
	case "points":
		return tomlfile.Decimal(&c.Points, v, maxPoints)
	case "visibility":
		visibility, err := tomlfile.Choice(fmt.Sprint(v), "visible", "hidden")
		c.Hidden = visibility == "hidden"
		return err
	case "hint":
		return hints(&c.Hints, v)
	case "ranks":
		return tomlfile.Count(&c.Ranks, v, host.MaxRanks)
	case "nodes":
		return tomlfile.Count(&c.Nodes, v, host.MaxNodes)
	case "share_across_hosts":
		return tomlfile.Boolean(&c.ShareAcrossHosts, v)
	case "args":
		c.Args = nil
		return tomlfile.Each(v, func(arg string) error { c.Args = append(c.Args, arg); return nil })
	case "input":
		return tomlfile.Text(&c.Input, v)
	case "input_file":
		return l.contents(&c.Input, v)
	case "expected":
		return tomlfile.Text(&c.Expected, v)
	case "expected_file":
		if err := l.contents(&c.Expected, v); err != nil || strings.TrimSpace(c.Expected) != "" {
			return err
		}
		return fmt.Errorf(`%v is empty: if nothing is to be printed, write expected = ""`, v)
	case "files":
		return l.files(&c.Files, v)
	case "expected_files":
		return l.files(&c.ExpectedFiles, v)
	case "checker":
		return l.checker(&c.Checker, v)
	case "compare":
		mode, err := tomlfile.Choice(fmt.Sprint(v), compare.Text, compare.Numbers, compare.Patterns)
		c.Match.Mode = mode
		return err
	case "ignore":
		c.Match.Ignore = nil
		return tomlfile.Each(v, func(pattern string) error {
			c.Match.Ignore = append(c.Match.Ignore, pattern)
			if strings.TrimSpace(pattern) == "" {
				return errors.New("an empty pattern would ignore every line")
			}
			return compare.Rule{Ignore: []string{pattern}}.Check("")
		})
	case "exact_spaces":
		return tomlfile.Boolean(&c.Match.ExactSpaces, v)
	case "match":
		match, err := tomlfile.Choice(fmt.Sprint(v), "exact", "any-order")
		c.Match.AnyOrder = match == "any-order"
		return err
	case "tolerance":
		return tomlfile.Decimal(&c.Match.Tolerance, v, 1)
	case "ignore_case":
		return tomlfile.Boolean(&c.Match.IgnoreCase, v)
	case "require":
		return callSets(&c.Calls.Require, v)
	case "forbid":
		return callSets(&c.Calls.Forbid, v)
	case "allow":
		return callSets(&c.Calls.Allow, v)
	case "check":
		return tomlfile.Boolean(&c.Check, v)
	case "seeds":
		return tomlfile.Count(&c.Seeds, v, maxSeeds)
	case "speedup":
		return tomlfile.Decimal(&c.Speedup, v, host.MaxRanks)
	case "base_ranks":
		return tomlfile.Count(&c.BaseRanks, v, host.MaxRanks)
	case "machine":
		return l.machine(c, v)
	case "serial_steps": // version 1 has this key, and the measure of speed-up has no use for it
		return quantity.ParseSteps(new(uint64), fmt.Sprint(v))
	case "max_write":
		return quantity.ParseSize(&c.Limits.Write, fmt.Sprint(v))
	case "max_steps":
		return quantity.ParseSteps(&c.Limits.Steps, fmt.Sprint(v))
	case "memory":
		return quantity.ParseSize(&c.Limits.Memory, fmt.Sprint(v))
	case "max_output":
		return quantity.ParseSize(&c.Limits.Output, fmt.Sprint(v))
	case "timeout":
		return quantity.ParseDuration(&c.Limits.Timeout, fmt.Sprint(v))
	}
	return errors.New("a case has no such key")
}

// plainHint is the key of a hint that names no verdict, until the rest of its case is known.
const plainHint = ""

var hintVerdicts = []string{
	AnyVerdict, "wrong-output", "calls", "speedup", "exit", "abort", "trap", "mpi-error", "deadlock", "denied", "check", "steps", "memory", "output", "timeout",
}

// hints takes one text, or a table of them by verdict.
func hints(to *map[string]string, v any) error {
	table, isTable := v.(map[string]any)
	if !isTable {
		table = map[string]any{plainHint: v}
	}
	*to = map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(table)) {
		var hint string
		verdict, err := tomlfile.Choice(key, hintVerdicts...)
		if !isTable {
			err = nil
		}
		if err := cmp.Or(err, tomlfile.Text(&hint, table[key])); err != nil {
			return err
		}
		(*to)[verdict] = strings.TrimSpace(hint)
	}
	return nil
}

func callSets(to *[]CallSet, v any) error {
	*to = nil
	return tomlfile.Each(v, func(entry string) error {
		set, err := parseCallSet(entry)
		*to = append(*to, set)
		return err
	})
}
