package exercise

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"wrun/grade/submission"
	"wrun/host"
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
			e.Provided[path.Base(name)], err = l.read(name)
			return err
		})
	}
	return errors.New("no such key at the top of the file, which may have version, title, languages and provided; " +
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
		return tomlfile.Text(&c.Hint, v)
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
	case "serial_steps":
		return quantity.ParseSteps(&c.SerialSteps, fmt.Sprint(v))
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

func (l *loader) contents(to *string, v any) error {
	var name string
	if err := tomlfile.Text(&name, v); err != nil {
		return err
	}
	content, err := l.read(name)
	*to = string(content)
	return err
}

func callSets(to *[]CallSet, v any) error {
	*to = nil
	return tomlfile.Each(v, func(entry string) error {
		set, err := parseCallSet(entry)
		*to = append(*to, set)
		return err
	})
}
