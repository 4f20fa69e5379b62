package toolchain

import (
	"fmt"
	"path/filepath"
	"strings"

	"wrun/internal/pattern"
)

// A native linker ignores the types of functions, and old programs count on it: they call srand or time with no
// declaration. wasm-ld instead warns, and links such a call to a stub that traps. When wrun loads the module it
// makes an adapter of the stub, for which the function itself must still be there.

// A signature is a function's WebAssembly type as one file has it.
type signature struct {
	file   string
	params []string
	result string
}

func (s signature) String() string {
	return fmt.Sprintf("(%s) -> %s in %s", strings.Join(s.params, ", "), s.result, filepath.Base(s.file))
}

type mismatch struct {
	function string
	uses     [2]signature
}

const signatureLine = `>>> defined as \((.*)\) -> (\w+) in (.*)\n`

var mismatchWarning = pattern.New(`.*function signature mismatch: (.*)\n` + signatureLine + signatureLine + `\n?`)

func parseMismatches(linkerOutput string) []mismatch {
	var all []mismatch
	for _, found := range mismatchWarning().FindAllStringSubmatch(linkerOutput, -1) {
		m := mismatch{function: found[1]}
		for i := range m.uses {
			fields := found[2+3*i:]
			m.uses[i] = signature{params: strings.Fields(strings.ReplaceAll(fields[0], ",", "")), result: fields[1], file: fields[2]}
		}
		all = append(all, m)
	}
	return all
}

// keepFunctions returns the flags that stop the linker from dropping a function that only a stub stands for.
func keepFunctions(mismatches []mismatch) []string {
	var flags []string
	for _, m := range mismatches {
		flags = append(flags, "--export-if-defined="+m.function)
	}
	return flags
}

// givesGarbage reports whether one side has a float where the other has an integer, or a float of another size.
func (m mismatch) givesGarbage() bool {
	a := append([]string{m.uses[0].result}, m.uses[0].params...)
	b := append([]string{m.uses[1].result}, m.uses[1].params...)
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] && a[i] != "void" && b[i] != "void" && (a[i][0] == 'f' || b[i][0] == 'f') {
			return true
		}
	}
	return false
}

// warnOfGarbage tells of the calls that no adapter can mend. They link all the same, as a configure script's probes must.
func (t *Toolchain) warnOfGarbage(mismatches []mismatch) {
	for _, m := range mismatches {
		if m.givesGarbage() {
			t.note("%s is %v but %v, so calling it will trap: declare it with the types of its definition", m.function, m.uses[0], m.uses[1])
		}
	}
}
