package llvmir

import (
	"bytes"
	"fmt"
	"slices"

	"wrun/internal/pattern"
)

// Where a file calls a function with other types than it has there, LLVM calls a stub that traps.
// The stub has the function's name, and then this.
const invalidSuffix = "_bitcast_invalid"

var invalidStub = pattern.New(`\.L([\w.$]+?)` + invalidSuffix)

// MismatchedCallees returns the functions for which an object has such a stub.
func MismatchedCallees(object []byte) []string {
	if !bytes.Contains(object, []byte(invalidSuffix)) { // which is much faster than the pattern
		return nil
	}
	var names []string
	for _, found := range invalidStub().FindAllSubmatch(object, -1) {
		names = append(names, string(found[1]))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

var directCall = pattern.New(`^(  (?:%\S+ = )?(?:(?:tail|notail) )?(?:call|invoke) [^@]*)@([\w.$]+)(\(.*)$`)

// CallThroughPointers hides from LLVM which function each call to one of the named ones reaches.
// wrun adapts a call through a pointer when it loads the module.
func CallThroughPointers(ir string, names []string) string {
	for _, name := range names {
		ir += fmt.Sprintf("@%s.address = private global ptr @%[1]s\n", name)
	}
	return editFunctions(ir, func(lines []string) []string {
		out := make([]string, 0, len(lines))
		for i, line := range lines {
			found := directCall().FindStringSubmatch(line)
			if found == nil || !slices.Contains(names, found[2]) {
				out = append(out, line)
				continue
			}
			pointer := fmt.Sprintf("%%callee.%d", i)
			out = append(out, fmt.Sprintf("  %s = load volatile ptr, ptr @%s.address", pointer, found[2]), found[1]+pointer+found[3])
		}
		return out
	})
}
