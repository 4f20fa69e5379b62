package llvmir

import (
	"strings"

	"wrun/internal/pattern"
)

const valueName = `%(?:"[^"]*"|[\w.$-]+)`

var (
	localValue  = pattern.New(valueName)
	newVariable = pattern.New(`^  (` + valueName + `) = alloca `)
	elementOf   = pattern.New(`^  (` + valueName + `) = getelementptr [^@]*?, ptr (` + valueName + `)`)
	// The groups are the instruction, what it loads or stores, and its address if that is a local value.
	plainAccess = pattern.New(`^(  (?:` + valueName + ` = load|store) )(.*), ptr (?:(` + valueName + `)|@|getelementptr|inttoptr)`)
	blockAccess = pattern.New(`^  call void @llvm\.mem(?:cpy|move|set)\.`)
	// None of these gives a variable's address to MPI.
	harmlessUse = pattern.New(`^\s+#dbg_|call .*(?:@llvm\.|@_ZN?K?St)`)
)

// KeepAccesses makes volatile the loads and stores that could be of a window or of an MPI call's buffer,
// so that the optimiser neither drops, moves nor invents one. Variables whose address goes nowhere,
// and pointers themselves, may still live in registers.
func KeepAccesses(ir string) string {
	return editFunctions(ir, func(lines []string) []string {
		if stdFunction.MatchString(lines[0]) {
			return lines
		}
		isPrivate := privateAddresses(lines)
		for i, line := range lines {
			if found := plainAccess().FindStringSubmatch(line); found != nil {
				switch first, _, _ := strings.Cut(found[2], " "); first {
				case "ptr", "volatile", "atomic":
				default:
					if !isPrivate(found[3]) {
						lines[i] = found[1] + "volatile " + line[len(found[1]):]
					}
				}
			} else if blockAccess.MatchString(line) && !copiesPrivately(line, isPrivate) {
				lines[i] = strings.Replace(line, "i1 false)", "i1 true)", 1)
			}
		}
		return lines
	})
}

// copiesPrivately reports whether a memcpy, memmove or memset touches only private variables and constants.
func copiesPrivately(line string, isPrivate func(string) bool) bool {
	_, arguments, _ := strings.Cut(line, "(")
	for _, operand := range splitOperands(arguments) {
		if strings.HasPrefix(operand, "ptr ") && !strings.Contains(operand, "@__const.") && !isPrivate(localValue().FindString(operand)) {
			return false
		}
	}
	return true
}

// privateAddresses tells which values point into a variable whose address the function passes to no one.
func privateAddresses(lines []string) func(value string) bool {
	variables := map[string]string{}
	escaped := map[string]bool{}
	for _, line := range lines {
		if found := newVariable().FindStringSubmatch(line); found != nil {
			variables[found[1]] = found[1]
			continue
		}
		if found := elementOf().FindStringSubmatch(line); found != nil {
			variables[found[1]] = variables[found[2]]
			continue
		}
		if found := plainAccess().FindStringSubmatch(line); found != nil {
			line = found[2]
		} else if harmlessUse.MatchString(line) {
			continue
		}
		for _, value := range localValue().FindAllString(line, -1) {
			escaped[variables[value]] = true
		}
	}
	return func(value string) bool { return variables[value] != "" && !escaped[variables[value]] }
}
