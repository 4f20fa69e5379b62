package exercise

import (
	"errors"
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"wrun/grade/submission"
	"wrun/host"
	"wrun/internal/quantity"
)

const (
	maxSeeds  = 1000
	maxPoints = 1e6
)

// setExercise sets one of the keys at the top of the file.
func (l *loader) setExercise(e *Exercise, key string, v any) error {
	switch key {
	case "version":
		return nil // read before all else
	case "title":
		return text(&e.Title, v)
	case "languages":
		return each(v, func(name string) error {
			language, err := choice(name, submission.Languages...)
			e.Languages = append(e.Languages, language)
			return err
		})
	case "provided":
		return each(v, func(name string) (err error) {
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
		return text(&c.Name, v)
	case "points":
		return decimal(&c.Points, v, maxPoints)
	case "visibility":
		visibility, err := choice(fmt.Sprint(v), "visible", "hidden")
		c.Hidden = visibility == "hidden"
		return err
	case "hint":
		return text(&c.Hint, v)
	case "ranks":
		return count(&c.Ranks, v, host.MaxRanks)
	case "nodes":
		return count(&c.Nodes, v, host.MaxNodes)
	case "share_across_hosts":
		return boolean(&c.ShareAcrossHosts, v)
	case "args":
		c.Args = nil
		return each(v, func(arg string) error { c.Args = append(c.Args, arg); return nil })
	case "input":
		return text(&c.Input, v)
	case "input_file":
		return l.contents(&c.Input, v)
	case "expected":
		return text(&c.Expected, v)
	case "expected_file":
		if err := l.contents(&c.Expected, v); err != nil || strings.TrimSpace(c.Expected) != "" {
			return err
		}
		return fmt.Errorf(`%v is empty: if nothing is to be printed, write expected = ""`, v)
	case "match":
		match, err := choice(fmt.Sprint(v), "exact", "any-order")
		c.Match.AnyOrder = match == "any-order"
		return err
	case "tolerance":
		return decimal(&c.Match.Tolerance, v, 1)
	case "ignore_case":
		return boolean(&c.Match.IgnoreCase, v)
	case "require":
		return callSets(&c.Calls.Require, v)
	case "forbid":
		return callSets(&c.Calls.Forbid, v)
	case "allow":
		return callSets(&c.Calls.Allow, v)
	case "check":
		return boolean(&c.Check, v)
	case "seeds":
		return count(&c.Seeds, v, maxSeeds)
	case "speedup":
		return decimal(&c.Speedup, v, host.MaxRanks)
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

func text(to *string, v any) error {
	s, ok := v.(string)
	if !ok {
		return fmt.Errorf("%v is not text in quotes", v)
	}
	*to = strings.ReplaceAll(s, "\r\n", "\n")
	return nil
}

func (l *loader) contents(to *string, v any) error {
	var name string
	if err := text(&name, v); err != nil {
		return err
	}
	content, err := l.read(name)
	*to = string(content)
	return err
}

func boolean(to *bool, v any) error {
	b, ok := v.(bool)
	if !ok {
		return fmt.Errorf("%#v is not true or false", v)
	}
	*to = b
	return nil
}

func decimal(to *float64, v any, most float64) error {
	n, err := strconv.ParseFloat(fmt.Sprint(v), 64)
	if err != nil || math.IsNaN(n) || n < 0 || n > most {
		return fmt.Errorf("%#v is not a number from 0 to %.0f", v, most)
	}
	*to = n
	return nil
}

func count(to *int, v any, most int) error {
	n, err := strconv.Atoi(fmt.Sprint(v))
	if err != nil || n < 1 || n > most {
		return fmt.Errorf("%#v is not a whole number from 1 to %d", v, most)
	}
	*to = n
	return nil
}

func choice[T ~string](word string, choices ...T) (T, error) {
	chosen := T(strings.ReplaceAll(strings.ToLower(strings.TrimSpace(word)), "_", "-"))
	if !slices.Contains(choices, chosen) {
		return "", fmt.Errorf("%q is not one of %q", word, choices)
	}
	return chosen, nil
}

// each takes a list of strings. A whole number may stand for its digits.
func each(v any, take func(string) error) error {
	list, ok := v.([]any)
	if !ok {
		return fmt.Errorf("%#v is not a list: put it in [ ]", v)
	}
	for _, item := range list {
		if n, isWhole := item.(int64); isWhole {
			item = strconv.FormatInt(n, 10)
		}
		var s string
		if err := text(&s, item); err != nil {
			return err
		}
		if err := take(s); err != nil {
			return err
		}
	}
	return nil
}

func callSets(to *[]CallSet, v any) error {
	*to = nil
	return each(v, func(entry string) error {
		set, err := parseCallSet(entry)
		*to = append(*to, set)
		return err
	})
}
