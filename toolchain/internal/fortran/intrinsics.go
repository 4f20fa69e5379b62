package fortran

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"wrun/internal/pattern"
)

var (
	reshapeToSection = pattern.New(`(?i)^((?:\d+\s+)?(?:if\s*\(.*\)\s*)?)(\w[\w%]*\s*\([^=]*:[^=]*\))\s*=\s*(reshape\s*\(.*\))$`)
	// Character constants are matched so that they can be passed over.
	intrinsicCall = pattern.New(`(?i)'[^']*'|"[^"]*"|\b(dot_product|modulo|len|reshape|transfer|cshift|eoshift|` +
		`maxloc|minloc|findloc|matmul|transpose|pack|unpack)\s*\(`)
)

// An intrinsicMender respells the intrinsics that LFortran gets wrong, one statement at a time.
type intrinsicMender struct {
	*program
	unit     *unit
	nodes    []scoped // since the last line marker
	problems []error
}

func (s *Source) mendIntrinsics(p *program) error {
	m := intrinsicMender{program: p}
	for _, m.unit = range s.units() {
		m.nodes = nil
		for _, i := range m.unit.own {
			st := &s.statements[i]
			if found := lineMarkerCall().FindStringSubmatch(st.text); found != nil {
				m.nodes = p.marked[found[1]]
			}
			// LFortran assigns a reshape as if the target had no gaps.
			st.text = reshapeToSection().ReplaceAllString(st.text, "$1$2 = merge($3, $2, .true.)")
			m.mendCalls(st)
		}
	}
	return errors.Join(m.problems...)
}

func (m *intrinsicMender) mendCalls(st *statement) {
	for _, at := range slices.Backward(intrinsicCall().FindAllStringSubmatchIndex(st.text, -1)) {
		if at[2] < 0 {
			continue
		}
		name := strings.ToLower(st.text[at[2]:at[3]])
		arguments, length := splitList(st.text[at[1]:])
		calls := m.callsOf(name)
		if len(calls) == 0 || len(arguments) == 0 || at[1]+length == len(st.text) {
			continue
		}
		mended, problem := m.mend(name, arguments, calls)
		if problem != "" {
			m.problems = append(m.problems, st.errorf("LFortran computes %s wrongly %s: use a loop", name, problem))
		} else if mended != "" {
			st.text = st.text[:at[0]] + mended + st.text[at[1]+length+1:]
		}
	}
}

// callsOf returns the statement's calls of an intrinsic that LFortran leaves until the program runs.
func (m *intrinsicMender) callsOf(name string) []*node {
	var calls []*node
	for _, n := range m.nodes {
		called := map[string]string{"ArrayReshape": "reshape", "StringLen": "len", "BitCast": "transfer"}[n.kind]
		if n.is("IntrinsicArrayFunction", "IntrinsicElementalFunction") {
			called = n.at(0).kind
		}
		if strings.EqualFold(called, strings.ReplaceAll(name, "_", "")) && n.at(-1).isEmpty() {
			calls = append(calls, n.node)
		}
	}
	return calls
}

// argumentOf returns an argument that may be given by position or by keyword.
func argumentOf(arguments []string, position int, name string) string {
	for i, argument := range arguments {
		if found := keyword().FindStringSubmatch(argument); found != nil && strings.EqualFold(found[1], name) {
			return strings.TrimSpace(found[2])
		} else if found == nil && i == position {
			return argument
		}
	}
	return ""
}

// mend returns a call's new text if it needs one, or else what is wrong with it.
func (m *intrinsicMender) mend(name string, arguments []string, calls []*node) (text, problem string) {
	some := func(test func(call *node) bool) bool { return slices.ContainsFunc(calls, test) }
	hasRank := func(position, least int) bool {
		return some(func(call *node) bool { return rank(m.exprType(call.at(1).at(position))) >= least })
	}
	switch name {
	case "len":
		if strings.Contains(arguments[0], ":") && len(arguments) == 1 {
			return "max(len(" + arguments[0] + "), 0)", ""
		}
		return "", ""
	case "modulo":
		if some(func(call *node) bool { return spellNumber(element(m.exprType(call))) == "integer(8)" }) {
			return fmt.Sprintf("mod(mod(%s, %s) + (%[2]s), %[2]s)", argumentOf(arguments, 0, "a"), argumentOf(arguments, 1, "p")), ""
		}
		return "", ""
	case "reshape":
		if len(arguments) > 2 {
			return "", "with a pad or an order"
		}
		return "", ""
	case "transfer":
		if len(arguments) == 2 && some(func(call *node) bool {
			return m.exprType(call.at(0)).is("Integer", "Real", "Complex") && rank(m.exprType(call)) > 0
		}) {
			return "", "from a number to an array with no size given"
		}
		return "", ""
	}
	m.startAtOne(arguments, strings.HasSuffix(name, "loc"))
	switch dim := argumentOf(arguments, 2, "dim"); {
	case name == "dot_product" && !some(func(call *node) bool { return m.exprType(call).is("Complex", "Logical") }):
		return fmt.Sprintf("sum((%s)*(%s))", argumentOf(arguments, 0, "vector_a"), argumentOf(arguments, 1, "vector_b")), ""
	case name == "eoshift" && hasRank(0, 2):
		return "", "for more than one dimension"
	case name == "cshift" && (hasRank(1, 1) || hasRank(0, 3) || hasRank(0, 2) && !slices.Contains([]string{"", "1", "2"}, dim)):
		return "", "but for one or two dimensions, one shift and a literal dim"
	case name == "cshift" && dim == "2":
		return fmt.Sprintf("transpose(cshift(transpose(%s), %s))", argumentOf(arguments, 0, "array"), argumentOf(arguments, 1, "shift")), ""
	}
	return name + "(" + strings.Join(arguments, ", ") + ")", ""
}

// startAtOne makes sections of whole arrays, since LFortran's intrinsics take every lower bound for one.
// Those that find a place crash on some sections, and are given expressions.
func (m *intrinsicMender) startAtOne(arguments []string, findsPlace bool) {
	for i, argument := range arguments {
		if found := keyword().FindStringSubmatch(argument); found != nil {
			argument = strings.TrimSpace(found[2])
		}
		array := m.designated(m.unit, argument)
		switch t := m.exprType(array); {
		case !m.mayStartElsewhere(array) || element(t).is("String"):
		case findsPlace && element(t).is("Integer", "Real"):
			arguments[i] += "*1"
		default:
			arguments[i] += eachDimension(rank(t), ":")
		}
	}
}
