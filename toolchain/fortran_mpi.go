package toolchain

import (
	"os"
	"slices"
	"strings"

	"wrun/abi"
	"wrun/internal/pattern"
)

var mpiSubroutine = pattern.New(`(?im)^[ \t]*(?:recursive[ \t]+)?subroutine[ \t]+mpi_(\w+)`)

// definesMPICall reports whether a Fortran file defines one of MPI's subroutines, as a profiling layer does.
func definesMPICall(file string) bool {
	// flang will tell of a file that cannot be read.
	text, _ := os.ReadFile(file)
	return slices.ContainsFunc(mpiSubroutine().FindAllSubmatch(text, -1), func(found [][]byte) bool {
		return slices.ContainsFunc(abi.Calls(), func(c abi.Call) bool { return strings.EqualFold(c.Name, string(found[1])) })
	})
}
