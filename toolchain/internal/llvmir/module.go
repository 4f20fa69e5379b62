// Package llvmir edits the text of LLVM IR as a front end emits it, before any
// optimisation. It knows only the few shapes of line that its edits need.
package llvmir

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"wrun/internal/pattern"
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

// quote writes a text as LLVM does.
func quote(text string) string {
	var quoted strings.Builder
	for _, c := range []byte(text) {
		switch {
		case c == '\\':
			quoted.WriteString(`\\`)
		case c < ' ' || c > '~' || c == '"':
			fmt.Fprintf(&quoted, `\%02X`, c)
		default:
			quoted.WriteByte(c)
		}
	}
	return `"` + quoted.String() + `"`
}

// RenameFile changes the name of a file in the debug information, which may give it from any folder on.
func RenameFile(ir, from, to string) string {
	ending := strings.TrimPrefix(quote(path.Base(from)), `"`)
	return fileName().ReplaceAllStringFunc(ir, func(field string) string {
		if strings.HasSuffix(field, ending) {
			return "filename: " + quote(to)
		}
		return field
	})
}

var fileName = pattern.New(`filename: "[^"]*"`)
