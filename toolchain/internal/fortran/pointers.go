package fortran

import (
	"fmt"
	"strings"

	"wrun/internal/pattern"
	"wrun/toolchain/internal/llvmir"
)

var remapping = pattern.New(`^(.*\w)\s*\((.*:.*)\)\s*=>(.*)$`)

// mendRemappings mends p(0:n, 0:m) => a and p(0:, 0:) => a. LFortran needs every upper bound,
// and sets each stride to one. So the target is checked for gaps, and the SDK sets the strides.
func (s *Source) mendRemappings() {
	e := s.edit()
	for i, st := range s.statements {
		found := remapping().FindStringSubmatch(st.action())
		if found == nil || !isAssignment(st.action()) {
			continue
		}
		pointer, bounds, target := found[1], splitArguments(found[2]), found[3]
		for d, bound := range bounds {
			if lower, isOpen := strings.CutSuffix(bound, ":"); isOpen {
				bounds[d] = fmt.Sprintf("%s:%[1]s + size(%s, %d) - 1", lower, target, d+1)
			}
		}
		call := func(symbol, array string, passing llvmir.Passing) string {
			name := fmt.Sprintf("%ssite%d", symbol, i)
			s.helpers[name] = llvmir.Site{Symbol: symbol, Place: st.place, Arguments: []llvmir.Argument{{Passing: passing}}}
			return "call " + name + "(" + array + ")"
		}
		e.expand(i, call("mpi_f_sync_reg_", target, llvmir.Contiguous),
			pointer+"("+strings.Join(bounds, ", ")+") =>"+target, call("wrun_f_set_strides", pointer, llvmir.Descriptor))
	}
	e.apply()
}
