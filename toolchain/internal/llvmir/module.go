// Package llvmir edits the text of LLVM IR as a front end emits it, before any
// optimisation. It knows only the few shapes of line that its edits need.
package llvmir

import (
	"slices"
	"strings"
)

// editFunctions replaces the lines of each function, from "define" to the
// closing brace, with what edit returns.
func editFunctions(ir string, edit func(lines []string) []string) string {
	lines := strings.Split(ir, "\n")
	out := make([]string, 0, len(lines))
	for i := 0; i < len(lines); i++ {
		length := -1
		if strings.HasPrefix(lines[i], "define ") {
			length = slices.Index(lines[i:], "}")
		}
		if length < 0 {
			out = append(out, lines[i])
			continue
		}
		out = append(out, edit(slices.Clone(lines[i:i+length+1]))...)
		i += length
	}
	return strings.Join(out, "\n")
}

// splitOperands splits a list at the commas that are outside every bracket.
func splitOperands(list string) []string {
	var operands []string
	depth, start := 0, 0
	for i, c := range list {
		switch c {
		case '(', '[', '{', '<':
			depth++
		case ')', ']', '}', '>':
			depth--
		case ',':
			if depth == 0 {
				operands = append(operands, list[start:i])
				start = i + len(", ")
			}
		}
	}
	return append(operands, list[start:])
}

// EmitFlags make clang write the IR that this package edits.
var EmitFlags = []string{"-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-fno-discard-value-names"}
