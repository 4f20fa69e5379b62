package wasm

import (
	"debug/dwarf"
	"sort"
)

// DWARF returns the module's debug data, whose addresses are offsets in the code section.
// The data is the guest's, and debug/dwarf is not hardened against it, so its readers may panic.
func (m *Module) DWARF() (*dwarf.Data, error) {
	section := func(name string) []byte { return m.Custom(".debug_" + name) }
	data, err := dwarf.New(section("abbrev"), nil, nil, section("info"), section("line"), nil, section("ranges"), section("str"))
	if err != nil {
		return nil, err
	}
	for _, name := range []string{"addr", "line_str", "str_offsets", "rnglists"} { // new in DWARF 5
		if err := data.AddSection(".debug_"+name, section(name)); err != nil {
			return nil, err
		}
	}
	return data, nil
}

// IsRemoved reports whether an address in debug data is one that the linker gives to code that it left out.
func IsRemoved(address uint64) bool { return address == 0 || address > MaxCodeSize }

// FunctionAt returns the index in Functions of the first function that ends after an address in debug data.
// It is len(Functions) if there is none.
func (m *Module) FunctionAt(address uint64) int {
	return sort.Search(len(m.Functions), func(i int) bool {
		return uint64(m.Functions[i].At)+uint64(len(m.Functions[i].Code)) > address
	})
}

// Described reports which of Functions were compiled with debug data. It returns nil if none was.
func (m *Module) Described() (described []bool) {
	defer func() {
		if recover() != nil {
			described = nil
		}
	}()
	data, err := m.DWARF()
	if err != nil {
		return nil
	}
	units := data.Reader()
	// An entry takes a byte at least; the count stops a reader that damaged data sends in a circle.
	for range len(m.Custom(".debug_info")) {
		unit, err := units.Next()
		if err != nil || unit == nil {
			break
		}
		units.SkipChildren()
		ranges, _ := data.Ranges(unit)
		for _, r := range ranges {
			i := m.FunctionAt(r[0])
			if IsRemoved(r[0]) || i == len(m.Functions) {
				continue
			}
			if described == nil {
				described = make([]bool, len(m.Functions))
			}
			described[i] = true // each function has a range of its own
		}
	}
	return described
}
