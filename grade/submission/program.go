package submission

import (
	"bytes"
	"errors"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"wrun/grade/internal/buildfile"
)

// Rules are what an exercise says about building.
type Rules struct {
	Languages []Language // that a submission may be in; empty means any
	// Provided holds the teacher's files that are built with every submission. They replace any of the same name.
	Provided Files
	// Flags and Sources, if given, stand in for what a submission's build file says. Sources are patterns.
	Flags, Sources []string
}

// Program is a submission made ready to build.
type Program struct {
	Language Language
	Files    Files
	// Sources are the files to compile, in order. For Wasm that is the one module.
	Sources []string
	// Flags has the compiler's flags for each source.
	Flags map[string][]string
	// Provided names the teacher's among the files.
	Provided []string
	// Includes are the folders to look for headers in.
	Includes []string
	// Fallback is the program of all the sources, if a build file has chosen among them. That may be out of date.
	Fallback *Program
}

// Program reads the submission and joins it with the teacher's files.
func (s *Submission) Program(rules Rules) (*Program, error) {
	files, passedOver, err := s.read()
	if s.isAlone && (errors.Is(err, errTooManyFiles) || errors.Is(err, errTooLarge)) {
		return nil, s.collapsed(err.Error())
	}
	if err != nil {
		return nil, err
	}
	if err := s.checkIsOne(files); err != nil {
		return nil, err
	}
	for _, name := range files.names() {
		if _, replaced := rules.Provided.find(path.Base(name)); replaced {
			passedOver = slices.Insert(passedOver, 0, name+" (which the exercise replaces with its own)")
			delete(files, name)
		}
	}
	if languageOfAll(files.names()) == "" {
		return nil, rejectEmpty(append(passedOver, files.names()...))
	}
	plain, err := newProgram(files, rules, buildfile.Target{})
	target, hasTarget := chooseTarget(files)
	if !hasTarget {
		return plain, err
	}
	chosen, chosenErr := newProgram(files, rules, target)
	if chosenErr != nil {
		return plain, err
	}
	if !reflect.DeepEqual(chosen, plain) {
		chosen.Fallback = plain
	}
	return chosen, nil
}

// chooseTarget returns the first program of the submission's build file that starts MPI, or else that uses it, or else the first.
func chooseTarget(files Files) (buildfile.Target, bool) {
	name := buildfile.Find(files.names())
	if name == "" {
		return buildfile.Target{}, false
	}
	targets := buildfile.Read(name, files)
	for _, word := range []string{"mpi_init", "mpi_", ""} {
		has := map[string]bool{}
		for name, content := range files {
			has[name] = bytes.Contains(bytes.ToLower(content), []byte(word))
		}
		for _, target := range targets {
			if slices.ContainsFunc(target.Sources, func(source string) bool { return has[source] }) {
				return target, true
			}
		}
	}
	return buildfile.Target{}, false
}

// newProgram makes a program of the student's files. A target with no sources stands for all of them.
func newProgram(files Files, rules Rules, target buildfile.Target) (*Program, error) {
	p := &Program{Files: Files{}, Flags: map[string][]string{}}
	// The teacher's C would not find the student's functions under C++'s names.
	mayBeCXX := languageOfAll(rules.Provided.names()) != C
	var asCXX []string
	for _, name := range files.names() {
		isSource := languageOf(name) != "" && isChosen(name, rules.Sources, target.Sources)
		isCXX := isSource && mayBeCXX && languageOf(name) == C && slices.Contains(target.AsCXX, name)
		own := forCompiler(name)
		if isCXX {
			own = name
			asCXX = append(asCXX, own)
		}
		p.Files[own] = files[name]
		if isSource {
			p.Sources = append(p.Sources, own)
		}
	}
	p.Language = languageOfAll(p.Sources)
	if p.Language == C && asCXX != nil {
		p.Language = CXX
	}
	switch {
	case p.Language == "":
		return nil, reject("it has none of the files that the exercise builds: %s", strings.Join(rules.Sources, ", "))
	case len(rules.Languages) > 0 && !slices.Contains(rules.Languages, p.Language):
		return nil, reject("it is in %s, and this exercise takes %q", p.Language, rules.Languages)
	}
	own := slices.Clone(p.Sources)
	for name, content := range rules.Provided {
		maps.DeleteFunc(p.Files, func(other string, _ []byte) bool { return strings.HasPrefix(other, name+"/") })
		p.Files[forCompiler(name)] = content
		p.Provided = append(p.Provided, forCompiler(name))
	}
	slices.Sort(p.Provided)
	p.Sources = append(p.Sources, p.Provided...)
	p.Sources = slices.DeleteFunc(p.Sources, func(name string) bool {
		_, isThere := p.Files[name]
		return !isThere || !p.Language.linksWith(languageOf(name))
	})
	slices.Sort(p.Sources)
	p.Sources = slices.Compact(p.Sources)
	if p.Language == Wasm && len(p.Sources) > 1 {
		return nil, reject("it has several modules: %q", p.Sources)
	}
	if withTeachers := languageOfAll(p.Sources); withTeachers != C { // those files may need another compiler
		p.Language = withTeachers
	}
	p.mendIncludes(rules.Provided)
	if len(p.Sources) == 0 {
		return nil, reject("its source files include each other")
	}
	p.putModulesFirst()
	for _, source := range p.Sources {
		flags := rules.Flags
		if flags == nil && slices.Contains(own, source) { // a student's macros have no say in the teacher's files
			flags = target.Flags
		}
		p.Flags[source] = flagsFor(source, slices.Contains(asCXX, source), flags)
	}
	p.Includes = p.includeDirs(target.Includes)
	return p, nil
}

