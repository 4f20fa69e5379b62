package submission

import (
	"path"
	"slices"
	"strings"

	"wrun/grade/internal/buildfile"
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

// languageOfAll returns the language of a program with these files.
func languageOfAll(names []string) (language Language) {
	for _, name := range names {
		if own := languageOf(name); slices.Index(Languages, own) > slices.Index(Languages, language) {
			language = own
		}
	}
	return language
}

// linksWith reports whether files of two languages can make one program.
func (l Language) linksWith(other Language) bool {
	linksWithC := func(l Language) bool { return l == C || l == CXX || l == Fortran }
	return l == other || linksWithC(l) && linksWithC(other)
}

// LinkedLanguages lists the languages whose programs are built with some of these files. It is empty if all are headers.
func (f Files) LinkedLanguages() []Language {
	return slices.DeleteFunc(slices.Clone(Languages), func(l Language) bool {
		return !slices.ContainsFunc(f.names(), func(name string) bool { return l.linksWith(languageOf(name)) })
	})
}

// IsCode reports whether a file could be part of a program. Reports and pictures cannot.
func IsCode(name string) bool {
	included := []string{".h", ".hh", ".hpp", ".hxx", ".inc", ".inl", ".ipp", ".tpp", ".def", ".fi"}
	return languageOf(name) != "" || archiveExtension(name) != "" || path.Base(name) == "go.mod" || buildfile.Is(name) ||
		slices.Contains(included, strings.ToLower(path.Ext(name)))
}
