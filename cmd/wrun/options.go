package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"wrun/host"
)

// options is a parsed command line.
type options struct {
	job                    host.Job // its programs have no modules yet, and no ranks unless -n gave some
	ranks                  int      // for the next program
	summary, trace, report string
	sources                []string
	given                  []string // the flags for the whole job, each as its names and value
	explore                int      // seeds
	unseeded               []string // the command line without --seed and --explore
	workDir                string
	unconfined             bool
	help, version          bool
}

// parse reads "[flags] PROGRAM [args] [: [-n N] PROGRAM [args]]...". Neither flag nor pflag can:
// mpirun has long flags with one dash, and flags with two values.
func parse(args []string) (*options, error) {
	o := &options{}
	for {
		rest, err := o.parseFlags(args)
		switch {
		case err != nil:
			return nil, err
		case o.help || o.version:
			return o, nil
		case len(rest) == 0 || rest[0] == ":" || rest[0] == "":
			return nil, errors.New("no program to run; see wrun --help")
		}
		o.repeat(rest...)
		end := slices.Index(rest, ":")
		if end < 0 {
			end = len(rest)
		}
		o.job.Programs = append(o.job.Programs, host.Program{Name: rest[0], Args: rest[1:end], Ranks: o.ranks})
		if end == len(rest) {
			return o, nil
		}
		o.ranks, args = 0, rest[end+1:]
	}
}

// parseFlags applies the flags at the start of args and returns the rest.
func (o *options) parseFlags(args []string) ([]string, error) {
	for len(args) > 0 && strings.HasPrefix(args[0], "-") && !o.help {
		word := args[0]
		if args = args[1:]; word == "--" {
			o.repeat(word)
			break
		}
		typed, attached, hasValue := strings.Cut(word, "=")
		f := findFlag(strings.TrimPrefix(typed[1:], "-"))
		switch {
		case f == nil:
			return nil, fmt.Errorf("unknown flag %s; see wrun --help", typed)
		case hasValue && f.values == "":
			return nil, fmt.Errorf("%s takes no value", typed)
		case hasValue:
			args = slices.Insert(slices.Clone(args), 0, attached)
		}
		count := len(strings.Fields(f.values))
		if count == 2 && len(args) > 0 && strings.Contains(args[0], "=") {
			count = 1 // -genv NAME=VALUE
		}
		if len(args) < count {
			return nil, fmt.Errorf("%s needs a value: %s %s", typed, typed, f.values)
		}
		if err := o.apply(f, strings.Join(args[:count], "=")); err != nil {
			return nil, fmt.Errorf("%s: %w", typed, err)
		}
		if f.names != "seed" && f.names != "explore" {
			o.repeat(append([]string{typed}, args[:count]...)...)
		}
		args = args[count:]
	}
	return args, nil
}

// apply sets a flag. mpirun wants some flags again after each colon, so one for the whole job may be repeated there.
func (o *options) apply(f *flag, value string) error {
	switch setting := f.names + "=" + value; {
	case f.set == nil:
		return nil
	case f.perProgram:
	case len(o.job.Programs) == 0:
		o.given = append(o.given, setting)
	case slices.Contains(o.given, setting):
		return nil
	default:
		return errors.New("it holds for the whole job, and cannot differ between programs: " + cmp.Or(f.instead, "put it before the first"))
	}
	return f.set(o, value)
}

// repeat notes words for the command that replays a seed. All from the first program on come in one call.
func (o *options) repeat(words ...string) {
	if len(o.job.Programs) == 0 {
		o.unseeded = append(o.unseeded, words...)
	}
}

func findFlag(name string) *flag {
	for _, section := range sections {
		for i, f := range section.flags {
			if slices.Contains(strings.Fields(f.names), name) {
				return &section.flags[i]
			}
		}
	}
	return nil
}
