package fortran

import (
	"maps"
	"slices"
	"strings"

	"wrun/internal/pattern"
)

// DeclareImplicitTypes declares the variables that implicit statements give their types.
// LFortran forgets those statements once it has read an internal procedure or an
// interface, and hides a variable with no declaration from a statement function.
// It reports whether the text changed, and so needs to be analysed again.
func (s *Source) DeclareImplicitTypes(tree string) bool {
	units, forgets := s.units(), map[*unit]bool{}
	mayMatter := func(i int) bool {
		return implicitType.MatchString(s.statements[i].text) ||
			statementFunction.MatchString(s.statements[i].text) && !lineMarkerCall.MatchString(s.statements[i-1].text)
	}
	if !slices.ContainsFunc(units, func(u *unit) bool { return slices.ContainsFunc(u.own[1:], mayMatter) }) {
		return false
	}
	p, e := readProgram(tree), s.edit()
	for _, u := range units {
		forgets[u.outermost()] = u.host != nil
	}
	for _, u := range units {
		types, changed := s.implicitTypes(u)
		symbols := p.scopeOf(u).symbols
		hasFunctions := slices.ContainsFunc(u.own, func(i int) bool {
			defined := symbols[entityName(s.statements[i].text)]
			return defined != nil && defined.is("Function") && statementFunction.MatchString(s.statements[i].text)
		})
		if !hasFunctions && (!changed || !forgets[u.outermost()]) {
			continue
		}
		typed := s.typedNames(u)
		header := s.statements[u.header].text
		for _, name := range slices.Sorted(maps.Keys(symbols)) {
			variable := symbols[name]
			hasHeaderType := variable.at(3).is("ReturnVar") && typedHeader().MatchString(header)
			isFunction := variable.is("Function") && p.isDeclaredExternal(variable) && !p.isCalled(variable)
			if (variable.is("Variable") || isFunction) && typed[name] == "" && types[name[0]] != "" && !hasHeaderType && !strings.HasPrefix(name, "wrun_") {
				e.declare(u, types[name[0]]+" :: "+name)
			}
		}
	}
	e.apply()
	return len(e.after) > 0
}

var typedHeader = pattern.New(`(?i)\b(integer|real|double|complex|logical|character|type|class)\b.*\bfunction\b`)

func (p *program) isCalled(procedure *node) bool {
	return slices.ContainsFunc(p.calls, func(call scoped) bool { return p.symbol(call.node) == procedure })
}
