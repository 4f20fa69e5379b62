package fortran

import (
	"strings"

	"wrun/internal/pattern"
)

var (
	selectStart = pattern.New(`(?i)^((?:\w+\s*:\s*)?select\s*case\s*)\((.*)\)$`)
	otherSelect = pattern.New(`(?i)^(?:\w+\s*:\s*)?select\s*(type|rank)\s*\(`)
	caseLine    = pattern.New(`(?i)^case\s*(?:\((.*)\)|default)[\s\w]*$`)
	selectEnd   = pattern.New(`(?i)^end\s*select\b`)
)

// fixSelector works out a selector once, if it calls a function. LFortran would do so for each case.
func (q *sequencer) fixSelector(i int, opening, selector string) {
	value := q.claim("Select").at(1)
	if !value.is("FunctionCall") && !value.contains("FunctionCall") {
		return
	}
	typ := "character(:), allocatable"
	if t := element(q.exprType(value)); !t.is("String") {
		typ = spellNumber(t)
	}
	name := q.temporary(i, typ, "selector")
	q.become(name+" = "+selector, opening+"("+name+")")
}

// flattenSelects makes an if construct of each select case that stands inside two others, where LFortran gives up.
func (s *Source) flattenSelects() {
	type construct struct {
		selector      string // empty if it stays
		tests         []string
		defaultCaseAt int
	}
	e := s.edit()
	var open []*construct
	for i, st := range s.statements {
		text := st.action()
		if found := selectStart().FindStringSubmatch(text); found != nil || otherSelect.MatchString(text) {
			if open = append(open, &construct{tests: []string{".false."}}); found != nil && len(open) > 2 {
				open[len(open)-1].selector = "(" + found[2] + ")"
				e.expand(i, "if (.false.) then")
			}
			continue
		}
		if len(open) == 0 {
			continue
		}
		c, ends := open[len(open)-1], selectEnd.MatchString(text)
		if ends {
			open = open[:len(open)-1]
		}
		switch found := caseLine().FindStringSubmatch(text); {
		case c.selector == "":
		case ends:
			if e.expand(i, "end if"); c.defaultCaseAt > 0 {
				e.expand(c.defaultCaseAt, "else if (.not. ("+strings.Join(c.tests, " .or. ")+")) then")
			}
		case found != nil && found[1] == "":
			c.defaultCaseAt = i
		case found != nil:
			c.tests = append(c.tests, caseTest(c.selector, found[1]))
			e.expand(i, "else if ("+c.tests[len(c.tests)-1]+") then")
		}
	}
	e.apply()
}

func caseTest(selector, values string) string {
	var tests []string
	for _, value := range splitArguments(values) {
		switch ends := splitAt(value, ':'); {
		case strings.HasPrefix(value, "."):
			tests = append(tests, "("+selector+" .eqv. "+value+")")
		case len(ends) < 2:
			tests = append(tests, selector+" == "+value)
		case ends[0] == "":
			tests = append(tests, selector+" <= "+ends[1])
		case ends[1] == "":
			tests = append(tests, selector+" >= "+ends[0])
		default:
			tests = append(tests, selector+" >= "+ends[0]+" .and. "+selector+" <= "+ends[1])
		}
	}
	return strings.Join(tests, " .or. ")
}
