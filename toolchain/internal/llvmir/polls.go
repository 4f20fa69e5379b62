package llvmir

import (
	"slices"
	"strings"

	"wrun/internal/pattern"
)

// barrier emits no code, but the optimiser must assume that it changes any
// memory whose address has escaped. A call would not do: in a catch block LLVM takes an unmarked one for unreachable.
const barrier = `  fence syncscope("singlethread") seq_cst`

var (
	labelLine   = pattern.New(`^("[^"]*"|[\w.$-]+):`)
	labelUse    = pattern.New(`label %("[^"]*"|[\w.$-]+)`)
	stdFunction = pattern.New(`@_ZN?K?St`)
	// A step is a store to a variable, or a call of an iterator's operator++.
	step       = pattern.New(`^\s+(?:store .*, ptr|.*call .*@_Z\w*pp\w*\(ptr[^%]*) ([%@][\w.]+)`)
	comparison = pattern.New(`= [if]cmp `)
	arithmetic = pattern.New(`= (add|sub|getelementptr|.*call .*@_Z\w*pp)`)
)

type block struct {
	name    string
	lines   []string
	targets []int // the blocks that it may branch to
}

// KeepPolls makes every loop that could be waiting for another rank read memory
// afresh on each turn, as unoptimised code does.
//
// The only loops left alone are counted ones with one way out. They end whatever
// memory holds, so they cannot be waiting, and they are the ones that vectorise.
// The IR must have its value names.
func KeepPolls(ir string) string {
	return editFunctions(ir, func(lines []string) []string {
		if stdFunction.MatchString(lines[0]) {
			return lines
		}
		blocks := splitBlocks(lines)
		// Every cycle has a branch to a block that is not later in the text.
		latches := map[int]int{}
		for i, b := range blocks {
			for _, target := range b.targets {
				if target <= i {
					latches[target] = i
				}
			}
		}
		var out []string
		for i, b := range blocks {
			if latch, isLoop := latches[i]; isLoop && !isCounted(blocks, i, latch) {
				b.lines = withBarrier(b.lines)
			}
			out = append(out, b.lines...)
		}
		return out
	})
}

func splitBlocks(lines []string) []block {
	blocks := []block{{}}
	index := map[string]int{}
	for _, line := range lines {
		if label := labelLine().FindStringSubmatch(line); label != nil {
			index[label[1]] = len(blocks)
			blocks = append(blocks, block{name: label[1]})
		}
		last := &blocks[len(blocks)-1]
		last.lines = append(last.lines, line)
	}
	for i := range blocks {
		for _, line := range blocks[i].lines {
			for _, use := range labelUse().FindAllStringSubmatch(line, -1) {
				// Clang's cleanup code names this block for cases that cannot occur.
				if target, known := index[use[1]]; known && use[1] != "unreachable" {
					blocks[i].targets = append(blocks[i].targets, target)
				}
			}
		}
	}
	return blocks
}

// Only the compiler's own blocks start so: an array's initialiser, or where an exception lands.
var mustComeFirst = pattern.New(` = (?:phi|catchswitch|catchpad|cleanuppad) `)

// withBarrier adds the barrier to a loop's first block.
func withBarrier(lines []string) []string {
	if len(lines) < 2 || mustComeFirst.MatchString(lines[1]) {
		return lines
	}
	return slices.Insert(slices.Clone(lines), 1, barrier)
}

func isCounted(blocks []block, head, latch int) bool {
	isWorksharing := strings.HasPrefix(blocks[latch].name, "omp.inner.for.inc")
	return countExits(blocks, head, latch) == 1 && (isWorksharing || isCountedFor(blocks, head, latch))
}

func (b block) text() string { return strings.Join(b.lines, "\n") }

// isCountedFor reports whether the blocks from head to latch are a for statement
// whose test reads a variable that only its increment changes.
func isCountedFor(blocks []block, head, latch int) bool {
	increment := blocks[latch]
	if !strings.HasPrefix(increment.name, "for.inc") || !slices.ContainsFunc(increment.lines, arithmetic.MatchString) {
		return false
	}
	// A test with && or || goes on in other blocks, and so its first does not leave the loop.
	leaves := func(target int) bool {
		return target > latch || strings.HasPrefix(blocks[target].name, "for.cond.cleanup")
	}
	test := blocks[head].text()
	if !slices.ContainsFunc(blocks[head].targets, leaves) || len(comparison().FindAllString(test, 2)) > 1 {
		return false
	}
	for _, variable := range stepped(increment) {
		steps := func(b block) bool { return slices.Contains(stepped(b), variable) }
		isTested := strings.Contains(test, variable+",") || strings.Contains(test, variable+")")
		if isTested && !slices.ContainsFunc(blocks[head:latch], steps) {
			return true
		}
	}
	return false
}

func countExits(blocks []block, head, latch int) int {
	exits := 0
	for _, b := range blocks[head : latch+1] {
		if len(b.targets) == 0 {
			exits++
		}
		for _, target := range b.targets {
			if target < head || target > latch {
				exits++
			}
		}
	}
	return exits
}

func stepped(b block) []string {
	var variables []string
	for _, line := range b.lines {
		if found := step().FindStringSubmatch(line); found != nil {
			variables = append(variables, found[1])
		}
	}
	return variables
}
