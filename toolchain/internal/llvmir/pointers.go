package llvmir

import (
	"slices"
	"strings"

	"wrun/internal/pattern"
)

const contextVariable = `(@__module___lcompilers_created__nested_context__\w+)`

var (
	addressToContext = pattern.New(`^\s*store ptr (@__module_\w+), ptr ` + contextVariable + `,`)
	loadFromContext  = pattern.New(`^\s*(%[\w.]+) = load ptr, ptr ` + contextVariable + `,`)
)

// mendPointerCalls makes a call through a module's procedure pointer read the pointer itself. In a procedure that
// also calls an external one, LFortran copies the pointer's address to a variable of its own, and calls that.
func mendPointerCalls(body []string, ir string) []string {
	pointers := map[string]string{}
	for i, line := range body {
		if found := addressToContext().FindStringSubmatch(line); found != nil && strings.Contains(ir, "\n"+found[1]+" = ") {
			pointers[found[2]] = found[1]
		}
		found := loadFromContext().FindStringSubmatch(line)
		if found == nil || pointers[found[2]] == "" {
			continue
		}
		if slices.ContainsFunc(body[i:], func(later string) bool { return strings.Contains(later, "call void "+found[1]+"(") }) {
			body[i] = strings.Replace(line, found[2], pointers[found[2]], 1)
		}
	}
	return body
}
