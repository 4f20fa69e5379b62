package fortran

import (
	"errors"
	"slices"

	"wrun/internal/pattern"
)

var substringOfSection = pattern.New(`\w\s*\([^()]*:[^()]*\)\s*\([^()]*:[^()]*\)`)

// refuseKnownFaults refuses what LFortran compiles wrongly in a statement, and wrun cannot respell.
func (p *program) refuseKnownFaults(statement []scoped) error {
	for _, n := range statement {
		switch {
		case n.is("ArraySection") && element(p.exprType(n.node)).is("String") && hasGaps(n.node):
			return errors.New("LFortran ignores the gaps in a section of an array of strings: use a loop")
		case n.is("ArraySection", "ArrayItem") && p.isComponentOfArray(n.node) && rank(p.resolve(n.at(0)).at(typeAt)) > 0:
			return errors.New("LFortran takes only the first element when a component of an array has subscripts: use a loop")
		case n.is("StringFormat") && p.definitionOf(p.resolve(whole(n.at(1).at(-1)))).at(-2).number() > 0:
			return errors.New("LFortran cannot write an extended type: write its components")
		case n.is("StructInstanceMember") && p.isComponentOfArray(n.node) && element(p.exprType(n.node)).is("String"):
			return errors.New("LFortran cannot take a string from each element of an array: use a loop")
		case n.is("SubroutineCall") && p.losesResult(n.node):
			return errors.New("LFortran would lose what is stored through a vector subscript or a component of an array: pass a copy, or loop over the elements")
		}
	}
	return nil
}

// losesResult reports whether a call may change an argument that LFortran passes wrongly or as a copy.
func (p *program) losesResult(call *node) bool {
	const dummiesAt = 4
	procedure := p.resolve(call)
	if siteName().MatchString(call.at(1).kind) {
		return false
	}
	for k, argument := range call.firstOf(listKind).items {
		value := argument.at(0)
		for value.is("ArrayPhysicalCast") {
			value = value.at(0)
		}
		intent := p.resolve(procedure.at(dummiesAt).at(k)).at(intentAt)
		if intent.is("Out", "InOut", "Unspecified") && p.isComponentOfArray(value) || intent.is("Out", "InOut") && p.hasVectorSubscript(value) {
			return true
		}
	}
	return false
}

func (p *program) isComponentOfArray(value *node) bool {
	value = whole(value)
	return value.is("StructInstanceMember") && (rank(p.exprType(value.at(0))) > 0 || p.isComponentOfArray(value.at(0)))
}

func (p *program) hasVectorSubscript(value *node) bool {
	return value.is("ArraySection", "ArrayItem") && rank(p.exprType(value)) > 0 &&
		slices.ContainsFunc(value.at(1).items, func(subscript *node) bool { return rank(p.exprType(subscript.at(1))) > 0 })
}
