package llvmir

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"wrun/internal/pattern"
)

// The groups are the call up to its first argument, and the number of arguments that the region gets.
var fork = pattern.New(`(?m)^(  .*@__kmpc_fork_(?:call|teams)\()ptr [^,]*, i32 (\d+),`)

// PassRegionCallers gives each call that starts a parallel region, in place of its first argument, a function that
// calls the region with so many arguments from a list. The runtime could not do that by itself: see the SDK's team.c.
func PassRegionCallers(ir string) string {
	counts := map[int]bool{}
	ir = fork().ReplaceAllStringFunc(ir, func(call string) string {
		found := fork().FindStringSubmatch(call)
		count, _ := strconv.Atoi(found[2])
		counts[count] = true
		return fmt.Sprintf("%sptr @wrun.call_region.%d, i32 %[2]d,", found[1], count)
	})
	var callers strings.Builder
	for _, count := range slices.Sorted(maps.Keys(counts)) {
		fmt.Fprintf(&callers, "\ndefine internal void @wrun.call_region.%d(ptr %%region, ptr %%number, ptr %%list) {\n", count)
		arguments := "ptr %number, ptr %number"
		for i := range count {
			fmt.Fprintf(&callers, "  %%at.%d = getelementptr i64, ptr %%list, i64 %[1]d\n  %%argument.%[1]d = load i64, ptr %%at.%[1]d\n", i)
			arguments += fmt.Sprintf(", i64 %%argument.%d", i)
		}
		fmt.Fprintf(&callers, "  call void %%region(%s)\n  ret void\n}\n", arguments)
	}
	return ir + callers.String()
}

var (
	ordering     = pattern.New(` (?:acquire|release|acq_rel|seq_cst)\b`)
	atomicAccess = pattern.New(`(?m)^  (?:\S+ = )?(?:load atomic|store atomic|atomicrmw|cmpxchg) .*, align `)
	fence        = pattern.New(`(?m)^  (?:fence [a-z_]+(?:,|$)|call void @__kmpc_flush\()`)
)

// MarkRelaxedAtomics tells the checker of the atomics that order nothing, which WebAssembly does not tell apart.
// With a fence they can, so a file that has one is left as it is.
func MarkRelaxedAtomics(ir string) string {
	if fence.MatchString(ir) || !strings.Contains(ir, " monotonic") {
		return ir
	}
	ir = editFunctions(ir, func(lines []string) (out []string) {
		inHandler := handlerLines(lines)
		for i, line := range lines {
			if !inHandler[i] && atomicAccess.MatchString(line) && !ordering.MatchString(line) && !stdFunction.MatchString(lines[0]) {
				out = append(out, "  call void @wrun_check_relaxed()")
			}
			out = append(out, line)
		}
		return out
	})
	return ir + "\ndeclare void @wrun_check_relaxed() nounwind willreturn\n"
}
