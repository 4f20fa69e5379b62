package fortran

import (
	"slices"
	"strings"

	"wrun/internal/pattern"
)

var (
	declaration    = pattern.New(`(?i)^(integer|real|double\s*(precision|complex)|complex|logical|character|dimension|parameter|external)\b|^(type|class)\s*\(`)
	commonBlock    = pattern.New(`(?i)^common\b[^=]*$`)
	interfaceStart = pattern.New(`(?i)^interface$`)
	interfaceEnd   = pattern.New(`(?i)^end\s*interface$`)
)

// declareTypesFirst moves common statements and interface blocks below the
// declarations that follow them. LFortran refuses a type for a name that is already
// in common, and forgets a procedure's dummies once it has read an interface.
func (s *Source) declareTypesFirst() {
	var ordered, deferred []statement
	depth := 0
	for _, st := range s.statements {
		switch {
		case interfaceStart().MatchString(st.text):
			depth++
			deferred = append(deferred, st)
		case depth > 0 && interfaceEnd().MatchString(st.text):
			depth--
			deferred = append(deferred, st)
		case depth > 0, commonBlock().MatchString(st.text):
			deferred = append(deferred, st)
		case declaration().MatchString(st.text):
			ordered = append(ordered, st)
		default:
			ordered, deferred = append(append(ordered, deferred...), st), nil
		}
	}
	s.statements = append(ordered, deferred...)
}

var unitHeader = pattern.New(`(?i)^(program|(sub)?module|block\s*data)\b|^([\w(),=*\s]*[\s)])?(subroutine|function)\s+\w`)

var unitEnd = pattern.New(`(?i)^(\d+\s+)?end\s*((subroutine|function)\b.*)?$`)

// useModuleForHeader replaces the text of mpif.h with "use mpi". The header's
// interface block would make LFortran forget the unit's implicit statements.
func (s *Source) useModuleForHeader() {
	var kept []statement
	for _, st := range s.statements {
		if st.place.File != s.options.Header {
			kept = append(kept, st)
			continue
		}
		switch unit := openUnit(kept); {
		case unit < 0 || strings.EqualFold(kept[unit].text, "module mpi"):
			return
		case unit == len(kept)-1 || kept[unit+1].text != "use mpi":
			kept = slices.Insert(kept, unit+1, statement{"use mpi", kept[unit].place})
		}
	}
	s.statements = kept
}

// openUnit returns the index of the innermost header that has not been ended, or -1.
func openUnit(statements []statement) int {
	ended := 0
	for i, st := range slices.Backward(statements) {
		if unitEnd().MatchString(st.text) {
			ended++
		} else if unitHeader().MatchString(st.text) && !moduleProcedure().MatchString(st.text) {
			if ended--; ended < 0 {
				return i
			}
		}
	}
	return -1
}

var moduleProcedure = pattern.New(`(?i)^module\s+procedure\b`)
