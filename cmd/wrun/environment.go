package main

import (
	"fmt"
	"os"
	"slices"

	"github.com/kballard/go-shellquote"
)

// flagsVariable holds flags for runs whose command line is out of reach, such as those of a configure script.
const flagsVariable = "WRUN_FLAGS"

// applyEnvironment applies the flags of WRUN_FLAGS, less those that the command line overrules.
func (o *options) applyEnvironment(commandLine []setting) error {
	settings, err := environmentFlags()
	if err == nil {
		err = o.applyAll(slices.DeleteFunc(settings, func(s setting) bool { return isOverruled(s, commandLine) }))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", flagsVariable, err)
	}
	return nil
}

// environmentFlags splits WRUN_FLAGS into words as a shell would, and expands nothing.
func environmentFlags() ([]setting, error) {
	words, err := shellquote.Split(os.Getenv(flagsVariable))
	if err != nil {
		return nil, err
	}
	settings, rest, err := splitFlags(words)
	if err != nil {
		return nil, err
	}
	for _, s := range settings {
		// Either would make every run succeed without running.
		if name := s.flag.name(); name == "help" || name == "version" {
			return nil, fmt.Errorf("%s is only for the command line", s.typed)
		}
	}
	if len(rest) > 0 {
		return nil, fmt.Errorf("%q is not a flag; quote a value that has spaces", rest[0])
	}
	return settings, nil
}

// rivals maps a flag to another that decides the same thing. A later setting of any other flag
// replaces the earlier one or adds to it, so there the command line wins by coming last.
var rivals = map[string]string{"hosts": "nodes", "hostfile": "nodes", "nodes": "nodes", "explore": "seed", "seed": "seed"}

func isOverruled(s setting, commandLine []setting) bool {
	subject := rivals[s.flag.name()]
	return subject != "" && slices.ContainsFunc(commandLine, func(other setting) bool { return rivals[other.flag.name()] == subject })
}
