package llvmir

import (
	"fmt"
	"slices"
	"strings"

	"wrun/internal/pattern"
)

// poolSize is how many calls of one procedure can be under way at once, of those that pass on an internal procedure.
const poolSize = 128

var (
	// The groups are the trampoline, the internal procedure, its host's variables and the rest of the line.
	initTrampoline   = pattern.New(`^  call void @llvm\.init\.trampoline\(ptr (%\d+), ptr (@\S+), ptr (%\d+)\)(.*)$`)
	adjustTrampoline = pattern.New(`^  (%\d+) = call ptr @llvm\.adjust\.trampoline\(ptr (%\d+)\)`)
)

// replaceTrampolines lets internal procedures be passed as arguments and be pointed to.
//
// Such a procedure takes its host's variables as a hidden argument. Natively a trampoline, written on the stack at
// run time, supplies that. WebAssembly cannot write code, so each gets a pool of thunks, each of which supplies
// the argument from its own slot of an array. Every call of the host that is under way has one thunk.
func replaceTrampolines(ir string) string {
	if !strings.Contains(ir, "@llvm.init.trampoline") {
		return ir
	}
	var targets []string // a pool's number is its index
	ir = editFunctions(ir, func(lines []string) []string {
		first := len(targets)
		var body []string
		for _, line := range lines[1:] {
			if found := initTrampoline().FindStringSubmatch(line); found != nil {
				if !slices.Contains(targets[first:], found[2]) {
					targets = append(targets, found[2])
				}
				pool := first + slices.Index(targets[first:], found[2])
				line = fmt.Sprintf("  call void @pool.%[1]d.take(ptr %[2]s, i64 %%depth.%[1]d, ptr %[3]s)%[4]s", pool, found[1], found[3], found[4])
			} else if found := adjustTrampoline().FindStringSubmatch(line); found != nil {
				line = fmt.Sprintf("  %s = load ptr, ptr %s, align 1", found[1], found[2])
			}
			body = append(body, line)
		}
		return countDepths(lines[0], body, first, len(targets))
	})
	var pools strings.Builder
	for pool, target := range targets {
		writePool(&pools, pool, findDefinition(ir, target))
	}
	return strings.ReplaceAll(ir, "ptr nest ", "ptr ") + pools.String()
}

// countDepths makes a function count its calls that are under way, in each of its pools.
func countDepths(head string, body []string, first, end int) []string {
	var entry, exit []string
	for pool := first; pool < end; pool++ {
		entry = append(entry,
			fmt.Sprintf("  %%depth.%[1]d = load i64, ptr @pool.%[1]d.depth", pool),
			fmt.Sprintf("  %%deeper.%[1]d = add i64 %%depth.%[1]d, 1", pool),
			fmt.Sprintf("  store i64 %%deeper.%[1]d, ptr @pool.%[1]d.depth", pool))
		exit = append(exit, fmt.Sprintf("  store i64 %%depth.%[1]d, ptr @pool.%[1]d.depth", pool))
	}
	lines := append([]string{head}, entry...)
	for _, line := range body {
		if strings.HasPrefix(line, "  ret ") {
			lines = append(lines, exit...)
		}
		lines = append(lines, line)
	}
	return lines
}

func findDefinition(ir, name string) *signature {
	for line := range strings.Lines(ir) {
		if strings.HasPrefix(line, "define ") && strings.Contains(line, " "+name+"(") {
			return parseSignature(line)
		}
	}
	return nil
}

// poolText has the number of the pool, its size, and the list of its thunks.
const poolText = `
@pool.%[1]d.depth = internal global i64 0
@pool.%[1]d.hosts = internal global [%[2]d x ptr] zeroinitializer
@pool.%[1]d.thunks = internal constant [%[2]d x ptr] [%[3]s]
define internal void @pool.%[1]d.take(ptr %%trampoline, i64 %%depth, ptr %%host) {
  %%full = icmp uge i64 %%depth, %[2]d
  br i1 %%full, label %%fail, label %%take
fail:
  call void @wrun_f_no_thunk(i32 %[2]d) cold
  unreachable
take:
  %%slot = getelementptr ptr, ptr @pool.%[1]d.hosts, i64 %%depth
  store ptr %%host, ptr %%slot
  %%entry = getelementptr ptr, ptr @pool.%[1]d.thunks, i64 %%depth
  %%thunk = load ptr, ptr %%entry
  store ptr %%thunk, ptr %%trampoline, align 1
  ret void
}
`

func writePool(out *strings.Builder, pool int, target *signature) {
	host := slices.IndexFunc(target.operands, func(o operand) bool { return strings.Contains(o.attributes, " nest") })
	thunk := signature{before: "define internal ", result: target.result, after: ") {"}
	thunk.operands = slices.Delete(slices.Clone(target.operands), host, host+1)
	call := signature{before: "  %returned = call ", result: target.result, name: target.name, after: ") noinline"}
	call.operands = slices.Clone(target.operands)
	call.operands[host] = operand{kind: "ptr", value: "%host"}
	returned := target.result + " %returned"
	if target.result == "void" {
		call.before = "  call "
		returned = "void"
	}
	var thunks []string
	for i := range poolSize {
		thunk.name = fmt.Sprintf("@pool.%d.thunk.%d", pool, i)
		thunks = append(thunks, "ptr "+thunk.name)
		fmt.Fprintf(out, "%s\n  %%host = load ptr, ptr getelementptr (ptr, ptr @pool.%d.hosts, i64 %d)\n", &thunk, pool, i)
		fmt.Fprintf(out, "%s\n  ret %s\n}\n", &call, returned)
	}
	fmt.Fprintf(out, poolText, pool, poolSize, strings.Join(thunks, ", "))
}
