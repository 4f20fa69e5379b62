package fortran

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"wrun/internal/pattern"
	"wrun/toolchain/internal/llvmir"
)

// placeVariables moves a procedure's variables to a module made for it, if they share storage
// or if LFortran would set them up anew at each call though they are saved. The plan
// then lays those that share storage over one another.
func (s *Source) placeVariables(p *program, plan *llvmir.Plan) error {
	e := s.edit()
	var problems []error
	for _, u := range s.units() {
		if strings.HasPrefix(u.name, blockDataPrefix) {
			plan.Initializers = append(plan.Initializers, u.name)
		}
		in, module, typed := p.scopeOf(u), u.name, s.typedNames(u)
		var moved []string
		if !u.isModule() {
			module = "wrun_" + u.path()
		}
		if shared := s.shared[u.path()]; shared != nil {
			moved = shared.names()
			problems = append(problems, p.overlay(shared, in, module, u.isModule(), plan))
		}
		for _, name := range slices.Sorted(maps.Keys(in.symbols)) {
			if in.owner.is("Function") && isSetUpAtEachCall(in.symbols[name]) && !slices.Contains(moved, name) && !namesConstants(typed[name]) {
				moved = append(moved, name)
			}
		}
		if len(moved) > 0 && !u.isModule() && errors.Join(problems...) == nil {
			problems = append(problems, e.moveToModule(p, u, module, moved))
		}
	}
	e.apply()
	return errors.Join(problems...)
}

func isSetUpAtEachCall(variable *node) bool {
	t := variable.at(typeAt)
	return variable.is("Variable") && variable.at(storageAt).is("Save") && variable.at(intentAt).is("Local") &&
		(t.is("Allocatable", "Pointer") || element(t).is("StructType") || rank(t) > 0 && element(t).is("String"))
}

var nameInInitializer = pattern.New(`(?i)=>?.*\b[a-z]`)

// namesConstants reports whether an entity's initial value might mean nothing in another module.
func namesConstants(entity string) bool {
	return nameInInitializer().MatchString(strings.ReplaceAll(strings.ToLower(literal().ReplaceAllString(entity, "")), "null", ""))
}

func (e *editor) moveToModule(p *program, u *unit, module string, names []string) error {
	uses, declarations, typed := []string{"module " + module}, []string{}, e.typedNames(u)
	for _, name := range names {
		variable := p.scopeOf(u).symbols[name]
		t, spelled := variable.at(typeAt), p.spellType(variable)
		if element(t).is("StructType") {
			home, typeName := p.typeOf(variable)
			if home == "" || home == u.outermost().name {
				if t.is("Allocatable", "Pointer") || t.contains("Allocatable", "Pointer", "String") || p.hasDefaults(variable) {
					return e.statements[u.header].errorf("LFortran would not keep the saved variable %s between calls: declare it in a module", name)
				}
				names = slices.DeleteFunc(slices.Clone(names), func(other string) bool { return other == name })
				continue
			}
			uses, spelled = append(uses, "use "+home+", only: "+typeName), "type("+typeName+")"
		}
		attribute, bounds := strings.ToLower(t.kind), eachDimension(rank(t), ":")
		if !t.is("Allocatable", "Pointer") {
			shape, _ := p.fixedShape(t)
			attribute, bounds = "target", spellShape(shape)
		}
		if _, value, initialised := strings.Cut(typed[name], "="); initialised {
			bounds += " =" + value
		}
		declarations = append(declarations, fmt.Sprintf("%s, %s :: %s%s", cmp.Or(spelled, "character(:)"), attribute, name, bounds))
	}
	if len(names) > 0 {
		first := u.outermost().header
		e.before[first] = slices.Concat(e.before[first], uses, declarations, []string{"end module"})
		e.use(u, module+", only: "+strings.Join(names, ", "))
		e.dropEntities(u, func(entity string) bool { return slices.Contains(names, entityName(entity)) })
	}
	return nil
}

// hasDefaults reports whether a variable's type gives any component an initial value.
func (p *program) hasDefaults(variable *node) bool {
	return slices.ContainsFunc(p.definitionOf(variable).at(0).at(1).items, func(component *node) bool {
		return !component.at(initialAt).isEmpty() || element(component.at(typeAt)).is("StructType") && p.hasDefaults(component)
	})
}

