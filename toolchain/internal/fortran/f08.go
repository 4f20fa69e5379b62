package fortran

import (
	"slices"
	"strings"

	"wrun/internal/pattern"
)

const handleNames = `mpi_(?:comm|datatype|errhandler|file|group|info|message|op|request|session|win)`

var (
	useF08     = pattern.New(`(?i)^use\b[\s:]*mpi_f08\b`)
	handleName = pattern.New(`(?i)^(?:` + handleNames + `|operator\s*\(.*)$`)
	// Character constants are matched so that they can be passed over.
	handleSpelling = pattern.New(`(?i)'[^']*'|"[^"]*"|\btype\s*\(\s*` + handleNames + `\s*\)|%\s*mpi_val\b`)
)

// RespellHandles gives mpi_f08's handles the type integer, which is all that they hold, and reports
// whether the text changed. A file that does not use mpi_f08 itself may have its own types of
// those names, so there it is done only after LFortran has failed.
func (s *Source) RespellHandles() bool {
	before := s.Text()
	for i := range s.statements {
		st := &s.statements[i]
		if found := onlyList().FindStringSubmatch(st.text); found != nil && useF08.MatchString(st.text) {
			st.text = found[1] + strings.Join(slices.DeleteFunc(splitArguments(found[2]), handleName.MatchString), ", ")
		}
		st.text = handleSpelling().ReplaceAllStringFunc(st.text, func(text string) string {
			switch text[0] {
			case '%':
				return ""
			case 't', 'T':
				return "integer "
			}
			return text
		})
	}
	return s.Text() != before
}

func (s *Source) uses(module pattern.Lazy) bool {
	return slices.ContainsFunc(s.statements, func(st statement) bool { return module.MatchString(st.text) })
}

// omitsError reports whether a call leaves out ierror, as mpi_f08 allows. A file
// that uses mpi must give it, but one that uses only other modules may have mpi_f08 from them.
func (s *Source) omitsError(arguments, parameters int) bool {
	return arguments == parameters-1 && (s.uses(useF08) || !s.uses(useMPI))
}

var useMPI = pattern.New(`(?i)^use\b[\s:]*mpi\b`)

const ignoredError = "wrun_ignored_error"

// declareIgnoredError gives the units that hold these calls a variable to pass as ierror.
func (s *Source) declareIgnoredError(calls []int) {
	e := s.edit()
	for _, u := range s.units() {
		if slices.ContainsFunc(u.own, func(i int) bool { return slices.Contains(calls, i) }) {
			e.declare(u, "integer :: "+ignoredError)
		}
	}
	e.apply()
}
