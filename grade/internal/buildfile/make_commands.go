package buildfile

import (
	"path"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"wrun/internal/pattern"
)

var (
	cxxCompiler   = pattern.New(`(?:\+\+|cxx|CC|icpc|icpx)(?:[-.][\w.]+)?$`)
	otherCompiler = pattern.New(`(?:cc|clang|icx|fortran|fort|flang|ftn|f\d\d|fc|ifx)(?:[-.][\w.]+)?$`)
)

// run notes what a command would build, if it is a compiler's or an archiver's.
func (m *makefile) run(command string) {
	words, err := shellquote.Split(strings.TrimLeft(command, "@-+ \t"))
	if len(words) > 1 && path.Base(words[0]) == "wrun" {
		words = words[1:]
	}
	if err != nil || len(words) < 2 {
		return
	}
	isCXX := cxxCompiler().MatchString(words[0])
	if path.Base(words[0]) == "ar" && len(words) > 2 {
		m.objects[path.Clean(words[2])] = m.gather(Target{}, words[3:], false)
	}
	if !isCXX && !otherCompiler().MatchString(words[0]) {
		return
	}
	var flags Target
	operands := flags.addFlags(m.tree, words[1:])
	output := ""
	if at := slices.Index(words, "-o"); at >= 0 && at+1 < len(words) {
		output = path.Clean(words[at+1])
	}
	if !slices.Contains(words, "-c") {
		if program := m.gather(flags, append(operands, m.libraries(words)...), isCXX); len(program.Sources) > 0 {
			m.programs = append(m.programs, program)
		}
		return
	}
	for _, source := range m.expandGlobs(operands) {
		object := output
		if object == "" {
			object = strings.TrimSuffix(path.Base(source), path.Ext(source)) + ".o"
		}
		if sourceName().MatchString(source) {
			m.objects[object] = m.gather(flags, []string{source}, isCXX)
		}
	}
}

// libraries returns the archives made so far that a command names with -l.
func (m *makefile) libraries(words []string) (archives []string) {
	for _, word := range words {
		if name, isLibrary := strings.CutPrefix(word, "-l"); isLibrary && m.afford(len(m.objects)) {
			archives = append(archives, m.objectsLike(func(object string) bool { return path.Base(object) == "lib"+name+".a" })...)
		}
	}
	return archives
}

func (m *makefile) objectsLike(isWanted func(string) bool) (found []string) {
	for object := range m.objects {
		if isWanted(object) {
			found = append(found, object)
		}
	}
	slices.Sort(found)
	return found
}

// expandGlobs does what the shell would with words such as *.c and *.o.
func (m *makefile) expandGlobs(words []string) (expanded []string) {
	for _, word := range words {
		if !strings.Contains(word, "*") || !m.afford(len(m.objects)) {
			expanded = append(expanded, word)
			continue
		}
		expanded = append(expanded, m.glob(word)...)
		expanded = append(expanded, m.objectsLike(func(object string) bool {
			matches, _ := path.Match(word, object)
			return matches
		})...)
	}
	return expanded
}

// gather returns the target that has some flags, and the sources that are in or behind a command's operands.
func (m *makefile) gather(flags Target, operands []string, isCXX bool) (target Target) {
	target.add(flags)
	for _, operand := range m.expandGlobs(operands) {
		object := m.objects[path.Clean(operand)]
		if !m.afford(len(operand) + 256*len(object.Sources)) {
			break
		}
		target.add(object)
		if source := m.find(operand); source != "" && sourceName().MatchString(source) {
			target.Sources = appendNew(target.Sources, source)
			if isCXX || path.Ext(operand) == ".C" && path.Ext(source) == ".C" {
				target.AsCXX = appendNew(target.AsCXX, source)
			}
		}
	}
	return target
}
