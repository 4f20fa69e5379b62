package fortran

import (
	"slices"
	"strings"

	"wrun/toolchain/internal/pattern"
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
