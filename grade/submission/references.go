package submission

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"wrun/internal/pattern"
)

var (
	include       = pattern.New(`(?m)^[ \t]*#[ \t]*include[ \t]*"([^"\n]+)"`)
	goMain        = pattern.New(`(?m)^package[ \t]+main\b`)
	resubmission  = pattern.New(`-\d+(\.\w+)$`)
	fortranModule = pattern.New(`(?im)^[ \t]*module[ \t]+(\w+)[ \t]*(?:[!;]|$)`)
	fortranUse    = pattern.New(`(?im)(?:^|;)[ \t]*(?:use(?:[ \t]+|[ \t]*(?:,[ \t]*\w+[ \t]*)?::[ \t]*)|submodule[ \t]*\([ \t]*)(\w+)`)
)

// mendIncludes spells each #include as its file is spelled: the student's own system may not have minded.
// A source that another includes is not compiled by itself, but no file of the student's can leave out the teacher's.
func (p *Program) mendIncludes(provided Files) {
	if p.Language == Wasm {
		return
	}
	isProvided := func(name string) bool { _, found := provided.find(name); return found }
	for name, content := range p.Files {
		dir, _ := path.Split(name)
		p.Files[name] = include().ReplaceAllFunc(content, func(line []byte) []byte {
			start, written, _ := strings.Cut(strings.TrimSuffix(string(line), `"`), `"`)
			written = dir + strings.ReplaceAll(written, `\`, "/")
			actual, found := p.Files.find(written)
			if !found { // the file's number may have been taken for Canvas's
				actual, found = p.Files.find(resubmission().ReplaceAllString(written, "$1"))
			}
			if !found || !strings.HasPrefix(actual, dir) {
				return line
			}
			if actual != name && (isProvided(name) || !isProvided(actual)) {
				p.Sources = slices.DeleteFunc(p.Sources, func(source string) bool { return source == actual })
			}
			return []byte(start + `"` + strings.TrimPrefix(actual, dir) + `"`)
		})
	}
}

// putModulesFirst orders the sources so that each Fortran module is compiled before the files that use it.
func (p *Program) putModulesFirst() {
	named := func(statement *regexp.Regexp, source string) (modules []string) {
		if languageOf(source) == Fortran {
			for _, match := range statement.FindAllSubmatch(p.Files[source], -1) {
				modules = append(modules, strings.ToLower(string(match[1])))
			}
		}
		return modules
	}
	homes := map[string]string{}
	for _, source := range p.Sources {
		for _, module := range named(fortranModule(), source) {
			homes[module] = source
		}
	}
	var ordered []string
	visited := map[string]bool{"": true} // the home of a module from elsewhere, such as mpi
	var visit func(source string)
	visit = func(source string) {
		if visited[source] {
			return
		}
		visited[source] = true
		for _, module := range named(fortranUse(), source) {
			visit(homes[module])
		}
		ordered = append(ordered, source)
	}
	for _, source := range p.Sources {
		visit(source)
	}
	p.Sources = ordered
}

// MainPackage returns the folder of a Go program's main package, as the go command takes it.
func (p *Program) MainPackage() string {
	var folders []string
	for _, source := range p.Sources {
		if goMain().Match(p.Files[source]) {
			folders = append(folders, path.Dir(source))
		}
	}
	if len(folders) == 0 || slices.Contains(folders, ".") {
		return "."
	}
	return "./" + folders[0]
}