// isChosen reports whether a source is among those that the exercise names, or else the build file.
func isChosen(name string, patterns, listed []string) bool {
	if patterns == nil {
		return listed == nil || slices.Contains(listed, name)
	}
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		// Students pack their files in folders of their own choice, so a pattern may match the end of a path.
		parts := strings.Split(strings.ToLower(name), "/")
		pattern = strings.ToLower(path.Clean(pattern))
		wanted := strings.Split(pattern, "/")
		count := min(len(parts), len(wanted))
		matches, _ := path.Match(path.Join(wanted[len(wanted)-count:]...), path.Join(parts[len(parts)-count:]...))
		return matches
	})
}

// flagsFor leaves out the standards of other languages than a source's.
func flagsFor(source string, isCXX bool, flags []string) []string {
	language := languageOf(source)
	if isCXX {
		language = CXX
	}
	flags = slices.DeleteFunc(slices.Clone(flags), func(flag string) bool {
		standard, isStandard := strings.CutPrefix(flag, "-std=")
		isFortrans := strings.HasPrefix(standard, "f")
		return isStandard && (isFortrans != (language == Fortran) || strings.Contains(standard, "++") != (language == CXX))
	})
	if isCXX && path.Ext(source) != ".C" {
		flags = append(flags, "-xc++")
	}
	return flags
}

// forCompiler mends an extension. To a compiler RING.C is C++, and Ring.Cpp is nothing at all.
// Only .F90 and its kin are meant as they are.
func forCompiler(name string) string {
	language, extension := languageOf(name), path.Ext(name)
	if language == "" || language == Fortran && extension[1] == 'F' {
		return name
	}
	return strings.TrimSuffix(name, extension) + strings.ToLower(extension)
}

func rejectEmpty(others []string) error {
	const most = 5
	if len(others) == 0 {
		return reject("it has no files; hidden ones and links do not count")
	}
	if len(others) > most {
		others = append(others[:most], "...")
	}
	return reject("it has no C, C++, Fortran, Go or .wasm file of its own, only %s", strings.Join(others, ", "))
}

// includeDirs lists those that a build file names, and then all others that have headers.
func (p *Program) includeDirs(named []string) []string {
	dirs := slices.Clone(named)
	for _, name := range p.Files.names() {
		if languageOf(name) == "" && !buildfile.Is(name) && !slices.Contains(dirs, path.Dir(name)) {
			dirs = append(dirs, path.Dir(name))
		}
	}
	return dirs
}

// ByBaseName returns the files as places in findings name them. Two that differ under one name are left out.
func (f Files) ByBaseName() map[string][]byte {
	named := map[string][]byte{}
	for name, content := range f {
		if earlier, isTaken := named[path.Base(name)]; isTaken && !bytes.Equal(earlier, content) {
			content = nil
		}
		named[path.Base(name)] = content
	}
	return named
}

// TeachersPart returns the teacher's C and C++ sources as a program of their own, or nil if there are none.
func (p *Program) TeachersPart() *Program {
	part := &Program{Language: p.Language, Files: Files{}, Flags: map[string][]string{}}
	for _, name := range p.Provided {
		part.Files[name] = p.Files[name]
		if language := languageOf(name); (language == C || language == CXX) && slices.Contains(p.Sources, name) {
			part.Sources = append(part.Sources, name)
			part.Flags[name] = p.Flags[name]
		}
	}
	if part.Sources == nil {
		return nil
	}
	part.Includes = part.includeDirs(nil)
	return part
}
