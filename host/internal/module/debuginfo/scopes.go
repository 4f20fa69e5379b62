package debuginfo

import (
	"debug/dwarf"

	"wrun/host/internal/module/wasm"
)

// index says where in the debug data each function and each global variable is described.
type index struct {
	functions map[int]description // by the number of a defined function
	globals   []description
}

type description struct{ unit, entry *dwarf.Entry }

// walk visits the entries from the reader's place on, each with those that enclose it, until the first has ended.
// It goes into an entry only if visit says so.
func (t *dwarfTable) walk(r *dwarf.Reader, visit func(e *dwarf.Entry, outer []*dwarf.Entry) bool) {
	var outer []*dwarf.Entry
	// An entry takes a byte at least; the count stops a reader that damaged data sends in a circle.
	for range len(t.module.Custom(".debug_info")) {
		e, err := r.Next()
		switch {
		case err != nil || e == nil:
			return
		case e.Tag == 0:
			outer = outer[:max(len(outer)-1, 0)]
		case visit(e, outer) && e.Children:
			outer = append(outer, e)
		default:
			r.SkipChildren()
		}
		if len(outer) == 0 {
			return
		}
	}
}

// walkAt is walk for the entry at an offset.
func (t *dwarfTable) walkAt(offset dwarf.Offset, visit func(e *dwarf.Entry, outer []*dwarf.Entry) bool) {
	r := t.data.Reader()
	r.Seek(offset)
	t.walk(r, visit)
}

// units returns the compilation units.
func (t *dwarfTable) units() (all []*dwarf.Entry) {
	r := t.data.Reader()
	for range len(t.module.Custom(".debug_info")) { // as in walk
		unit, err := r.Next()
		if err != nil || unit == nil {
			break
		}
		r.SkipChildren()
		all = append(all, unit)
	}
	return all
}

func (t *dwarfTable) indexed() *index {
	if t.index != nil {
		return t.index
	}
	t.index = &index{functions: map[int]description{}}
	for _, unit := range t.units() {
		t.walkAt(unit.Offset, func(e *dwarf.Entry, _ []*dwarf.Entry) bool {
			t.addToIndex(unit, e)
			// The variables of a common block are not apart from each other.
			return e.Tag != dwarf.TagCommonDwarfBlock
		})
	}
	return t.index
}

func (t *dwarfTable) addToIndex(unit, e *dwarf.Entry) {
	switch e.Tag {
	case dwarf.TagVariable:
		if location, _ := e.Val(dwarf.AttrLocation).([]byte); len(location) > 0 && location[0] == opAddress {
			t.index.globals = append(t.index.globals, description{unit, e})
		}
	case dwarf.TagCompileUnit, dwarf.TagSubprogram:
		ranges, _ := t.data.Ranges(e)
		for _, r := range ranges {
			if !wasm.IsRemoved(r[0]) {
				t.index.functions[t.module.FunctionAt(r[0])] = description{unit, e}
			}
		}
	}
}

// scope is a function, or a call that was inlined in it, with the variables that are in scope at some address.
type scope struct {
	*dwarf.Entry
	variables []*dwarf.Entry
}

// scopes finds the compilation unit of an address in a function, and the scopes that hold it, outermost first.
func (t *dwarfTable) scopes(function int, address uint64) (unit *dwarf.Entry, scopes []scope) {
	found := t.indexed().functions[function]
	if found.entry == nil || found.entry.Tag == dwarf.TagCompileUnit { // line tables alone leave out a function that has no inlined call
		return found.unit, nil
	}
	owners := map[*dwarf.Entry]int{}
	t.walkAt(found.entry.Offset, func(e *dwarf.Entry, outer []*dwarf.Entry) bool {
		owner := 0
		if len(outer) > 0 {
			owner = owners[outer[len(outer)-1]]
		}
		switch {
		case len(outer) == 0 || e.Tag == dwarf.TagInlinedSubroutine && t.covers(e, address):
			owners[e] = len(scopes)
			scopes = append(scopes, scope{Entry: e})
			return true
		case e.Tag == dwarf.TagLexDwarfBlock && t.covers(e, address):
			owners[e] = owner
			return true
		case e.Tag == dwarf.TagVariable || e.Tag == dwarf.TagFormalParameter:
			scopes[owner].variables = append(scopes[owner].variables, e)
		}
		return false
	})
	return found.unit, scopes
}
