package fortran

import (
	"slices"
	"strings"

	"wrun/internal/pattern"
)

// externalSuffix marks a unit's own name for an external procedure that a module declares.
const externalSuffix = "_wrun_external"

// Character constants are matched so that they can be passed over.
var reference = pattern.New(`(?i)'[^']*'|"[^"]*"|%\s*\w+|\b(call\s+)?(\w+)\s*\(`)

// RedeclareExternals mends the error by which LFortran refuses every argument for a procedure
// that a module names in an external statement. It takes the tree of the declarations alone.
func (s *Source) RedeclareExternals(tree string) {
	p, e := readProgram(tree), s.edit()
	for _, u := range s.units() {
		var declared []string
		for _, i := range u.own[slices.Index(u.own, s.executionStart(u)):] {
			s.statements[i].text = reference().ReplaceAllStringFunc(s.statements[i].text, func(text string) string {
				found := reference().FindStringSubmatch(text)
				procedure := p.resolve(p.designated(u, found[2]))
				if !procedure.is("Function") || !p.isDeclaredExternal(procedure) || !p.scopes[procedure.at(0).at(0).kind].parent.owner.is("Module") {
					return text
				}
				name := procedure.at(1).kind + externalSuffix
				if found[1] == "" && !slices.Contains(declared, name) {
					declared = append(declared, name)
					e.declare(u, spellNumber(procedure.at(2).at(1))+", external :: "+name)
				}
				return found[1] + name + "("
			})
		}
	}
	e.apply()
}

// RefusesExternals reports whether LFortran's diagnostics may be those that RedeclareExternals mends.
func RefusesExternals(diagnostics string) bool {
	return strings.Contains(diagnostics, "More actual than formal arguments")
}

// declareStringFunctions adds the optional external statement for each character function.
// Without it LFortran takes f(2) for the second character of a variable.
func (s *Source) declareStringFunctions() {
	e := s.edit()
	for _, u := range s.units() {
		scalars := s.stringScalars(u)
		var functions []string
		for _, i := range u.own[slices.Index(u.own, s.executionStart(u)):] {
			text := s.statements[i].text
			for _, at := range reference().FindAllStringSubmatchIndex(text, -1) {
				if at[4] < 0 {
					continue
				}
				if name := strings.ToLower(text[at[4]:at[5]]); scalars[name] && len(splitAt(text[at[1]:], ':')) < 2 {
					functions, scalars[name] = append(functions, name), false
				}
			}
		}
		if functions != nil {
			e.declareLast(u, "external "+strings.Join(functions, ", "))
		}
	}
	e.apply()
}

// stringScalars returns the names that a unit declares as characters, and says no more of.
func (s *Source) stringScalars(u *unit) map[string]bool {
	plain, others := map[string]bool{}, []string{u.name}
	for _, d := range s.declarations(u) {
		for _, entity := range d.entities {
			if stringType.MatchString(d.head) && boundsIn(entity) == nil {
				plain[entityName(entity)] = true
			} else {
				others = append(others, entityName(entity))
			}
		}
	}
	for _, i := range u.own {
		if found := externalList().FindStringSubmatch(s.statements[i].text); found != nil {
			others = append(others, splitArguments(strings.ToLower(found[2]))...)
		} else if i < s.executionStart(u) && isAssignment(s.statements[i].text) {
			others = append(others, entityName(s.statements[i].text))
		}
	}
	for _, name := range others {
		delete(plain, name)
	}
	return plain
}

var stringType = pattern.New(`(?i)^character[\s*\d]*(\([^,]*\))?[\s:]*$`)