func spellShape(shape []span) string {
	var parts []string
	for _, d := range shape {
		parts = append(parts, fmt.Sprintf("%d:%d", d.lower, d.lower+d.extent-1))
	}
	if parts == nil {
		return ""
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

// A footprint is the storage of a variable, with the sizes that the standard gives it.
type footprint struct {
	element, alignment int
	shape              []span
	area               string
	offset             int
}

func (f *footprint) size() int {
	size := f.element
	for _, d := range f.shape {
		size *= d.extent
	}
	return size
}

func (p *program) footprint(variable *node) *footprint {
	if variable == nil || !variable.is("Variable") || !variable.at(intentAt).is("Local") {
		return nil
	}
	t := variable.at(typeAt)
	shape, isFixed := p.fixedShape(t)
	scalar := element(t)
	f := &footprint{element: scalar.at(0).number(), alignment: scalar.at(0).number(), shape: shape}
	if scalar.is("Complex") {
		f.element *= 2
	} else if scalar.is("String") {
		f.element, _ = p.constant(scalar.at(1))
	}
	if !isFixed || f.element == 0 || t.is("Pointer", "Allocatable") {
		return nil
	}
	return f
}

// overlay gives each variable of a unit that shares storage its area and its offset there.
func (p *program) overlay(h *sharing, in *scope, module string, exported bool, plan *llvmir.Plan) error {
	prints := map[string]*footprint{}
	for _, name := range h.names() {
		if prints[name] = p.footprint(in.symbols[name]); prints[name] == nil {
			return h.errorf("%s cannot be in common or an equivalence: only variables of intrinsic type and fixed size can", name)
		}
		prints[name].area = module + "." + name
	}
	for _, block := range h.blocks {
		end := 0
		for _, name := range h.members[block] {
			f := prints[name]
			f.area, f.offset = llvmir.CommonArea+block, (end+f.alignment-1)/f.alignment*f.alignment
			end = f.offset + f.size()
		}
	}
	for _, set := range h.sets {
		for _, member := range set {
			// LFortran's logicals take one byte, so only whole ones of one kind line up as they should.
			isLogical := func(e equivalent) bool { return element(in.symbols[e.name].at(typeAt)).is("Logical") }
			if slices.ContainsFunc(set, isLogical) && (!isLogical(member) || len(member.subscripts) > 0) {
				return h.errorf("LFortran stores a logical in one byte, so it can be equivalent only to the whole of another")
			}
			if !p.equate(prints, in, set[0], member) {
				return h.errorf("the equivalence of %s names a substring, or cannot be satisfied", member.name)
			}
		}
	}
	for _, name := range h.names() {
		f := prints[name]
		plan.Overlays = append(plan.Overlays, llvmir.Overlay{Module: module, Name: name, Area: f.area, Offset: f.offset, Size: f.size(), Exported: exported})
	}
	return nil
}

// equate moves one area into the other, so that two elements coincide. Only a common block's start is fixed.
func (p *program) equate(prints map[string]*footprint, in *scope, a, b equivalent) bool {
	ok := true
	address := func(member equivalent) int {
		f := prints[member.name]
		at, stride := f.offset, f.element
		for d, name := range member.subscripts {
			if ok = ok && in.symbols[name] != nil && len(member.subscripts) == len(f.shape); ok {
				subscript, _ := p.constant(in.symbols[name].at(initialAt + 1))
				at, stride = at+(subscript-f.shape[d].lower)*stride, stride*f.shape[d].extent
			}
		}
		return at
	}
	isCommon := func(area string) bool { return strings.HasPrefix(area, llvmir.CommonArea) }
	kept, merged, shift := prints[a.name].area, prints[b.name].area, address(a)-address(b)
	if kept == merged {
		return ok && shift == 0
	}
	if isCommon(merged) || shift < 0 && !isCommon(kept) {
		kept, merged, shift = merged, kept, -shift
	}
	for _, f := range prints {
		if f.area == merged {
			f.area, f.offset = kept, f.offset+shift
			ok = ok && f.offset >= 0
		}
	}
	return ok && !isCommon(merged)
}
