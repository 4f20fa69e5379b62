package fortran

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"wrun/internal/pattern"
	"wrun/toolchain/internal/llvmir"
)

// A sequencer makes statements evaluate things when the standard says. LFortran works out
// a loop's limits anew at each pass, and assigns to an array while it still reads it.
type sequencer struct {
	*editor
	*program
	unit    *unit
	pending []scoped // the nodes since the last line marker that no statement has claimed
	depth   int      // of where blocks
	lines   []string // what the statement in hand becomes, if it changes
	copy    string   // of the current forall's target
}

var (
	lineMarkerCall = pattern.New(`^call ` + llvmir.LineMarker + `\((\d+)\)$`)
	countedLoop    = pattern.New(`(?i)^((?:\w+\s*:\s*)?do\b\s*,?\s*\w+\s*=)(.*)$`)
	whileLoop      = pattern.New(`(?i)^((?:\w+\s*:\s*)?do)\b\s*,?\s*while\s*(\(.*\))$`)
	whereEnd       = pattern.New(`(?i)^end\s*where\b`)
	bracketedName  = pattern.New(`^\(\s*(\w+)\s*\)$`)
)

func (s *Source) keepOrder(p *program) error {
	q := sequencer{editor: s.edit(), program: p}
	var problems []error
	for _, q.unit = range s.units() {
		for _, i := range q.unit.own {
			q.lines = nil
			prelude, err := q.hoistReshapes(i)
			prelude = append(prelude, q.hoistFunctions(i)...)
			if err = errors.Join(err, q.statement(i)); q.lines == nil && prelude != nil {
				q.become(s.statements[i].action())
			}
			if q.lines != nil {
				q.expand(i, append(prelude, q.lines...)...)
			}
			if err != nil {
				problems = append(problems, s.statements[i].errorf("%v", err))
			}
		}
	}
	q.apply()
	return errors.Join(problems...)
}

func (q *sequencer) become(lines ...string) { q.lines = lines }

// claim returns the next node of a kind, which belongs to the statement in hand.
func (q *sequencer) claim(kind string) scoped {
	i := slices.IndexFunc(q.pending, func(n scoped) bool { return n.is(kind) })
	if i < 0 {
		return scoped{node: &node{}}
	}
	claimed := q.pending[i]
	q.pending = q.pending[i+1:]
	return claimed
}

func (q *sequencer) statement(i int) error {
	text := q.statements[i].action()
	if found := lineMarkerCall().FindStringSubmatch(text); found != nil {
		q.pending = q.marked[found[1]]
		return q.refuseKnownFaults(q.pending)
	}
	if substringOfSection.MatchString(literal().ReplaceAllString(text, "")) {
		return errors.New("LFortran ignores the substring of a section: use a loop")
	}
	if found := countedLoop().FindStringSubmatch(text); found != nil {
		q.fixLimits(i, found[1], splitArguments(found[2]))
		return nil
	}
	if found := selectStart().FindStringSubmatch(text); found != nil {
		q.fixSelector(i, found[1], found[2])
		return nil
	}
	if found := whileLoop().FindStringSubmatch(text); found != nil {
		q.testInsideLoop(i, found[1], found[2])
		return nil
	}
	mask := ""
	if opening := whereStart().FindString(text); opening != "" && !isAssignment(text) {
		_, length := splitList(text[len(opening):])
		end := min(len(opening)+length+1, len(text))
		if mask, text = text[:end], strings.TrimSpace(text[end:]); text == "" {
			q.depth++
		}
	} else if whereEnd().MatchString(text) {
		q.depth--
	}
	if isAssignment(text) {
		return q.assignment(i, mask, text)
	}
	q.copyBracketedArguments(i, text)
	q.keepSourceBounds(text)
	return nil
}

