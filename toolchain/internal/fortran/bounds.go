package fortran

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"wrun/internal/pattern"
	"wrun/toolchain/internal/llvmir"
)

var (
	dimensionAttribute = pattern.New(`(?i)\bdimension\s*\(`)
	allocateStatement  = pattern.New(`(?i)^allocate\s*\((.*)\)$`)
	sourceSpecifier    = pattern.New(`(?i)^(?:source|mold)\s*=(.*)$`)
)

// boundsIn returns the list in the brackets after a name.
func boundsIn(text string) []string {
	before, inside, _ := strings.Cut(text, "(")
	if strings.ContainsAny(before, "*=") {
		return nil
	}
	return splitArguments(inside)
}

// mendDummyArrays mends two kinds of dummy array. An assumed-shape one would keep the lower bounds
// of the actual argument, so each bound is assigned to a variable that the IR looks for.
// An assumed-size one would have extents of one, so it is given an explicit shape if they matter.
func (s *Source) mendDummyArrays(p *program) {
	e := s.edit()
	for _, u := range s.units() {
		in, declarations := p.scopeOf(u), s.declarations(u)
		if !in.owner.at(2).at(3).is("Implementation") {
			continue
		}
		for _, i := range u.own {
			d := declarations[i]
			for k, entity := range d.entities {
				name := entityName(entity)
				variable := in.symbols[name]
				if variable == nil || !variable.at(typeAt).is("Array") {
					continue
				}
				bounds := boundsIn(entity)
				if at := dimensionAttribute().FindStringIndex(d.head); at != nil && bounds == nil {
					bounds = boundsIn(d.head[at[0]:])
				}
				e.assignLowerBounds(u, name, bounds)
				if last := len(bounds) - 1; last > 0 && strings.HasSuffix(bounds[last], "*") && p.measured[variable] && !element(variable.at(typeAt)).is("String") {
					bounds[last] = strings.TrimSuffix(bounds[last], "*") + "wrun_one"
					d.entities[k] = name + "(" + strings.Join(bounds, ", ") + ")"
					e.use(u, "wrun_io")
					e.instead[i] = []string{d.String()}
				}
			}
		}
	}
	e.apply()
}

func (e *editor) assignLowerBounds(u *unit, name string, bounds []string) {
	for d, bound := range bounds {
		lower, isAssumed := strings.CutSuffix(bound, ":")
		if !isAssumed {
			return
		}
		if lower == "" {
			lower = "1"
		}
		holder, start := fmt.Sprintf("%s%d_%s", llvmir.LowerBound, d, name), e.executionStart(u)
		e.declare(u, "integer :: "+holder)
		e.before[start] = append(e.before[start], holder+" = "+lower)
	}
}

// mayStartElsewhere reports whether a value is a whole array whose lower bounds need not be one.
func (p *program) mayStartElsewhere(value *node) bool {
	return value.is("Var", "StructInstanceMember") && rank(p.resolve(value).at(typeAt)) > 0 &&
		slices.ContainsFunc(dimensions(p.exprType(value)), func(dimension *node) bool {
			lower, _ := p.constant(dimension.at(0))
			return lower != 1
		})
}

// keepAssignedBounds allocates the target of a = b with the bounds of b. LFortran would start them at one.
func (q *sequencer) keepAssignedBounds(left, right string, target, value *node) {
	for value.is("ArrayPhysicalCast") {
		value = value.at(0)
	}
	t := q.exprType(target)
	if !target.is("Var", "StructInstanceMember") || !t.is("Allocatable") || q.spellType(q.resolve(target)) == "" {
		return
	}
	if q.mayStartElsewhere(value) {
		q.become(assignAllocatable(left, right, rank(t))...)
	} else if model := q.operandOfRank(value, rank(t)); model != "" && rank(t) > 1 {
		q.become(append(freeIfShapesDiffer(left, model, rank(t)), left+" = "+right)...)
	}
}

// operandOfRank names a whole array that gives an arithmetic expression its shape.
func (p *program) operandOfRank(value *node, wanted int) string {
	if value.is("Var") && rank(p.exprType(value)) == wanted {
		return value.at(1).kind
	}
	if !value.is("Cast", "ArrayPhysicalCast") && !strings.HasSuffix(value.kind, "BinOp") && !strings.HasSuffix(value.kind, "UnaryMinus") {
		return ""
	}
	return cmp.Or(p.operandOfRank(value.at(0), wanted), p.operandOfRank(value.at(2), wanted))
}

// freeIfShapesDiffer makes way for an assignment. LFortran would compare only the sizes.
func freeIfShapesDiffer(left, right string, rank int) []string {
	var differs []string
	for d := range rank {
		differs = append(differs, fmt.Sprintf("size(%s, %d) /= size(%s, %[2]d)", left, d+1, right))
	}
	return []string{"if (allocated(" + left + ")) then", "if (" + strings.Join(differs, " .or. ") + ") deallocate(" + left + ")", "end if"}
}

// assignAllocatable gives an allocatable another array's shape and bounds, unless it has that shape, and then its values.
func assignAllocatable(left, right string, rank int) []string {
	return append(freeIfShapesDiffer(left, right, rank), "if (.not. allocated("+left+")) allocate("+left+boundsOf(right, rank)+")", left+" = "+right)
}

// keepSourceBounds does the same for allocate(a, source=b).
func (q *sequencer) keepSourceBounds(text string) {
	found := allocateStatement().FindStringSubmatch(text)
	if found == nil {
		return
	}
	arguments, source := splitArguments(found[1]), q.claim("Allocate").at(-1)
	at := slices.IndexFunc(arguments, sourceSpecifier().MatchString)
	if at < 0 {
		return
	}
	name := strings.TrimSpace(sourceSpecifier().FindStringSubmatch(arguments[at])[1])
	if source.isEmpty() {
		source = q.designated(q.unit, name)
	}
	if !q.mayStartElsewhere(source) {
		return
	}
	for k, object := range arguments {
		if !keyword().MatchString(object) && !strings.HasSuffix(object, ")") {
			arguments[k] += boundsOf(name, rank(q.exprType(source)))
		}
	}
	q.become("allocate(" + strings.Join(arguments, ", ") + ")")
}

// designated returns a reference to the variable or component that a text ends with, as a unit sees it.
func (p *program) designated(u *unit, text string) *node {
	parts := splitAt(strings.ToLower(text), '%')
	if len(parts) == 0 || !plainName().MatchString(parts[len(parts)-1]) {
		return &node{}
	}
	in := p.scopeOf(u)
	for in.parent != nil && in.symbols[entityName(parts[0])] == nil {
		in = in.parent
	}
	reference := &node{"Var", []*node{in.owner.at(0).at(0), {kind: entityName(parts[0])}}}
	for _, part := range parts[1:] {
		definition := p.definitionOf(p.resolve(reference))
		reference = &node{"Var", []*node{definition.at(0).at(0), {kind: entityName(part)}}}
	}
	return reference
}
