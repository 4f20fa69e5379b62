package submission

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// Program is a submission made ready to build.
type Program struct {
	Language Language
	Files    Files
	// Sources are the files to compile, in order. For Wasm that is the one module.
	Sources []string
}

// Program reads the submission and joins it with the teacher's files, which replace any of the same name.
func (s *Submission) Program(provided Files, allowed []Language) (*Program, error) {
	files, passedOver, err := s.read()
	if err != nil {
		return nil, err
	}
	p := &Program{Files: Files{}}
	for _, name := range files.names() {
		if _, replaced := provided.find(path.Base(name)); replaced {
			passedOver = slices.Insert(passedOver, 0, name+" (which the exercise replaces with its own)")
		} else {
			p.Files[forCompiler(name)] = files[name]
		}
	}
	p.Language = languageOfAll(p.Files.names())
	switch {
	case p.Language == "":
		return nil, rejectEmpty(append(passedOver, p.Files.names()...))
	case len(allowed) > 0 && !slices.Contains(allowed, p.Language):
		return nil, reject("it is in %s, and this exercise takes %q", p.Language, allowed)
	}
	for name, content := range provided {
		maps.DeleteFunc(p.Files, func(other string, _ []byte) bool { return strings.HasPrefix(other, name+"/") })
		p.Files[forCompiler(name)] = content
	}
	p.Sources = slices.DeleteFunc(p.Files.names(), func(name string) bool { return !p.Language.linksWith(languageOf(name)) })
	if p.Language == Wasm && len(p.Sources) > 1 {
		return nil, reject("it has several modules: %q", p.Sources)
	}
	p.Language = languageOfAll(p.Sources) // the teacher's files may need another compiler
	p.mendIncludes(provided)
	if len(p.Sources) == 0 {
		return nil, reject("its source files include each other")
	}
	p.putModulesFirst()
	return p, nil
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

// IncludeDirs lists the folders that have headers, since a submission's own Makefile is not used.
func (p *Program) IncludeDirs() []string {
	var dirs []string
	for name := range p.Files {
		if languageOf(name) == "" {
			dirs = append(dirs, path.Dir(name))
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}
