package fortran

import (
	"fmt"
	"strconv"
	"strings"
)

// The parts of a Variable node.
const intentAt, initialAt, storageAt, typeAt, typeNameAt = 3, 4, 6, 7, 9

var typeKinds = []string{"Integer", "Real", "Complex", "Logical", "String", "StructType", "Array", "Pointer", "Allocatable"}

// resolve follows a reference through the modules that it is imported from, to a variable or a component.
func (p *program) resolve(reference *node) *node {
	if reference.is("StructInstanceMember") {
		reference = &node{items: reference.items[1:]}
	}
	symbol := p.symbol(reference)
	if symbol.is("ExternalSymbol") {
		return p.symbol(&node{items: symbol.items[2:]})
	}
	return symbol
}

// definitionOf returns a variable's derived type.
func (p *program) definitionOf(variable *node) *node {
	return p.resolve(&node{items: variable.items[min(typeNameAt-1, len(variable.items)):]})
}

// exprType returns the type of an expression.
func (p *program) exprType(value *node) *node {
	if value.is("Var") {
		return p.resolve(value).at(typeAt)
	}
	return value.firstOf(typeKinds...)
}

// whole strips the subscripts from a designator.
func whole(value *node) *node {
	for value.is("ArraySection", "ArrayItem", "ArrayPhysicalCast", "StringSection") {
		value = value.at(0)
	}
	return value
}

// constant returns the value of an integer expression, if LFortran has worked it out.
func (p *program) constant(value *node) (int, bool) {
	switch {
	case value.isEmpty():
		return 0, false
	case value.is("IntegerConstant"):
		return value.at(0).number(), true
	case value.is("Var") && p.resolve(value).at(storageAt).is("Parameter"):
		return p.constant(p.resolve(value).at(initialAt + 1))
	case value.at(-1).is("IntegerConstant"):
		return p.constant(value.at(-1))
	}
	return 0, false
}

// dimensions returns pairs of a lower bound and an extent.
func dimensions(t *node) []*node {
	for t.is("Pointer", "Allocatable") {
		t = t.at(0)
	}
	if !t.is("Array") {
		return nil
	}
	return t.at(1).items
}

type span struct{ lower, extent int }

// fixedShape returns a type's bounds, if they are all constant.
func (p *program) fixedShape(t *node) (shape []span, ok bool) {
	for _, dimension := range dimensions(t) {
		lower, hasLower := p.constant(dimension.at(0))
		extent, hasExtent := p.constant(dimension.at(1))
		if !hasLower || !hasExtent {
			return nil, false
		}
		shape = append(shape, span{lower, max(extent, 0)})
	}
	return shape, true
}

// spellType writes the type of a variable's elements, or nothing if its length is not constant.
func (p *program) spellType(variable *node) string {
	scalar := element(variable.at(typeAt))
	switch length, isFixed := p.constant(scalar.at(1)); {
	case scalar.is("StructType"):
		return "type(" + variable.at(typeNameAt).kind + ")"
	case !scalar.is("String"):
		return spellNumber(scalar)
	case isFixed:
		return "character(" + strconv.Itoa(length) + ")"
	}
	return ""
}

func spellNumber(t *node) string { return fmt.Sprintf("%s(%s)", strings.ToLower(t.kind), t.at(0).kind) }

// eachDimension writes a list in brackets, with # standing for the number of the dimension.
func eachDimension(rank int, text string) string {
	if rank == 0 {
		return ""
	}
	parts := make([]string, rank)
	for d := range parts {
		parts[d] = strings.ReplaceAll(text, "#", strconv.Itoa(d+1))
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

func boundsOf(array string, rank int) string {
	return eachDimension(rank, fmt.Sprintf("lbound(%s, #):ubound(%[1]s, #)", array))
}