func (q *sequencer) temporary(i int, typ, suffix string) string {
	name := "wrun_" + strconv.Itoa(i) + "_" + suffix
	q.declare(q.unit, typ+" :: "+name)
	name, _, _ = strings.Cut(name, "(")
	return name
}

func (q *sequencer) fixLimits(i int, opening string, limits []string) {
	head := q.claim("DoLoop").at(1)
	var lines []string
	for k := 1; k < len(limits) && !head.isEmpty(); k++ {
		if _, isConstant := q.constant(head.at(k + 1)); !isConstant {
			name := q.temporary(i, spellNumber(element(q.exprType(head.at(0)))), strconv.Itoa(k))
			lines, limits[k] = append(lines, name+" = "+limits[k]), name
		}
	}
	if lines != nil {
		q.become(append(lines, opening+strings.Join(limits, ", "))...)
	}
}

// copyBracketedArguments makes (n) a value. LFortran would let the subroutine change n.
func (q *sequencer) copyBracketedArguments(i int, text string) {
	call := callStatement().FindStringSubmatch(text)
	if call == nil {
		return
	}
	arguments, values := splitArguments(call[3]), q.claim("SubroutineCall").firstOf(listKind)
	var lines []string
	for k, argument := range arguments {
		if t := q.exprType(values.at(k).at(0)); bracketedName().MatchString(argument) && t.is("Integer", "Real", "Complex", "Logical") {
			arguments[k] = q.temporary(i, spellNumber(t), strconv.Itoa(k))
			lines = append(lines, arguments[k]+" = "+argument)
		}
	}
	if lines != nil {
		q.become(append(lines, call[1]+call[2]+"("+strings.Join(arguments, ", ")+")")...)
	}
}

func (q *sequencer) assignment(i int, mask, text string) error {
	left, right, isPlain := splitAssignment(text)
	if !isPlain {
		return nil
	}
	assignment := q.claim("Assignment")
	target, value := assignment.at(0), assignment.at(1)
	variable, t := q.resolve(whole(target)), q.exprType(target)
	spelled, dimensions := q.spellType(variable), rank(t)
	held := func() string { return q.temporary(i, spelled+", allocatable", "value"+eachDimension(dimensions, ":")) }
	if t.is("Allocatable") && q.hasVectorSubscript(value) && mask == "" && q.depth == 0 {
		if dimensions > 1 {
			return errors.New("LFortran cannot give an allocatable the shape of a vector subscript: assign to a section of it")
		}
		right = "[" + right + "]"
		q.become(left + " = " + right)
	}
	switch {
	case strings.HasSuffix(text, copyTarget):
		_, subscripts, _ := strings.Cut(left, "(")
		q.become(q.copy + "(" + subscripts + " = " + right)
	case strings.HasSuffix(text, copyBack):
		q.become(left+" = "+q.copy, "deallocate("+q.copy+")")
	case strings.HasSuffix(text, copyOut):
		q.copy = held()
		q.become("allocate("+q.copy+boundsOf(left, dimensions)+")", q.copy+" = "+left)
	case !assignment.at(2).isEmpty(): // the user's own kind of assignment
	case !q.overlaps(target, value):
		if mask == "" && q.depth == 0 {
			q.keepAssignedBounds(left, right, target, value)
		}
	case spelled == "":
		return fmt.Errorf("%s is on both sides, and its length is not constant: assign through another array", variable.at(1).kind)
	case q.depth > 0:
		return fmt.Errorf("LFortran would change %s while this where still reads it: assign from a copy", variable.at(1).kind)
	case mask != "":
		name := held()
		q.become(name+" = "+left, mask+" "+name+" = "+right, left+" = "+name, "deallocate("+name+")")
	case dimensions == 0 || value.is("ArrayBroadcast") || rank(q.exprType(value)) == 0:
		name := q.temporary(i, spelled, "value")
		q.become(name+" = "+right, left+" = "+name)
	default:
		name := held()
		lines := []string{name + " = " + right, left + " = " + name, "deallocate(" + name + ")"}
		if t.is("Allocatable") && target.is("Var", "StructInstanceMember") {
			lines = slices.Replace(lines, 1, 2, assignAllocatable(left, name, dimensions)...)
		} else if !q.hasVectorSubscript(target) {
			lines = slices.Insert(lines, 0, "allocate("+name+eachDimension(dimensions, "size("+left+", #)")+")")
		}
		q.become(lines...)
	}
	return nil
}

