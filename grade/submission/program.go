package submission

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Language is what a program is written in.
type Language string

// The languages, as an exercise names them.
const (
	C       Language = "c"
	CXX     Language = "c++"
	Fortran Language = "fortran"
	Go      Language = "go"
	Wasm    Language = "wasm"
)

// Languages lists them all. A program with files of several is taken to be in the last.
var Languages = []Language{Wasm, Go, C, CXX, Fortran}

func languageOf(name string) Language {
	switch strings.ToLower(path.Ext(name)) {
	case ".c":
		return C
	case ".cc", ".cpp", ".cxx", ".c++":
		return CXX
	case ".f", ".for", ".f77", ".f90", ".f95", ".f03", ".f08":
		return Fortran
	case ".go":
		return Go
	case ".wasm":
		return Wasm
	}
	return ""
}

// isWanted leaves out reports, pictures, and whatever else a compiler has no need of.
func isWanted(name string) bool {
	included := []string{".h", ".hh", ".hpp", ".hxx", ".inc", ".inl", ".ipp", ".tpp", ".def", ".fi"}
	return languageOf(name) != "" || isZip(name) || name == "go.mod" || slices.Contains(included, strings.ToLower(path.Ext(name)))
}

// Program is a submission made ready to build.
type Program struct {
	Language Language
	Files    Files
	// Sources are the files to compile, in order. For Wasm that is the one module.
	Sources []string
}

// Program reads the submission and joins it with the teacher's files, which replace any of the same name.
func (s *Submission) Program(provided Files, allowed []Language) (*Program, error) {
	files, err := s.read()
	if err != nil {
		return nil, err
	}
	p := &Program{Files: Files{}}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if _, replaced := provided.find(path.Base(name)); replaced {
			continue
		}
		content, language := files[name], languageOf(name)
		if extension := path.Ext(name); language != "" && (language != Fortran || extension[1] != 'F') {
			// To a compiler RING.C is C++, and Ring.Cpp is nothing at all. Only .F90 and its kin are meant as they are.
			name = strings.TrimSuffix(name, extension) + strings.ToLower(extension)
		}
		p.Files[name] = content
		if slices.Index(Languages, language) > slices.Index(Languages, p.Language) {
			p.Language = language
		}
	}
	switch {
	case p.Language == "":
		return nil, reject("it has no C, C++, Fortran, Go or .wasm file of its own")
	case len(allowed) > 0 && !slices.Contains(allowed, p.Language):
		return nil, reject("it is in %s, and this exercise takes %q", p.Language, allowed)
	}
	for name, content := range provided {
		maps.DeleteFunc(p.Files, func(other string, _ []byte) bool { return strings.HasPrefix(other, name+"/") })
		p.Files[name] = content
	}
	p.chooseSources()
	if p.Language == Wasm && len(p.Sources) > 1 {
		return nil, reject("it has several modules: %q", p.Sources)
	}
	if p.mendIncludes(); len(p.Sources) == 0 {
		return nil, reject("its source files include each other")
	}
	return p, nil
}

var (
	fortranMain = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?im)^[ \t]*program[ \t]+\w`) })
	include     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^[ \t]*#[ \t]*include[ \t]*"([^"\n]+)"`) })
)

func (p *Program) chooseSources() {
	linksWithC := func(l Language) bool { return l == C || l == CXX || l == Fortran }
	var last []string // a Fortran program needs its modules compiled first
	for _, name := range slices.Sorted(maps.Keys(p.Files)) {
		switch language := languageOf(name); {
		case language == Fortran && fortranMain().Match(p.Files[name]):
			last = append(last, name)
		case language == p.Language || linksWithC(language) && linksWithC(p.Language):
			p.Sources = append(p.Sources, name)
		}
	}
	p.Sources = append(p.Sources, last...)
}

// mendIncludes spells each #include as its file is spelled: the student's own system may not have minded.
// A source that another includes is not compiled by itself.
func (p *Program) mendIncludes() {
	if p.Language == Wasm {
		return
	}
	for name, content := range p.Files {
		dir, _ := path.Split(name)
		p.Files[name] = include().ReplaceAllFunc(content, func(line []byte) []byte {
			start, written, _ := strings.Cut(strings.TrimSuffix(string(line), `"`), `"`)
			actual, found := p.Files.find(dir + strings.ReplaceAll(written, `\`, "/"))
			if !found || !strings.HasPrefix(actual, dir) {
				return line
			}
			if actual != name {
				p.Sources = slices.DeleteFunc(p.Sources, func(source string) bool { return source == actual })
			}
			return []byte(start + `"` + strings.TrimPrefix(actual, dir) + `"`)
		})
	}
}

// find returns the file of a name, in any case of letters.
func (f Files) find(name string) (actual string, found bool) {
	if _, found = f[name]; found {
		return name, true
	}
	for other := range f {
		if strings.EqualFold(other, name) && (!found || other < actual) {
			actual, found = other, true
		}
	}
	return actual, found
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
