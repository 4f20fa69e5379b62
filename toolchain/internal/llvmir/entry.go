package llvmir

import (
	"fmt"
	"regexp"
	"strings"

	"wrun/internal/pattern"
)

var mainDefinition = pattern.New(`(?m)^define [^@\n]*?(void|i32) @(main|__main_argc_argv)\(([^)\n]*)\)`)

// StandardMain gives a main function that returns nothing, or that takes one or
// three arguments, the entry that libc calls. WebAssembly checks the type of
// every call, so such a main would otherwise trap.
func StandardMain(ir string) string {
	found := mainDefinition().FindStringSubmatch(ir)
	if found == nil {
		return ir
	}
	result := found[1]
	name := found[2]
	count := strings.Count(found[3], "%")
	arguments := []string{"i32 %argc", "ptr %argv", "ptr %envp"}
	if count > len(arguments) || result == "i32" && (count == 0 || count == 2) {
		return ir
	}
	uses := regexp.MustCompile(`@` + name + `([^\w.$])`)
	var entry strings.Builder
	entry.WriteString(uses.ReplaceAllString(ir, "@main.body$1"))
	entry.WriteString("\ndefine hidden i32 @__main_argc_argv(i32 %argc, ptr %argv) {\n")
	if count == len(arguments) {
		entry.WriteString("  %envp = load ptr, ptr @__environ\n")
	}
	call := fmt.Sprintf("call %s @main.body(%s) noinline", result, strings.Join(arguments[:count], ", "))
	if result == "void" {
		fmt.Fprintf(&entry, "  %s\n  ret i32 0\n}\n", call)
	} else {
		fmt.Fprintf(&entry, "  %%code = %s\n  ret i32 %%code\n}\n", call)
	}
	if !strings.Contains(ir, "\n@__environ = ") {
		entry.WriteString("@__environ = external global ptr\n")
	}
	return entry.String()
}
