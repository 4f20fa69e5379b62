package fortran

import (
	"fmt"
	"slices"
	"strings"
)

// namelistPrefix is followed by the group's name.
const namelistPrefix = "call wrun_io_name('nml') ! "

// giveNamelistBounds tells each namelist transfer the lower bounds of the group's
// arrays of fixed shape, as " name=1,0,". LFortran's description has only extents.
func (s *Source) giveNamelistBounds(p *program) {
	e := s.edit()
	for _, u := range s.units() {
		for _, i := range u.own {
			name, isTransfer := strings.CutPrefix(s.statements[i].text, namelistPrefix)
			if !isTransfer {
				continue
			}
			if group := p.resolve(p.designated(u, name)); group.is("Namelist") {
				bounds := ""
				for member := range slices.Chunk(group.at(2).items, 2) {
					bounds += p.lowerBounds("", p.resolve(&node{items: member}))
				}
				e.after[i] = []string{"call wrun_io_name('bounds')", writeValue + quoted(bounds)}
			}
		}
	}
	e.apply()
}

func (p *program) lowerBounds(prefix string, variable *node) string {
	name, t := prefix+variable.at(1).kind, variable.at(typeAt)
	text := ""
	if t.is("StructType") {
		for _, component := range p.definitionOf(variable).at(0).at(1).items {
			text += p.lowerBounds(name+"%", component)
		}
	} else if shape, _ := p.fixedShape(t); shape != nil {
		text = " " + name + "="
		for _, d := range shape {
			text += fmt.Sprintf("%d,", d.lower)
		}
	}
	return text
}
