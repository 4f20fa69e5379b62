package fortran

import (
	"fmt"
	"regexp"
	"strings"

	"wrun/internal/pattern"
)

var wholeArrayAddress = pattern.New(`(?i)\b(c_loc|loc)\s*\(\s*((?:\w+(?:\([^()]*\))?\s*%\s*)*(\w+))\s*\)`)

// locateFirstElements makes c_loc(a) name a's first element. Of an allocatable,
// LFortran returns the address of the descriptor.
func (s *Source) locateFirstElements(ranks map[string]int) {
	for i := range s.statements {
		st := &s.statements[i]
		st.text = wholeArrayAddress().ReplaceAllStringFunc(st.text, func(call string) string {
			found := wholeArrayAddress().FindStringSubmatch(call)
			var subscripts []string
			for dimension := range ranks[strings.ToLower(found[3])] {
				subscripts = append(subscripts, fmt.Sprintf("lbound(%s, %d)", found[2], dimension+1))
			}
			if subscripts == nil {
				return call
			}
			return fmt.Sprintf("%s(%s(%s))", found[1], found[2], strings.Join(subscripts, ", "))
		})
	}
}

// separateDefinitions renames each external procedure that the file both defines
// and declares without an interface. LFortran would give the definition the
// declaration's empty list of arguments. The linker's name stays the same.
func (s *Source) separateDefinitions(p *program, symbols map[string]string) {
	for _, procedure := range p.procedures {
		name := procedure.at(1).kind
		if symbols[name] == "" || !p.isDeclaredExternal(procedure.node) || p.global(name).isEmpty() {
			continue
		}
		header := regexp.MustCompile(`(?i)^((?:[\w(),=*\s]*[\s)]|end)?(subroutine|function)\s+)` + regexp.QuoteMeta(name) + `\b(.*)$`)
		for i := range s.statements {
			st := &s.statements[i]
			found := header.FindStringSubmatch(st.text)
			if found == nil {
				continue
			}
			st.text = found[1] + name + "_defined" + found[3]
			if strings.EqualFold(found[2], "function") && found[3] != "" && !resultClause().MatchString(found[3]) {
				st.text += " result(" + name + ")"
			}
		}
		symbols[name+"_defined"] = symbols[name]
	}
}

var resultClause = pattern.New(`(?i)\)\s*result\s*\(`)

var (
	elementRefused = pattern.New("Type mismatch in subroutine call, expected `[^`]*\\]`, passed `[^`\\]]*`")
	arrayElement   = pattern.New(`^((?:\w+(?:\([^()]*\))?\s*%\s*)*\w+)\s*\(([^:]*)\)$`)
)

// PassElementsAsArrays mends the error by which LFortran refuses an array element
// for an explicit-shape dummy. It writes a(i,j) as a(i:i,j), which has the same
// address, in every call like the one refused. It reports whether the text changed.
func (s *Source) PassElementsAsArrays(diagnostics string) bool {
	found := diagnostic().FindStringSubmatch(advice().ReplaceAllString(diagnostics, ""))
	if found == nil || !elementRefused().MatchString(found[4]) || s.statementAt(found[1]) == nil {
		return false
	}
	text := s.statementAt(found[1]).text
	refused := callStatement().FindStringSubmatchIndex(text)
	column := (&node{kind: found[2]}).number()
	if refused == nil || refused[6] < 0 || column <= refused[6] || column > len(text) {
		return false
	}
	routine, position := text[refused[4]:refused[5]], len(splitArguments(text[refused[6]:column]))-1
	changed := false
	for i := range s.statements {
		call := callStatement().FindStringSubmatch(s.statements[i].text)
		if call == nil || !strings.EqualFold(call[2], routine) {
			continue
		}
		arguments := splitArguments(call[3])
		if position < 0 || position >= len(arguments) {
			continue
		}
		if item := arrayElement().FindStringSubmatch(arguments[position]); item != nil && item[2] != "" {
			subscripts := splitArguments(item[2])
			subscripts[0] += ":" + subscripts[0]
			arguments[position] = item[1] + "(" + strings.Join(subscripts, ", ") + ")"
			s.statements[i].text, changed = call[1]+call[2]+"("+strings.Join(arguments, ", ")+")", true
		}
	}
	return changed
}
