// Package memcheck finds the faults of one rank's use of its memory: accesses outside a block or a variable, uses of
// what has been freed or never set, and buffers that do not fit their MPI call.
//
// The rank's own code looks at a shadow byte for each byte that it accesses, and comes here only when that is
// remarkable: see package rewrite. The guest can write its shadow and make any request, so nothing here trusts either.
package memcheck

import (
	"wrun/host/internal/job"
	"wrun/host/internal/module/debuginfo"
	"wrun/host/internal/module/rewrite"
)

// Guest is the running instance of a checked module.
type Guest interface {
	Memory() []byte
	// Thread returns the one that is running, and ThreadAt the one whose stack holds an address, if one does.
	Thread() Thread
	ThreadAt(addr int) (Thread, bool)
	// Caller reads rewrite.CallerExport.
	Caller() job.Site
}

// Thread describes a thread's stack. All is 0 if the module has none.
type Thread struct {
	Number            job.Thread
	End, Pointer, Top int
	Link              int // the value of rewrite.FrameExport
}

// Config describes a rank to its checker.
type Config struct {
	Rank   job.Rank
	Guest  Guest
	Debug  *debuginfo.Info
	Shadow []byte // all that the guest's memory can grow to
	// Quarantine is how many bytes of freed blocks are kept from being used again.
	Quarantine int
}

// Checker belongs to its rank's task.
type Checker struct {
	Config
	shadow shadow
	heap   heap
	loans  loans
	unset  unsetValues
	fitted [fittedSites]fit

	findings findings
}

// New returns the checker of a rank that has not started.
func New(cfg Config) *Checker {
	return &Checker{Config: cfg, shadow: cfg.Shadow}
}

// span is the bytes from lo up to hi.
type span struct{ lo, hi int }

func (s span) size() int { return s.hi - s.lo }

func (s span) holds(addr int) bool { return addr >= s.lo && addr < s.hi }

// inMemory returns as much of a range as lies in the rank's memory.
func (c *Checker) inMemory(addr, size uint64) span {
	end := uint64(len(c.Guest.Memory()))
	lo := min(addr, end)
	return span{int(lo), int(lo + min(size, end-lo))}
}

// Serve answers a call of rewrite.CheckName.
func (c *Checker) Serve(request rewrite.Request, a, b, third uint64, probe rewrite.Probe) uint64 {
	bytes := c.inMemory(a, b)
	switch request {
	case rewrite.IsChecked:
		return 1
	case rewrite.Allocated, rewrite.AllocatedZeros:
		c.allocated(bytes, int(third), request == rewrite.AllocatedZeros)
	case rewrite.Freed:
		return uint64(c.freed(int(a)))
	case rewrite.BlockSize:
		return uint64(c.heap.sizeOf(int(a)))
	case rewrite.Forbid:
		c.shadow.mark(bytes, rewrite.Forbidden)
	case rewrite.CountAsSet:
		c.shadow.set(bytes)
	case rewrite.NewStack:
		c.newStack(bytes)
	case rewrite.Load:
		return uint64(c.load(bytes, probe))
	case rewrite.Store:
		c.store(bytes, rewrite.Origin(third), probe)
	case rewrite.Copy:
		c.copy(bytes, third, probe)
	case rewrite.Decide, rewrite.Address:
		c.used(rewrite.Origin(a), request, probe)
	case rewrite.Declare:
		c.declare(bytes)
	case rewrite.Retire:
		c.retire(bytes)
	default: // the business of the recorder, or of the checker of races
	}
	return 0
}

// siteOf gives what happens in a library to the user's call, unless the user's code was inlined there.
func (c *Checker) siteOf(probe rewrite.Probe) job.Site {
	own := job.Site(probe.Offset())
	if probe.InLibrary() && c.Debug.Line(own) == 0 {
		return c.Guest.Caller()
	}
	return own
}

// View returns the rank's memory, for showing its variables.
func (c *Checker) View() debuginfo.Memory {
	return debuginfo.Memory{Bytes: c.Guest.Memory(), IsUnset: func(addr, size int) bool {
		bytes := c.inMemory(uint64(addr), uint64(size))
		return c.shadow.all(bytes, rewrite.Unset) && !c.isErrorCode(c.unset.carriedAt(c.shadow, addr))
	}}
}

// calls returns a thread's functions of the user's that have not returned. The innermost is at a site, if that is in it.
func (c *Checker) calls(t Thread, site job.Site) []debuginfo.Call {
	calls := debuginfo.Calls(c.View(), t.Link)
	if len(calls) > 0 && t.Number == c.Guest.Thread().Number && c.Debug.InOneFunction(site, calls[0].Site) {
		calls[0].Site = site
	}
	return calls
}
