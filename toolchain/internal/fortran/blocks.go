package fortran

import (
	"slices"
	"strconv"
	"strings"

	"wrun/internal/pattern"
)

var (
	labelled   = pattern.New(`^(\d+)\s+(.*)$`)
	logicalIf  = pattern.New(`(?i)^if\s*\(`)
	labelledDo = pattern.New(`(?i)^((?:\d+\s+)?(?:\w+\s*:\s*)?do)\s*(\d+)\s*,?\s*((?:[a-z]\w*\s*=.*,|while\b|concurrent\b).*)?$`)
	endDo      = pattern.New(`(?i)^end\s*do\b`)
	endIf      = pattern.New(`(?i)^end\s*(if|select)\b`)
	anyUnitEnd = pattern.New(`(?i)^(\d+\s+)?end\s*((subroutine|function|program|(sub)?module|procedure|block\s*data)\b[\w\s]*)?$`)
)

// splitLabel returns a statement's label, without leading zeros, and the rest.
func splitLabel(text string) (label, rest string) {
	if found := labelled().FindStringSubmatch(text); found != nil {
		return strings.TrimLeft(found[1], "0"), found[2]
	}
	return "", text
}

// splitCondition parts "if (condition)" from the statement that it guards.
func splitCondition(text string) (condition, rest string) {
	opening := logicalIf().FindString(text)
	if opening == "" {
		return "", text
	}
	_, length := splitList(text[len(opening):])
	end := min(len(opening)+length+1, len(text))
	return text[:end], strings.TrimSpace(text[end:])
}

// closeLoops gives each labelled do loop an end do, so that its last statement can become
// several. It also takes labels off end statements, where LFortran refuses them.
func (s *Source) closeLoops() {
	var out []statement
	var open []string
	for _, st := range s.statements {
		add := func(text string) { out = append(out, statement{text, st.place}) }
		label, rest := splitLabel(st.text)
		switch found := labelledDo().FindStringSubmatch(st.text); {
		case found != nil:
			open = append(open, strings.TrimLeft(found[2], "0"))
			add(found[1] + " " + found[3])
		case label != "" && (endDo().MatchString(rest) || anyUnitEnd().MatchString(rest)):
			add(label + " continue")
			add(rest)
			if len(open) > 0 && open[len(open)-1] == label {
				open = open[:len(open)-1]
			}
		case label != "" && endIf().MatchString(rest):
			add(rest)
			add(label + " continue")
		default:
			add(st.text)
		}
		for ; len(open) > 0 && open[len(open)-1] == label; open = open[:len(open)-1] {
			add("end do")
		}
	}
	s.statements = out
}

// owners returns for each statement the index of the header of the innermost
// program unit, procedure or interface body that holds it, or -1.
func owners(statements []statement) []int {
	owner, open := make([]int, len(statements)), []int{-1}
	interfaces := 0
	for i, st := range statements {
		ends := anyUnitEnd().MatchString(st.text)
		switch {
		case anyInterface().MatchString(st.text):
			interfaces++
		case anyInterfaceEnd().MatchString(st.text):
			interfaces--
		case moduleProcedure().MatchString(st.text) && interfaces > 0:
		case !ends && unitHeader().MatchString(st.text):
			open = append(open, i)
		}
		if owner[i] = open[len(open)-1]; ends && len(open) > 1 {
			open = open[:len(open)-1]
		}
	}
	return owner
}

var (
	anyInterface    = pattern.New(`(?i)^(abstract\s+)?interface(\s+\w+\s*(\(.*\))?)?$`)
	anyInterfaceEnd = pattern.New(`(?i)^end\s*interface\b`)
)

// nameMainProgram adds the optional program statement, without which LFortran
// accepts no interface block.
func (s *Source) nameMainProgram() {
	if i := slices.Index(owners(s.statements), -1); i >= 0 {
		s.statements = slices.Insert(s.statements, i, statement{"program unnamed_program", s.statements[i].place})
	}
}

var (
	namedExit    = pattern.New(`(?i)^exit\s+(\w+)$`)
	namedLoopEnd = pattern.New(`(?i)^end\s*do\s+(\w+)$`)
)

// jumpOutOfLoops makes a jump of each exit that names its loop. On leaving
// several loops at once, LFortran would correct the wrong loop's variable.
func (s *Source) jumpOutOfLoops() {
	const lastLabel = 99999
	e, taken, next := s.edit(), map[string]bool{}, lastLabel
	for _, st := range s.statements {
		label, _ := splitLabel(st.text)
		taken[label] = true
	}
	exits := map[string][]int{}
	for i, st := range s.statements {
		if found := namedExit().FindStringSubmatch(strings.ToLower(st.action())); found != nil {
			exits[found[1]] = append(exits[found[1]], i)
		} else if found := namedLoopEnd().FindStringSubmatch(strings.ToLower(st.text)); found != nil && exits[found[1]] != nil {
			for taken[strconv.Itoa(next)] {
				next--
			}
			label := strconv.Itoa(next)
			for _, exit := range exits[found[1]] {
				e.expand(exit, "go to "+label)
			}
			taken[label], exits[found[1]], e.after[i] = true, nil, []string{label + " continue"}
		} else if anyUnitEnd.MatchString(st.text) {
			clear(exits)
		}
	}
	e.apply()
}
