package toolchain

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"wrun/internal/pattern"
)

var (
	includeWord = pattern.New(`(?i)include`)
	sourceFile  = pattern.New(`(?m)^SourceFile '(.*)'$`)
	usedModule  = pattern.New(`(?im)(?:^|;)[ \t]*(?:use\b\s*(?:,\s*non_intrinsic\s*)?(?:::)?|submodule\s*\()\s*(\w+)`)
	ownModule   = pattern.New(`(?im)(?:^|;)[ \t]*module[ \t]+(\w+)[ \t\r]*(?:$|[;!])`)
	makeQuoting = strings.NewReplacer(" ", `\ `, "#", `\#`, "$", "$$")
)

// writeRule writes the Makefile rule that gfortran's -M would, to the file of -MF, or else to that named, or else to
// standard output. flang has no such flag.
func (f *fortranUnit) writeRule(ctx context.Context, name string) error {
	files, text, err := f.readSources(ctx)
	if err != nil {
		return err
	}
	made, used := f.moduleFiles(text)
	targets := slices.Concat(f.dependencyValues("-MT"), quoteForMake(f.dependencyValues("-MQ")))
	if len(targets) == 0 {
		targets = quoteForMake(append(made, f.target()))
	}
	prerequisites := quoteForMake(append(files, used...))
	rule := fmt.Sprintf("%s: %s\n", strings.Join(targets, " "), strings.Join(prerequisites, " "))
	if slices.Contains(f.inv.depFlags, "-MP") {
		for _, file := range prerequisites[1:] {
			rule += file + ":\n"
		}
	}
	for _, chosen := range f.dependencyValues("-MF") {
		name = chosen
	}
	if name == "" {
		_, err := io.WriteString(f.Stdout, rule)
		return err
	}
	return os.WriteFile(f.path(name), []byte(rule), 0o644)
}

// target is the file that the rule is for.
func (f *fortranUnit) target() string {
	object := withExtension(filepath.Base(f.arg), ".o")
	if f.inv.stage == stageFront {
		return object
	}
	return cmp.Or(f.inv.output, object)
}

// dependencyValues returns the value of each use of a flag such as -MT.
func (f *fortranUnit) dependencyValues(flag string) []string {
	var values []string
	for i, word := range f.inv.depFlags {
		if word == flag {
			values = append(values, f.inv.depFlags[i+1])
		} else if strings.HasPrefix(word, flag) {
			values = append(values, word[len(flag):])
		}
	}
	return values
}

func quoteForMake(names []string) []string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = makeQuoting.Replace(name)
	}
	return quoted
}

// readSources returns the names of the source and of the files that it includes, and the text of them all.
func (f *fortranUnit) readSources(ctx context.Context) (files []string, text []byte, err error) {
	files = []string{f.arg}
	text, err = os.ReadFile(f.path(f.arg))
	if err != nil || !includeWord().Match(text) {
		return files, text, err
	}
	var listing strings.Builder
	cmd := f.command(ctx, f.flang.path, f.frontArguments("-w", "-fdebug-dump-provenance")...)
	cmd.Stdout = &listing
	if err := run(cmd); err != nil {
		return nil, nil, err
	}
	for _, found := range sourceFile().FindAllStringSubmatch(listing.String(), -1) {
		name := filepath.Clean(found[1])
		if name == filepath.Clean(f.arg) || slices.Contains(files, name) {
			continue
		}
		included, err := os.ReadFile(f.path(name))
		if err != nil {
			return nil, nil, err
		}
		files = append(files, name)
		text = slices.Concat(text, []byte("\n"), included)
	}
	slices.Sort(files[1:]) // flang lists them in no set order
	return files, text, nil
}

// moduleFiles returns the files of the modules that a text defines, and of the others that it uses and that exist.
func (f *fortranUnit) moduleFiles(text []byte) (made, used []string) {
	var seen []string
	for _, found := range ownModule().FindAllSubmatch(text, -1) {
		name := strings.ToLower(string(found[1])) + ".mod"
		seen = append(seen, name)
		made = append(made, filepath.Join(f.moduleDir, name))
	}
	for _, found := range usedModule().FindAllSubmatch(text, -1) {
		name := strings.ToLower(string(found[1])) + ".mod"
		if slices.Contains(seen, name) {
			continue
		}
		seen = append(seen, name)
		for _, folder := range append([]string{"."}, f.searchPath()...) {
			if file := filepath.Join(folder, name); exists(f.path(file)) {
				used = append(used, file)
				break
			}
		}
	}
	return made, used
}
