package llvmir

import (
	"fmt"
	"slices"
	"strings"

	"wrun/internal/pattern"
)

// FromFlang turns the IR that flang emits for AArch64 Linux into IR for wasm64. The two lay out data alike.
// They differ in how values are passed, and in what WebAssembly lacks: common symbols and trampolines.
func FromFlang(ir string) string {
	ir = dropTarget(ir)
	ir = narrowMain(ir)
	ir = referToCommonBlocks(ir)
	ir = replaceTrampolines(ir)
	ir = replaceIntrinsics(ir)
	ir = checkAllocations(ir)
	ir = passValuesAsC(ir)
	ir = declareAsCalled(ir)
	ir = editFunctions(ir, forgetAliasing)
	return editFunctions(ir, keepNullAccesses)
}

var (
	targetLine       = pattern.New(`(?m)^target (?:datalayout|triple) = .*\n`)
	targetAttributes = pattern.New(` "(?:target-cpu|target-features|tune-cpu)"="[^"]*"`)
)

func dropTarget(ir string) string {
	ir = targetLine().ReplaceAllString(ir, "")
	ir = targetAttributes().ReplaceAllString(ir, " nounwind")
	// Without this a line table leaves out most procedures' names, and a trace would show _QMgridPstep for step.
	return strings.Replace(ir, "emissionKind: LineTablesOnly", "emissionKind: LineTablesOnly, debugInfoForProfiling: true", 1)
}

var wideMain = pattern.New(`(?ms)^define i64 @main\(.*?^\}`)

// narrowMain undoes what -fdefault-integer-8 does to C's int in main.
func narrowMain(ir string) string {
	return wideMain().ReplaceAllStringFunc(ir, func(main string) string { return strings.ReplaceAll(main, "i64 ", "i32 ") })
}

var narrowRound = pattern.New(`(?m)^  %(\d+) = call ([a-z ]*)i32 @llvm\.lround\.i32\.(.*)$`)

// replaceIntrinsics replaces those that LLVM gets wrong for wasm64, or does not have. declareAsCalled declares what it calls.
func replaceIntrinsics(ir string) string {
	// LLVM would call lround as if long had 32 bits.
	ir = narrowRound().ReplaceAllString(ir, "  %rounded.$1 = call ${2}i64 @llvm.lround.i64.$3\n  %$1 = trunc i64 %rounded.$1 to i32")
	return strings.ReplaceAll(ir, "call void @llvm.set.rounding(", "call void @wrun_f_set_rounding(")
}

const checkedMalloc = `
define internal noalias ptr @malloc.checked(i64 %size) alwaysinline {
  %memory = call ptr @malloc(i64 %size)
  %failed = icmp eq ptr %memory, null
  br i1 %failed, label %fail, label %done
fail:
  call void @wrun_f_no_memory(i64 %size) cold
  unreachable
done:
  ret ptr %memory
}
`

// checkAllocations ends the rank when there is no memory for a temporary or an automatic array, which flang takes for granted.
func checkAllocations(ir string) string {
	// A declaration that comes from the program's own interface to malloc has debug information.
	if !strings.Contains(ir, "\ndeclare ptr @malloc(i64)\n") {
		return ir
	}
	return strings.ReplaceAll(ir, " = call ptr @malloc(", " = call ptr @malloc.checked(") + checkedMalloc
}

var aliasing = strings.NewReplacer(" noalias", "", " captures(none)", "")

// forgetAliasing drops flang's promise that a dummy argument is reached through no other pointer. MPI reaches
// windows and the buffers of nonblocking calls in just that way, and the optimiser would keep their old
// values across a fence or a wait. Within loops, flang's type tags still tell the arguments apart.
func forgetAliasing(lines []string) []string {
	lines[0] = aliasing.Replace(lines[0])
	return lines
}

// keepNullAccesses stops the optimiser from dropping an access through a null pointer, which is to trap.
func keepNullAccesses(lines []string) []string {
	head := parseSignature(lines[0])
	head.after = ") null_pointer_is_valid" + head.after[len(")"):]
	lines[0] = head.String()
	return lines
}

// variadics are the functions of the C library that take any number of arguments, with the number that is fixed.
// An interface in Fortran cannot say so, and natively it makes no difference.
var variadics = map[string]int{
	"@printf": 1, "@fprintf": 2, "@dprintf": 2, "@sprintf": 2, "@snprintf": 3, "@asprintf": 2,
	"@scanf": 1, "@fscanf": 2, "@sscanf": 2, "@open": 2, "@openat": 3, "@fcntl": 2, "@ioctl": 2,
}

// declareAsCalled declares each external procedure with the type of its longest call, and pads its other calls.
//
// With an implicit interface, flang takes the type from the first mention: it has no arguments if that only passes
// the procedure on, and a character argument adds its length to some calls. LLVM would drop the arguments beyond it.
func declareAsCalled(ir string) string {
	lines := strings.Split(ir, "\n")
	signatures := make([]*signature, len(lines))
	longest := map[string]*signature{}
	defined := map[string]bool{}
	var callees []string
	for i, line := range lines {
		s := parseSignature(line)
		// OpenMP's runtime is declared rightly.
		if s == nil || !strings.HasPrefix(s.name, "@") || strings.HasPrefix(s.name, "@__kmpc_") {
			continue
		}
		signatures[i] = s
		switch earlier := longest[s.name]; {
		case s.isDefinition():
			defined[s.name] = true
		case s.isDeclaration():
		case earlier == nil:
			callees = append(callees, s.name)
			longest[s.name] = s
		case len(s.operands) > len(earlier.operands):
			longest[s.name] = s
		}
	}
	for i, s := range signatures {
		switch {
		case s == nil || defined[s.name]:
		case longest[s.name] == nil:
			// Optimisation may yet make a direct call of it, from which LLVM will then take the type.
			lines[i] = fmt.Sprintf(`declare void %s(...) "no-prototype"`, s.name)
		case s.isDeclaration():
			lines[i] = ""
		case variadics[s.name] > 0:
			s.result += " (" + strings.Join(parameterTypes(longest[s.name]), ", ") + ")"
			lines[i] = s.String()
		default:
			for _, missing := range longest[s.name].operands[len(s.operands):] {
				s.operands = append(s.operands, operand{kind: missing.kind, value: "zeroinitializer"})
			}
			lines[i] = s.String()
		}
	}
	for _, name := range callees {
		if !defined[name] {
			result, _ := cutType(longest[name].result)
			lines = append(lines, fmt.Sprintf("declare %s %s(%s)", result, name, strings.Join(parameterTypes(longest[name]), ", ")))
		}
	}
	return strings.Join(lines, "\n") + "\n"
}

// parameterTypes gives the parameters of the function that a call calls.
func parameterTypes(call *signature) []string {
	var types []string
	for _, argument := range call.operands {
		types = append(types, argument.kind)
	}
	if fixed := variadics[call.name]; fixed > 0 {
		return slices.Concat(types[:min(fixed, len(types))], []string{"..."})
	}
	return types
}
