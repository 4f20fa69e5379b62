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

var (
	originalValue = pattern.New(`^  (%omp_orig\d*) = load `)
	plainLoad     = pattern.New(`^  (%\d+) = load [^,]*, ptr ([%@][\w.]+),`)
	plainStore    = pattern.New(`^(  store \S+ (%\d+), ptr )(%\d+)(,.*)`)
)

// DropIdleAccesses takes out what flang adds to a region that has no effect, and that the checker would take for races:
// each thread's look at the variable of a reduction, and the first thread's copyin of its own value.
func DropIdleAccesses(ir string) string {
	return editFunctions(ir, func(lines []string) (out []string) {
		if !strings.Contains(lines[0], "..omp_par") {
			return lines
		}
		text := strings.Join(lines, "\n")
		mayCopyIn := strings.Contains(text, "@__kmpc_threadprivate_cached(")
		for i, line := range lines {
			mayCopyIn = mayCopyIn && !strings.Contains(line, "@__kmpc_barrier(")
			if found := originalValue().FindStringSubmatch(line); found != nil && countUses(text, found[1]) == 1 {
				continue
			}
			if mayCopyIn && i > 0 {
				out = append(out, divertSelfCopy(lines[i-1], line, i)...)
			} else {
				out = append(out, line)
			}
		}
		return out
	}) + "\n@wrun.nowhere = internal thread_local global [16 x i8] zeroinitializer, align 16\n"
}

func countUses(text, value string) (count int) {
	for _, other := range localValue().FindAllString(text, -1) {
		if other == value {
			count++
		}
	}
	return count
}

// divertSelfCopy sends a store elsewhere if the line before has loaded its value from the same address.
func divertSelfCopy(before, line string, number int) []string {
	load, store := plainLoad().FindStringSubmatch(before), plainStore().FindStringSubmatch(line)
	if load == nil || store == nil || load[1] != store[2] {
		return []string{line}
	}
	return []string{
		fmt.Sprintf("  %%is_own.%d = icmp eq ptr %s, %s", number, load[2], store[3]),
		fmt.Sprintf("  %%copy_to.%d = select i1 %%is_own.%[1]d, ptr @wrun.nowhere, ptr %s", number, store[3]),
		fmt.Sprintf("%s%%copy_to.%d%s", store[1], number, store[4]),
	}
}
