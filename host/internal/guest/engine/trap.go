package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"wrun/abi"
	"wrun/host/internal/guest/memory"
	"wrun/host/internal/job"
	"wrun/host/internal/module/debuginfo"
	"wrun/host/internal/module/rewrite"
)

// redZone is more than a function may use below the stack pointer without moving it.
const redZone = 1024

// stackOverflowed reports whether a thread's stack has passed its end, or one that lies first in memory has run off its start.
func (g *Guest) stackOverflowed() bool {
	if g.stackEnd != 0 {
		return int64(g.stack.Get()) < int64(g.stackEnd+redZone)
	}
	end := int64(g.module.layout.NullGuard + redZone)
	if g.stack == nil || int64(int32(g.stackTop)) <= end {
		return false
	}
	if g.module.layout == abi.Wasm32 {
		return int64(int32(g.stack.Get())) < end
	}
	return int64(g.stack.Get()) < end
}

// refusedAddress returns the address for which a 64-bit guest's own check has made it trap, if one has.
func (g *Guest) refusedAddress() (int64, bool) {
	if g.wasm == nil || g.module.layout == abi.Wasm32 {
		return 0, false
	}
	address := int64(g.wasm.ExportedGlobal(rewrite.FaultExport).Get())
	return address, address != rewrite.NoFault
}

// trapReason puts wazero's error in the words of the user's language.
func (g *Guest) trapReason(err error, stack []debuginfo.Frame) string {
	reason := trapOf(err)
	address, refused := g.refusedAddress()
	switch {
	case g.stackEnd != 0 && g.stackOverflowed():
		size := g.stackTop - g.stackEnd
		return "stack overflow: recursion or local arrays need more than the thread's stack of " + job.Size(size).String()
	case (refused || reason == outOfBounds) && g.stackOverflowed():
		// The rewriter takes a little of the stack's top.
		size := (int(g.stackTop) - g.module.layout.NullGuard + memory.PageSize - 1) &^ (memory.PageSize - 1)
		return "stack overflow: recursion or local arrays need more than the stack's " + job.Size(size).String()
	case refused && address > -abi.NullGuard && address < abi.NullGuard:
		return "memory access through a null pointer"
	case refused:
		return fmt.Sprintf("%s, at the address %#x", outOfBounds, uint64(address))
	case reason == stackOverflow:
		return "stack overflow: the recursion is too deep"
	case reason == unreachable:
		return unreachableReason(stack)
	case reason == invalidTableAccess:
		return "call through a null or invalid function pointer"
	case reason == typeMismatch:
		return "call through a pointer to a function of another type"
	}
	return reason
}

func unreachableReason(stack []debuginfo.Frame) string {
	inside := func(function string) bool {
		return slices.ContainsFunc(stack, func(f debuginfo.Frame) bool { return f.Function == function })
	}
	switch {
	case inside("__assert_fail"):
		return "an assertion failed"
	case inside("abort"):
		return "abort() was called"
	case len(stack) > 0 && strings.HasPrefix(stack[0].Function, rewrite.MismatchPrefix):
		return strings.TrimPrefix(stack[0].Function, rewrite.MismatchPrefix) + " was called with other types than it has: declare it before the call"
	}
	return "unreachable code was reached"
}

var errDeadJump = errors.New("longjmp was called for a function that has already returned")

// uncaught is an exception that has left the guest. It holds the exception's address.
type uncaught uint32

func (uncaught) Error() string { return "an exception was thrown, and nothing caught it" }

// escaped returns the error for what has been thrown out of an export, and sets the site to where that was thrown.
func (g *Guest) escaped() error {
	thrown := g.thrown.Get()
	g.thrown.Set(0)
	g.site.Set(g.wasm.ExportedGlobal(rewrite.ThrownAtExport).Get())
	if rewrite.IsLongjmp(thrown) {
		return errDeadJump
	}
	return uncaught(thrown)
}

// terminate runs the program's terminate handler, which says what was thrown. It returns the error to report.
func (g *Guest) terminate(exception uncaught) error {
	if !g.module.exports(uncaughtExport) {
		return exception
	}
	site := g.site.Get()
	_, err := g.enter(uncaughtExport, uint64(exception))
	if err != nil && trapOf(err) != unreachable {
		return err // the handler has exited, or met a limit
	}
	// It has aborted, as the usual one does. The place to report is that of the throw.
	g.site.Set(site)
	return exception
}

// refusedAllocation says so if the guest's malloc has returned null. Few programs check for that, and they fail later.
func (g *Guest) refusedAllocation() string {
	if !g.module.exports(refusedExport) {
		return ""
	}
	size, err := g.enter(refusedExport)
	switch {
	case err != nil || size == 0:
		return ""
	case int64(size) < 0:
		return fmt.Sprintf("before that, malloc returned null for a size that is negative or has overflowed (%d)", int64(size))
	}
	return fmt.Sprintf("before that, malloc returned null for %s: a rank here has under %s in all",
		job.Size(size), job.Size(g.memory.Capacity()+memory.PageSize))
}
