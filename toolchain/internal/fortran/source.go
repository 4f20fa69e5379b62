// Package fortran prepares Fortran source for LFortran, and reads LFortran's
// analysis of it, to steer around what LFortran 0.60 compiles wrongly.
//
// A file is first reduced to one free-form statement a line. Each MPI call then
// gets a name of its own, because LFortran fixes a routine's argument types at
// its first call. LFortran's semantic tree gives the types at each of those
// sites; from them come the checks of arguments and the plan for editing the IR.
package fortran

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"wrun/internal/pattern"
	"wrun/toolchain/internal/llvmir"
)

// A statement is free of comments and continuations.
type statement struct {
	text  string
	place llvmir.Place
}

func (s statement) errorf(format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", s.place.File, s.place.Line, fmt.Sprintf(format, args...))
}

// Options say how to read a file.
type Options struct {
	// Columns is the length of a fixed-form line, or zero for free form.
	Columns int
	// Dir is where relative paths start.
	Dir string
	// IncludeDirs are searched after the including file's own folder.
	IncludeDirs []string
	// Header is the path of mpif.h.
	Header string
}

// A Source is one file with all that it includes.
type Source struct {
	// Files are the paths that were read.
	Files []string

	statements []statement
	places     []llvmir.Place // of the marked statements
	sites      map[string]site
	shared     map[string]*sharing    // by the path of the unit
	helpers    map[string]llvmir.Site // calls of the SDK that need an array's descriptor
	analysed   *program
	options    Options
}

const maxIncludeDepth = 64

var (
	includeLine = pattern.New(`(?i)^include\s*['"](.*)['"]$`)
	// A preprocessor's marker names the place of the next line.
	lineMarker = pattern.New(`^# (\d+) (".*")`)
	moduleLine = pattern.New(`(?i)^(module\s+\w+|submodule\s*\(.*)$`)
)

// Read parses the text of the named file, and gives each MPI call its own name.
func Read(name, text string, options Options) (*Source, error) {
	s := &Source{options: options, sites: map[string]site{}, shared: map[string]*sharing{}, helpers: map[string]llvmir.Site{}}
	if err := s.add(name, text, 0); err != nil {
		return nil, err
	}
	s.modernizeSpelling()
	s.convertBlockData()
	s.closeLoops()
	s.jumpOutOfLoops()
	s.nameMainProgram()
	s.useModuleForHeader()
	s.declareTypesFirst()
	if s.uses(useF08) {
		s.RespellHandles()
	}
	s.useOwnRandomNumbers()
	err := errors.Join(s.lowerIO(), s.lowerForall(), s.extractSharing())
	s.declareStringFunctions()
	s.lowerData()
	s.mendRemappings()
	return s, errors.Join(err, s.nameSites())
}

func (s *Source) add(name, text string, depth int) error {
	lines := splitLines(name, text)
	var statements []statement
	if s.options.Columns > 0 {
		statements = joinFixed(lines, s.options.Columns)
	} else {
		statements = joinFree(lines)
	}
	for _, st := range statements {
		found := includeLine().FindStringSubmatch(st.text)
		if found == nil {
			s.statements = append(s.statements, st)
			continue
		}
		if depth == maxIncludeDepth {
			return st.errorf("%s includes itself", found[1])
		}
		included, text, ok := s.find(found[1], filepath.Dir(st.place.File))
		if !ok {
			return st.errorf("cannot find the included file %s", found[1])
		}
		if err := s.add(included, text, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (s *Source) find(name, beside string) (found, text string, ok bool) {
	for _, dir := range slices.Concat([]string{beside}, s.options.IncludeDirs) {
		found = within(dir, name)
		path := within(s.options.Dir, found)
		if content, err := os.ReadFile(path); err == nil {
			s.Files = append(s.Files, path)
			return found, string(content), true
		}
	}
	return "", "", false
}

func within(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

func splitLines(name, text string) []statement {
	var lines []statement
	place := llvmir.Place{File: name, Line: 1}
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		if marker := lineMarker().FindStringSubmatch(line); marker != nil {
			place.Line, _ = strconv.Atoi(marker[1])
			place.File, _ = strconv.Unquote(marker[2])
			continue
		}
		lines = append(lines, statement{strings.TrimRight(line, "\r\n"), place})
		place.Line++
	}
	return lines
}

// Text returns what LFortran should compile.
func (s *Source) Text() string {
	var text strings.Builder
	for _, st := range s.statements {
		text.WriteString(st.text + "\n")
	}
	return text.String()
}

// DefinesModules reports whether compiling the source must write .mod files.
func (s *Source) DefinesModules() bool {
	return slices.ContainsFunc(s.statements, func(st statement) bool { return moduleLine().MatchString(st.text) })
}

// A diagnostic in LFortran's short format starts with the lines and columns that it spans.
var diagnostic = pattern.New(`(?m)^[^:\n]*:(\d+)-\d+:(\d+)-(\d+): (.*)$`)

// No flag turns off all of LFortran's advice.
var advice = pattern.New(`(?m)^.*: (style suggestion|warning): .*\n`)

// Explain rewrites LFortran's diagnostics in terms of the user's own files.
func (s *Source) Explain(diagnostics string) string {
	explained := diagnostic().ReplaceAllStringFunc(advice().ReplaceAllString(diagnostics, ""), func(line string) string {
		found := diagnostic().FindStringSubmatch(line)
		st := s.statementAt(found[1])
		if st == nil {
			return found[4]
		}
		return st.errorf("%s\n    %s", found[4], st.text).Error()
	})
	return strings.NewReplacer(writeValue, "write ... ", getPrefix, "read ... (").Replace(siteName().ReplaceAllString(explained, "$1"))
}

func (s *Source) statementAt(line string) *statement {
	if n, _ := strconv.Atoi(line); n >= 1 && n <= len(s.statements) {
		return &s.statements[n-1]
	}
	return nil
}
