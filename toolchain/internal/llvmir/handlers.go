package llvmir

import (
	"strings"

	"wrun/internal/pattern"
)

var (
	outermostSwitch = pattern.New(`^  (` + valueName + `) = catchswitch within none `)
	catchPad        = pattern.New(`^  (` + valueName + `) = catchpad within (` + valueName + `) `)
	catchReturn     = pattern.New(`^  catchret from (` + valueName + `) to label %(\S+?),?(?: |$)`)
)

// handlerLines reports which of a function's lines are in a catch block or a cleanup.
func handlerLines(lines []string) []bool {
	blockOf := make([]string, len(lines))
	successors := map[string][]string{}
	outermost := map[string]bool{} // catchswitches and their pads
	block := ""
	if found := labelLine().FindStringSubmatch(lines[1]); found != nil {
		block = found[1]
	}
	pending := []string{block}
	for i, line := range lines {
		if found := labelLine().FindStringSubmatch(line); found != nil {
			block = found[1]
		} else if found := outermostSwitch().FindStringSubmatch(line); found != nil {
			outermost[found[1]] = true
		} else if found := catchPad().FindStringSubmatch(line); found != nil {
			outermost[found[1]] = outermost[found[2]]
		} else if found := catchReturn().FindStringSubmatch(line); found != nil && outermost[found[1]] {
			pending = append(pending, found[2])
		} else {
			ordinary, _, _ := strings.Cut(line, " unwind label ")
			for _, found := range labelUse().FindAllStringSubmatch(ordinary, -1) {
				successors[block] = append(successors[block], found[1])
			}
		}
		blockOf[i] = block
	}
	isOrdinary := map[string]bool{}
	for len(pending) > 0 {
		block, pending = pending[0], pending[1:]
		if !isOrdinary[block] {
			isOrdinary[block] = true
			pending = append(pending, successors[block]...)
		}
	}
	inHandler := make([]bool, len(lines))
	for i, block := range blockOf {
		inHandler[i] = !isOrdinary[block]
	}
	return inHandler
}
