package fortran

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"wrun/internal/pattern"
)

var reshapeCall = pattern.New(`(?i)\breshape\s*\(`)

// hoistReshapes returns assignments that work out a statement's reshapes beforehand, if their
// shapes are not constant. Inside an expression, LFortran gives such a result no size.
func (q *sequencer) hoistReshapes(i int) (prelude []string, err error) {
	text := q.statements[i].action()
	starts := reshapeCall().FindAllStringIndex(text, -1)
	var calls []*node
	for _, n := range q.pending {
		if n.is("Assignment") && n.at(1).is("ArrayReshape") && !n.at(0).is("ArraySection") && len(starts) == 1 {
			return nil, nil
		} else if n.is("ArrayReshape") && !slices.ContainsFunc(calls, n.equals) {
			calls = append(calls, n.node)
		}
	}
	for k, call := range slices.Backward(calls) {
		t := q.exprType(call)
		if _, isFixed := q.fixedShape(t); isFixed || !reshapeCall.MatchString(q.statements[i].text) {
			continue
		}
		if len(calls) != len(starts) || q.depth > 0 || element(t).is("String", "StructType") {
			return nil, errors.New("LFortran cannot use a reshape of varying shape here: assign it to an array first")
		}
		_, length := splitList(text[starts[k][1]:])
		end := min(starts[k][1]+length+1, len(text))
		name := q.temporary(i, spellNumber(element(t))+", allocatable", fmt.Sprintf("shaped%d%s", k, eachDimension(rank(t), ":")))
		prelude = append(prelude, "if (allocated("+name+")) deallocate("+name+")", name+" = "+text[starts[k][0]:end])
		text = text[:starts[k][0]] + name + text[end:]
	}
	q.statements[i].setAction(text)
	return prelude, nil
}

// hoistFunctions does the same for the scalar functions in an array assignment, which LFortran would call for each element.
func (q *sequencer) hoistFunctions(i int) (prelude []string) {
	text := q.statements[i].action()
	at := slices.IndexFunc(q.pending, func(n scoped) bool { return n.is("Assignment") })
	if at < 0 || q.depth > 0 || !isAssignment(text) || rank(q.exprType(q.pending[at].at(0))) == 0 || strings.Contains(text, "!") {
		return nil
	}
	types := map[string]string{} // empty for a function that must stay
	q.findScalarCalls(q.pending[at].at(1), false, types)
	for _, function := range slices.Sorted(maps.Keys(types)) {
		calls := regexp.MustCompile(`(?i)(?:^|[^\w%])(` + regexp.QuoteMeta(function) + `\s*\()`)
		for _, start := range slices.Backward(calls.FindAllStringSubmatchIndex(text, -1)) {
			if _, length := splitList(text[start[3]:]); types[function] != "" {
				name, end := q.temporary(i, types[function], fmt.Sprintf("call%d", len(prelude))), min(start[3]+length+1, len(text))
				prelude, text = append(prelude, name+" = "+text[start[2]:end]), text[:start[2]]+name+text[end:]
			}
		}
	}
	q.statements[i].setAction(text)
	return prelude
}

func (p *program) findScalarCalls(value *node, inLoop bool, types map[string]string) {
	if value.is("FunctionCall") {
		name, t := value.at(1).kind, p.exprType(value)
		if typ, seen := types[name]; inLoop || seen && typ == "" || !t.is("Integer", "Real", "Complex", "Logical") {
			types[name] = ""
		} else {
			types[name] = spellNumber(t)
		}
	}
	for _, item := range value.items {
		p.findScalarCalls(item, inLoop || value.is("ImpliedDoLoop"), types)
	}
}

// testInsideLoop moves a condition that calls a function into its loop. LFortran
// would lose what the last call did to the variables of the function's host.
func (q *sequencer) testInsideLoop(i int, opening, condition string) {
	if test := q.claim("WhileLoop").at(1); test.is("FunctionCall") || test.contains("FunctionCall") {
		name := q.temporary(i, "logical", "goes_on")
		q.become(opening, name+" = "+condition, "if (.not. "+name+") exit")
	}
}
