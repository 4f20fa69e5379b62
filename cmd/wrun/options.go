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
	profile, csv           string
	series                 []int // the ranks of wrun scale; nil for any other command
	sources                []string
	listed                 []host.Host  // from --hosts
	filed                  host.Cluster // from --hostfile
	given                  []string     // the flags for the whole job, each as its names and value
	explore                int          // seeds
	unseeded               []string     // the command line without --seed and --explore
	workDir                string
	unconfined             bool
	direct                 bool // the program was started as ./prog
	help, version          bool
}

// parse reads "[flags] PROGRAM [args] [: [-n N] PROGRAM [args]]...", after the flags of WRUN_FLAGS.
// Neither flag nor pflag can: mpirun has long flags with one dash, and flags with two values.
func parse(args []string) (*options, error) { return new(options).parse(args) }

func (o *options) parse(args []string) (*options, error) {
	for {
		settings, rest, err := splitFlags(args)
		if err != nil {
			return nil, err
		}
		if len(o.job.Programs) == 0 {
			if err := o.applyEnvironment(settings); err != nil {
				return nil, err
			}
		}
		if err := o.applyAll(settings); err != nil {
			return nil, err
		}
		switch {
		case o.help || o.version:
			return o, nil
		case len(rest) == 0 || rest[0] == ":" || rest[0] == "":
			return nil, errors.New("no program to run; see wrun --help")
		case strings.HasPrefix(rest[0], "-"):
			o.repeat("--")
		}
		o.repeat(rest...)
		end := slices.Index(rest, ":")
		if end < 0 {
			end = len(rest)
		}
		o.job.Programs = append(o.job.Programs, host.Program{Name: rest[0], Args: rest[1:end], Ranks: o.ranks})
		if end == len(rest) {
			return o, o.chooseHosts()
		}
		o.ranks = 0
		args = rest[end+1:]
	}
}

// parseDirect reads "PROGRAM [args]" for a program that was started as ./prog. Every argument is the program's.
func parseDirect(args []string) (*options, error) {
	if len(args) == 0 {
		return nil, errors.New("no program to run; see wrun --help")
	}
	o := &options{direct: true}
	if err := o.applyEnvironment(nil); err != nil {
		return nil, err
	}
	o.job.Programs = []host.Program{{Name: args[0], Args: args[1:], Ranks: o.ranks}}
	if o.ranks == 0 && !isTask() {
		o.job.Programs[0].Ranks = 1
	}
	return o, o.chooseHosts()
}

// A setting is a flag as it was typed, with its values.
type setting struct {
	flag   *flag
	typed  string
	values []string
}

// splitFlags returns the flags at the start of args, and the rest.
func splitFlags(args []string) (settings []setting, rest []string, err error) {
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		word := args[0]
		args = args[1:]
		if word == "--" {
			break
		}
		typed, attached, hasValue := strings.Cut(word, "=")
		f := findFlag(strings.TrimPrefix(typed[1:], "-"))
		switch {
		case f == nil:
			return nil, nil, fmt.Errorf("unknown flag %s; see wrun --help", typed)
		case hasValue && f.values == "":
			return nil, nil, fmt.Errorf("%s takes no value", typed)
		case hasValue:
			args = slices.Insert(slices.Clone(args), 0, attached)
		}
		if f.name() == "hosts" && !hasValue {
			if args, err = joinCountedHosts(args); err != nil {
				return nil, nil, fmt.Errorf("%s: %w", typed, err)
			}
		}
		count := len(strings.Fields(f.values))
		if count == 2 && len(args) > 0 && strings.Contains(args[0], "=") {
			count = 1 // -genv NAME=VALUE
		}
		if len(args) < count {
			return nil, nil, fmt.Errorf("%s needs a value: %s %s", typed, typed, f.values)
		}
		settings = append(settings, setting{f, typed, args[:count]})
		args = args[count:]
		if f.name() == "help" {
			break // whatever follows may be the mistake that help is wanted for
		}
	}
	return settings, args, nil
}

func (o *options) applyAll(settings []setting) error {
	for _, s := range settings {
		if err := o.apply(s.flag, strings.Join(s.values, "=")); err != nil {
			return fmt.Errorf("%s: %w", s.typed, err)
		}
		if name := s.flag.name(); name != "seed" && name != "explore" {
			o.repeat(s.typed)
			o.repeat(s.values...)
		}
	}
	return nil
}

// apply sets a flag. mpirun wants some flags again after each colon, so one for the whole job may be repeated there.
func (o *options) apply(f *flag, value string) error {
	switch setting := f.names + "=" + value; {
	case f.set == nil:
		return nil
	case o.series != nil && slices.Contains(notForScale, f.name()):
		return errors.New("wrun scale does not take it; use it in a single run, with --simulate")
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
