package fortran

import (
	"fmt"
	"slices"
	"strings"

	"wrun/toolchain/internal/llvmir"
)

// AddStubs defines each external subroutine that an internal procedure or a block
// calls with no interface, since LFortran crashes on such a call. The plan then
// has the IR drop the definitions again.
func (s *Source) AddStubs(plan *llvmir.Plan) {
	p := s.analysed
	for _, call := range p.calls {
		name, home := call.at(1).kind, p.scopes[call.at(0).kind]
		if home == nil || !home.isNested() || home.isImported() || slices.Contains(plan.Stubs, name) {
			continue
		}
		if lines, ok := p.stub(p.symbol(call.node)); ok {
			plan.Stubs = append(plan.Stubs, name)
			for _, line := range lines {
				s.statements = append(s.statements, statement{line, s.sites[name].place})
			}
		}
	}
}

// stub writes an empty subroutine with an implicit interface's arguments.
func (p *program) stub(procedure *node) (lines []string, ok bool) {
	name, signature := procedure.at(1).kind, procedure.at(2)
	if !procedure.is("Function") || !signature.at(2).is("BindC") || !signature.at(3).is("Interface") {
		return nil, false
	}
	var dummies, uses, declarations []string
	for i, dummy := range procedure.at(4).items {
		if dummy.at(1).kind != fmt.Sprintf("%s_arg_%d", name, i) {
			return nil, false // the interface is explicit
		}
		typ, shape := signature.at(0).at(i), ""
		scalar := element(typ)
		if rank(typ) > 0 {
			shape = "(*)"
		}
		declaration := fmt.Sprintf("%s(%s)", scalar.kind, scalar.at(0).kind)
		switch scalar.kind {
		case "String":
			declaration = "character(*)"
			if rank(typ) > 0 {
				shape = "(:" + strings.Repeat(",:", rank(typ)-1) + ")"
			}
		case "CPtr":
			uses, declaration = append(uses, "use iso_c_binding, only: c_ptr"), "type(c_ptr)"
		case "FunctionType":
			declaration = "external"
		case "StructType":
			module, typeName := p.typeOf(p.symbol(dummy))
			if module == "" {
				return nil, false
			}
			uses, declaration = append(uses, fmt.Sprintf("use %s, only: %s", module, typeName)), "type("+typeName+")"
		}
		dummies = append(dummies, fmt.Sprintf("dummy%d", i))
		declarations = append(declarations, fmt.Sprintf("%s :: dummy%d%s", declaration, i, shape))
	}
	header := fmt.Sprintf("subroutine %s(%s)", name, strings.Join(dummies, ", "))
	return slices.Concat([]string{header}, uses, declarations, []string{"end subroutine"}), true
}

// typeOf names a variable's derived type, and its module if it has one.
func (p *program) typeOf(variable *node) (module, name string) {
	const declarationAt = 8
	reference := &node{items: variable.items[min(declarationAt, len(variable.items)):]}
	if declared := p.symbol(reference); declared.is("ExternalSymbol") {
		return declared.at(4).kind, declared.at(6).kind
	}
	if home := p.scopes[reference.at(0).kind]; home != nil && home.owner.is("Module") {
		return home.owner.at(1).kind, reference.at(1).kind
	}
	return "", ""
}
