package fortran

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"wrun/internal/pattern"
)

var (
	loopHeader = pattern.New(`(?i)^((?:\w+\s*:\s*)?)(forall|do\s*,?\s*concurrent)\s*\(`)
	forallEnd  = pattern.New(`(?i)^end\s*forall\b`)
	whereStart = pattern.New(`(?i)^(?:\w+\s*:\s*)?where\s*\(`)
)

// These comments mark where a forall copies its target, assigns to the copy, and copies it back.
// The copy is declared once its type is known.
const copyOut, copyTarget, copyBack = " ! copy out", " ! copy target", " ! copy back"

// A loopNest is the header of a forall, with those of the ones around it.
type loopNest struct {
	indices, lines []string
	mask           string
}

// enter adds a header's loops, and its mask as a condition.
func (n loopNest) enter(controls []string) loopNest {
	n.indices, n.lines = slices.Clone(n.indices), slices.Clone(n.lines)
	at := len(n.lines)
	for _, control := range controls {
		if _, untyped, typed := strings.Cut(control, "::"); typed && !strings.Contains(control[:len(control)-len(untyped)], "=") {
			control = strings.TrimSpace(untyped)
		}
		if found := keyword().FindStringSubmatch(control); found != nil {
			// The first index varies fastest, as arrays are laid out.
			n.indices, n.lines = append(n.indices, found[1]), slices.Insert(n.lines, at, "do "+found[1]+" = "+strings.Join(splitAt(found[2], ':'), ", "))
		} else {
			n.lines, n.mask = append(n.lines, "if ("+control+") then"), n.mask+" "+control
		}
	}
	return n
}

func (n loopNest) around(body string) []string {
	lines := append(slices.Clone(n.lines), body)
	for _, line := range slices.Backward(n.lines) {
		lines = append(lines, "end "+line[:2])
	}
	return lines
}

func mentions(text, name string) bool {
	return regexp.MustCompile(`(?i)\b` + regexp.QuoteMeta(name) + `\b`).MatchString(text)
}

// lowerForall makes loops of each forall. LFortran takes only one index and one
// assignment, and does not evaluate all of the right side first.
func (s *Source) lowerForall() error {
	e := s.edit()
	var problems []error
	for _, u := range s.units() {
		nests, assigned := []loopNest{{}}, []string{}
		for _, i := range u.own {
			text, nest := s.statements[i].action(), nests[len(nests)-1]
			if forallEnd().MatchString(text) && len(nests) > 1 {
				nests = nests[:len(nests)-1]
				e.remove(i)
				continue
			}
			if len(nests) == 1 {
				assigned = nil
			}
			if found := loopHeader().FindStringSubmatch(text); found != nil && !isAssignment(text) {
				controls, length := splitList(text[len(found[0]):])
				if text = strings.TrimSpace(text[min(len(found[0])+length+1, len(text)):]); !strings.EqualFold(found[2], "forall") {
					e.unmaskConcurrent(i, found[0], controls, text)
					continue
				}
				if nest = nest.enter(controls); text == "" {
					nests = append(nests, nest)
					e.expand(i, "continue")
					continue
				}
			}
			if nest.lines != nil {
				problems = append(problems, e.lowerForallAssignment(u, i, nest, text, &assigned))
			}
		}
	}
	e.apply()
	return errors.Join(problems...)
}

// unmaskConcurrent moves the mask of a do concurrent, which LFortran ignores, into the loop.
func (e *editor) unmaskConcurrent(i int, opening string, controls []string, rest string) {
	if last := len(controls) - 1; last > 0 && !keyword().MatchString(controls[last]) {
		e.expand(i, opening+strings.Join(controls[:last], ", ")+") "+rest, "if (.not. ("+controls[last]+")) cycle")
	}
}

func (e *editor) lowerForallAssignment(u *unit, i int, nest loopNest, text string, assigned *[]string) error {
	target, value, isPlain := splitAssignment(text)
	if !isPlain {
		return e.statements[i].errorf("a forall can hold only assignments and other foralls: write do loops")
	}
	array, _, _ := strings.Cut(target, "(")
	name := strings.TrimSpace(array[strings.LastIndex(array, "%")+1:])
	if slices.ContainsFunc(*assigned, func(earlier string) bool { return mentions(nest.mask, earlier) }) {
		return e.statements[i].errorf("the mask of this forall depends on what it has assigned: keep the mask in a logical array")
	}
	*assigned = append(*assigned, name)
	lines := nest.around(text)
	if mentions(strings.ReplaceAll(value, target, "")+" "+target[len(array):]+" "+strings.Join(nest.lines, " "), name) {
		lines = slices.Concat([]string{array + " = " + array + copyOut}, nest.around(text+copyTarget), []string{array + " = " + array + copyBack})
	}
	// The indices belong to the forall, and variables of the same names keep their values.
	for _, index := range nest.indices {
		kept := "wrun_" + index + "_" + strconv.Itoa(i)
		e.declare(u, "integer(8) :: "+kept)
		lines = slices.Concat([]string{kept + " = " + index}, lines, []string{index + " = " + kept})
	}
	e.expand(i, lines...)
	return nil
}

// splitAssignment returns the two sides of an assignment.
func splitAssignment(text string) (target, value string, ok bool) {
	if !isAssignment(text) {
		return "", "", false
	}
	sides := splitAt(text, '=')
	value = text[strings.Index(text, sides[0])+len(sides[0]):]
	_, value, _ = strings.Cut(value, "=")
	return sides[0], strings.TrimSpace(value), !strings.HasPrefix(value, ">")
}
