package llvmir

import (
	"fmt"
	"strconv"
	"strings"

	"wrun/internal/pattern"
)

// globalGuardSize is a multiple of every usual alignment, so no gap opens between a guard zone and its variable.
const globalGuardSize = 64

var (
	// An array or a struct of the source's. The groups are its name, and whether it is constant.
	aggregateGlobal = pattern.New(`^(@\S+) = (?:(?:internal|hidden|dso_local|weak) )*(global|constant) [\[<{%].*, !dbg `)
	alignment       = pattern.New(`, align (\d+)`)
	constructors    = pattern.New(`(?m)^@llvm\.global_ctors = appending global \[(\d+) x \{ i32, ptr, ptr \}\] \[`)
)

// GuardGlobals puts a guard zone before and after each global array and struct, and announces them at the start.
// The linker keeps the order of variables of one kind, so a zone is a variable of its neighbour's kind.
func GuardGlobals(ir string) string {
	var out, calls strings.Builder
	zones := 0
	addZone := func(kind, contents, align string) string {
		zones++
		name := fmt.Sprint("@wrun.guard.", zones)
		fmt.Fprintf(&out, "%s = internal %s [%d x i8] %s, align %s\n", name, kind, globalGuardSize, contents, align)
		return name
	}
	for line := range strings.Lines(ir) {
		found := aggregateGlobal().FindStringSubmatch(line)
		if found == nil || strings.Contains(line, ", section ") || strings.Contains(line, ", comdat") {
			out.WriteString(line)
			continue
		}
		contents := `c"` + strings.Repeat(`\01`, globalGuardSize) + `"`
		if strings.HasSuffix(splitOperands(line)[0], " zeroinitializer") {
			contents = "zeroinitializer"
		}
		align := "16"
		if given := alignment().FindStringSubmatch(line); given != nil {
			align = given[1]
		}
		before := addZone(found[2], contents, align)
		out.WriteString(line)
		after := addZone(found[2], contents, "1")
		// Passing the variable too keeps the optimiser from making another kind of it.
		fmt.Fprintf(&calls, "  call void @wrun_check_global(ptr %s, ptr %s, ptr %s, i64 %d)\n", before, found[1], after, globalGuardSize)
	}
	if zones == 0 {
		return ir
	}
	out.WriteString("declare void @wrun_check_global(ptr, ptr, ptr, i64) nounwind\n")
	fmt.Fprintf(&out, "define internal void @wrun.guard() {\n%s  ret void\n}\n", &calls)
	return addConstructor(out.String(), "@wrun.guard")
}

// addConstructor has a function run before the program's own constructors.
func addConstructor(ir, function string) string {
	const list = "@llvm.global_ctors = appending global [%d x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr %s, ptr null }"
	found := constructors().FindStringSubmatch(ir)
	if found == nil {
		return ir + fmt.Sprintf(list, 1, function) + "]\n"
	}
	count, _ := strconv.Atoi(found[1])
	return strings.Replace(ir, found[0], fmt.Sprintf(list, count+1, function)+", ", 1)
}

// MarkProducer puts a word before the name of the compiler in the debug information.
func MarkProducer(ir, word string) string {
	return strings.ReplaceAll(ir, `, producer: "`, `, producer: "`+word+" ")
}
