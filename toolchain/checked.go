package toolchain

import (
	"fmt"
	"slices"
	"strings"

	"wrun/abi"
	"wrun/toolchain/internal/llvmir"
)

// keepLinesApart stops the optimiser from making one instruction of like ones in two branches, which has neither's line.
var keepLinesApart = []string{"-mllvm", "-simplifycfg-hoist-common=false", "-mllvm", "-simplifycfg-sink-common=false", "-mllvm", "-enable-tail-merge=false"}

// addSanitizers takes the list of -fsanitize. wrun's own checks stand in for those of memory and of races.
func (inv *invocation) addSanitizers(list string) error {
	for name := range strings.SplitSeq(list, ",") {
		switch name {
		case "address", "memory", "thread":
			inv.exact = true
			inv.sanitized = true
		case "leak":
			return fmt.Errorf("there is no -fsanitize=%s: wrun does not look for blocks that are never freed", name)
		default:
			inv.flags = append(inv.flags, "-fsanitize="+name)
		}
	}
	return nil
}

// lastFlag returns the last of the user's flags that starts with a prefix, or "".
func (inv *invocation) lastFlag(prefix string) string {
	for _, flag := range slices.Backward(inv.flags) {
		if strings.HasPrefix(flag, prefix) {
			return flag
		}
	}
	return ""
}

var fullDebugFlag = oneOf(`-g(gdb|dwarf.*)?[23]?`)

// showsVariables reports whether reports are to show the variables of this build.
func (inv *invocation) showsVariables() bool {
	return inv.exact || inv.lastFlag("-O") == "-O0" && slices.ContainsFunc(inv.flags, fullDebugFlag.MatchString)
}

// prepareForReports edits a unit's IR for the checker and for reports, and returns more flags for the optimiser.
func (inv *invocation) prepareForReports(ir string) (string, []string) {
	switch {
	case inv.exact:
		mark := abi.ProducerChecked
		if inv.sanitized {
			mark = abi.ProducerSanitized
		}
		ir = llvmir.KeepAccesses(ir)
		ir = llvmir.DescribeLocals(ir)
		ir = llvmir.MarkRelaxedAtomics(ir)
		ir = llvmir.GuardGlobals(ir)
		return llvmir.MarkProducer(ir, mark), keepLinesApart
	case inv.showsVariables():
		return llvmir.MarkProducer(ir, abi.ProducerUnoptimized), nil
	}
	return ir, nil
}
