package llvmir

import (
	"fmt"

	"wrun/internal/pattern"
)

var (
	allocation = pattern.New(`^(  %\S+ = call ptr @_lfortran_(?:m|re)alloc\(.*i64 )(%[^\s,]+)\)$`)
	widened    = pattern.New(`^sext i32 (%\S+) to i64$`)
	product    = pattern.New(`^mul i32 (\S+), (\S+)$`)
)

// widenSize works out the size of an allocation again, where it cannot wrap round.
// LFortran multiplies the extents in 32 bits. It returns nothing for any other line.
func (e *callEditor) widenSize(line string) []located {
	call := allocation().FindStringSubmatch(line)
	if call == nil {
		return nil
	}
	narrow := widened().FindStringSubmatch(e.definitions[call[2]])
	if narrow == nil || !product.MatchString(e.definitions[narrow[1]]) {
		return nil
	}
	var out []located
	size := "1"
	for _, factor := range e.factors(narrow[1]) {
		name := e.newName()
		out, size = append(out, located{text: fmt.Sprintf("  %s = call i64 @wrun_f_times(i64 %s, i32 %s)", name, size, factor)}), name
	}
	return append(out, located{text: call[1] + size + ")"})
}

func (e *callEditor) factors(value string) []string {
	if found := product().FindStringSubmatch(e.definitions[value]); found != nil {
		return append(e.factors(found[1]), e.factors(found[2])...)
	}
	return []string{value}
}
