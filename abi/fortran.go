package abi

import (
	"slices"
	"strings"
)

// FortranCalls lists the subroutines of the Fortran binding. Each has the
// parameters given here followed by ierror.
func FortranCalls() []Call {
	var calls []Call
	for _, c := range Calls() {
		if c.Large || c.Result != "" || c.Name == "Pcontrol" || strings.HasPrefix(c.Name, "T_") {
			continue
		}
		c.Params = slices.DeleteFunc(slices.Clone(c.Params), func(p Param) bool { return c.OnlyInC(p) })
		calls = append(calls, c)
	}
	return calls
}

// OnlyInC reports whether Fortran leaves a parameter out: it has no command line to pass.
func (c Call) OnlyInC(p Param) bool {
	return (p.Name == "argc" || p.Name == "argv") && !strings.HasPrefix(c.Name, "Comm_spawn")
}
