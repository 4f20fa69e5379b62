package fortran

import (
	"fmt"

	"wrun/internal/pattern"
	"wrun/toolchain/internal/llvmir"
)

const statementStart = `(?i)^(?:\d+\s+)?(?:\w+\s*:\s*)?`

var (
	// No declaration looks like these, so the first of them ends a scope's declarations.
	surelyExecutable = pattern.New(statementStart +
		`(?:\w+(?:\s*%\s*\w+)*\s*=|(?:if|else\s*if|read|write|select\s*case|allocate)\s*\(|(?:call|print|read|do)\b)`)
	// This may also define a statement function, if it looks like the next.
	elementAssignment = pattern.New(statementStart + `\w+\s*[(%][^=]*=`)
	statementFunction = pattern.New(statementStart + `\w+\s*\(\s*(?:[a-z]\w*[\s,]*)*\)\s*=`)
	noAssignment      = pattern.New(`(?i)::|^(?:parameter|implicit|character|integer|real|complex|logical|type|class|procedure|bind|data|equivalence|namelist|common|dimension|doubleprecision|\d+\s+format)\b`)
	scopeBoundary     = pattern.New(`(?i)^(?:\d+\s+)?(?:end|contains|(?:\w+\s*:\s*)?block|end\s*(?:subroutine|function|program|procedure)\b.*)$`)
	// Only assignments may stand in these.
	maskedStart = pattern.New(statementStart + `(?:where|forall)\s*(\(.*\))$`)
	maskedEnd   = pattern.New(`(?i)^(?:\d+\s+)?end\s*(?:where|forall)\b`)
)

// MarkLines puts a call of llvmir.LineMarker before each statement that may load or store, with the index of its
// place. LFortran's own line tables are unusable, and the calls are taken out of the IR again.
func (s *Source) MarkLines() {
	var marked []statement
	executing, masked := false, 0
	for _, st := range s.statements {
		mark := false
		switch found := maskedStart().FindStringSubmatch(st.text); {
		case scopeBoundary().MatchString(st.text):
			executing = false
		case maskedEnd().MatchString(st.text):
			masked--
		case found != nil && isOneGroup(found[1]):
			mark, executing, masked = masked == 0, true, masked+1
		case masked > 0:
		case surelyExecutable().MatchString(st.text):
			mark, executing = true, true
		default:
			mark = elementAssignment().MatchString(st.text) && !noAssignment().MatchString(st.text) && (executing || !statementFunction().MatchString(st.text))
			executing = executing || mark
		}
		if mark {
			marked = append(marked, statement{fmt.Sprintf("call %s(%d)", llvmir.LineMarker, len(s.places)), st.place})
			s.places = append(s.places, st.place)
		}
		marked = append(marked, st)
	}
	s.statements = marked
}

// isOneGroup reports whether the bracket that opens a text is the one that closes it.
func isOneGroup(text string) bool {
	depth := 0
	for i, c := range text {
		switch c {
		case '(':
			depth++
		case ')':
			if depth--; depth == 0 {
				return i == len(text)-1
			}
		}
	}
	return false
}