// overlaps reports whether assigning to a target piece by piece could change the value.
func (q *sequencer) overlaps(target, value *node) bool {
	t := q.exprType(target)
	if rank(t) == 0 {
		// A function builds its result in the target.
		call := value
		if value.is("OverloadedBinOp") {
			call = value.at(-1)
		}
		return element(t).is("StructType") && call.is("FunctionCall", "StructConstructor") && q.reads(call, target, false)
	}
	if q.hasVectorSubscript(target) && q.hasVectorSubscript(value) {
		return false // LFortran copies the value itself
	}
	// An intrinsic would do so too, without giving an allocatable target the right shape.
	return value.is("FunctionCall") && !q.isElemental(value) || value.is("IntrinsicArrayFunction") && t.is("Allocatable") || q.reads(value, target, true)
}

func (p *program) isElemental(call *node) bool {
	const elementalAt = 5
	return p.resolve(call).at(2).at(elementalAt).is(".true.")
}

// reads reports whether an expression uses the target's storage. While inStep, each element
// of the expression goes to the same element of the target, so that one may be read.
func (q *sequencer) reads(value, target *node, inStep bool) bool {
	switch {
	case value.is("ArraySize", "ArrayBound", "StringLen") || value.at(0).is("Shape") || value.is(typeKinds...):
		return false
	case value.is("Var", "StructInstanceMember", "ArraySection", "ArrayItem"):
		variable, written := q.resolve(whole(value)), q.resolve(whole(target))
		if variable == written && (!inStep || !staysInStep(value, target)) || variable != written && q.mayAlias(variable, written) {
			return true
		}
		if value.is("StructInstanceMember") {
			return rank(q.exprType(target)) == 0 && q.reads(value.at(0), target, false)
		}
		return q.reads(value.at(1), target, false)
	case value.is("FunctionCall"):
		inStep = inStep && q.isElemental(value)
	case value.is("IntrinsicArrayFunction", "ArrayConstructor", "ArrayReshape", "BitCast"):
		inStep = false
	}
	return slices.ContainsFunc(value.items, func(item *node) bool { return q.reads(item, target, inStep) })
}

// staysInStep reports whether two designators of one array name the same elements in the same order, or none in common.
func staysInStep(a, b *node) bool {
	if a.is("ArrayItem") && !a.firstOf("Array").isEmpty() || !a.is("ArraySection") || !b.is("ArraySection") {
		return a.equals(b) || !a.is("ArraySection", "ArrayItem") && !b.is("ArraySection", "ArrayItem")
	}
	return slices.EqualFunc(a.at(1).items, b.at(1).items, func(x, y *node) bool {
		return x.equals(y) || x.at(2).isEmpty() && y.at(2).isEmpty() && !x.contains("Array") && !y.contains("Array")
	})
}

// mayAlias reports whether two different variables could share elements.
func (q *sequencer) mayAlias(a, b *node) bool {
	ta, tb := a.at(typeAt), b.at(typeAt)
	if rank(ta) == 0 || rank(tb) == 0 || element(ta).kind != element(tb).kind {
		return false
	}
	isEquivalenced := func(variable *node) bool {
		h := q.shared[q.unit.path()]
		return h != nil && slices.ContainsFunc(slices.Concat(h.sets...), func(m equivalent) bool { return m.name == variable.at(1).kind })
	}
	return ta.is("Pointer") || tb.is("Pointer") || isEquivalenced(a) && isEquivalenced(b)
}
