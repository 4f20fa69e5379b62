package fortran

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"wrun/internal/pattern"
)

// sharing holds a unit's common and equivalence statements, which LFortran never sees:
// it matches the members of a block by position, and ignores most equivalences.
type sharing struct {
	statement
	blocks  []string            // in the order that they appear
	members map[string][]string // of each block
	sets    [][]equivalent
}

// An equivalent is an object of an equivalence. Its subscripts are the names of constants.
type equivalent struct {
	name       string
	subscripts []string
}

var (
	blockName            = pattern.New(`/\s*(\w*)\s*/`)
	equivalenceStatement = pattern.New(`(?i)^equivalence\s*\([^=]*$`)
	blockData            = pattern.New(`(?i)^(end\s*)?block\s*data\b\s*(\w*)$`)
)

const blockDataPrefix = "wrun_block_data_"

// convertBlockData makes a subroutine of each block data unit. It runs before the main program.
func (s *Source) convertBlockData() {
	for i, st := range s.statements {
		if found := blockData().FindStringSubmatch(st.text); found != nil && found[1] != "" {
			s.statements[i].text = "end"
		} else if found != nil {
			s.statements[i].text = "subroutine " + blockDataPrefix + found[2]
		}
	}
}

// extractSharing replaces common and equivalence statements with plain declarations.
func (s *Source) extractSharing() error {
	e := s.edit()
	var problems []error
	for _, u := range s.units() {
		shared := &sharing{members: map[string][]string{}}
		for _, i := range u.own {
			switch st := s.statements[i]; {
			case commonBlock().MatchString(st.text):
				shared.statement, e.instead[i] = st, shared.addCommon(st.text[len("common"):])
			case equivalenceStatement().MatchString(st.text):
				shared.statement, e.instead[i] = st, shared.addEquivalence(st.text[len("equivalence"):])
			}
		}
		if shared.text == "" {
			continue
		}
		s.shared[u.path()] = shared
		typed := s.typedNames(u)
		types, _ := s.implicitTypes(u)
		for _, name := range shared.names() {
			if strings.Contains(typed[name], "=") {
				problems = append(problems, shared.errorf("%s shares storage, so give its initial value in a data statement", name))
			} else if typed[name] == "" && name != "" {
				e.declare(u, types[name[0]]+" :: "+name)
			}
		}
		e.dropEntities(u, func(entity string) bool { return strings.HasPrefix(entity, "/") })
		problems = append(problems, s.checkCommonData(u, shared))
	}
	e.apply()
	return errors.Join(problems...)
}

// dropEntities takes entities out of a unit's declarations.
func (e *editor) dropEntities(u *unit, drop func(entity string) bool) {
	for i, d := range e.declarations(u) {
		if !slices.ContainsFunc(d.entities, drop) {
			continue
		}
		if d.entities = slices.DeleteFunc(d.entities, drop); len(d.entities) > 0 {
			e.instead[i] = []string{d.String()}
		} else {
			e.remove(i)
		}
	}
}

func (h *sharing) addCommon(list string) []string {
	declarations, block := []string{}, ""
	for _, entity := range splitArguments(blockName().ReplaceAllString(list, ",/$1,")) {
		if name, isBlock := strings.CutPrefix(entity, "/"); isBlock {
			block = strings.ToLower(name)
		} else if entity != "" {
			if h.members[block] == nil {
				h.blocks = append(h.blocks, block)
			}
			h.members[block] = append(h.members[block], entityName(entity))
			if strings.Contains(entity, "(") {
				declarations = append(declarations, "dimension "+entity)
			}
		}
	}
	return declarations
}

func (h *sharing) addEquivalence(list string) []string {
	declarations := []string{}
	for _, text := range splitArguments(list) {
		var set []equivalent
		for _, object := range splitArguments(strings.TrimPrefix(text, "(")) {
			member := equivalent{name: entityName(object)}
			_, subscripts, _ := strings.Cut(object, "(")
			for _, subscript := range splitArguments(subscripts) {
				name := fmt.Sprintf("wrun_at_%d_%d_%d", len(h.sets), len(set), len(member.subscripts))
				if member.subscripts = append(member.subscripts, name); !strings.Contains(object, ":") {
					declarations = append(declarations, "integer, parameter :: "+name+" = "+subscript)
				}
			}
			set = append(set, member)
		}
		h.sets = append(h.sets, set)
	}
	return declarations
}

func (h *sharing) names() []string {
	var names []string
	for _, block := range h.blocks {
		names = append(names, h.members[block]...)
	}
	for _, member := range slices.Concat(h.sets...) {
		names = append(names, member.name)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// checkCommonData refuses the data statements that would take effect only when their procedure is called.
func (s *Source) checkCommonData(u *unit, h *sharing) error {
	if u.kind == "program" || strings.HasPrefix(u.name, blockDataPrefix) {
		return nil
	}
	for _, i := range u.own {
		for _, name := range dataNames(s.statements[i].text) {
			inCommon := slices.ContainsFunc(h.blocks, func(block string) bool { return slices.Contains(h.members[block], name) })
			if inCommon || u.isModule() && slices.Contains(h.names(), name) {
				return s.statements[i].errorf("%s shares storage, so its data statement belongs in a block data unit", name)
			}
		}
	}
	return nil
}
