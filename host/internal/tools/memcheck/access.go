package memcheck

import (
	"fmt"

	"wrun/host/internal/job"
	"wrun/host/internal/module/rewrite"
)

// access is one use of some bytes, by an instruction or by a call.
type access struct {
	span
	site   job.Site
	writes bool
	by     string // the call, or "" for a load or a store
}

func (a access) name() string {
	switch {
	case a.by != "":
		return a.by
	case a.writes:
		return "a store"
	}
	return "a load"
}

func (a access) verb() string {
	if a.writes {
		return a.name() + " writes"
	}
	return a.name() + " reads"
}

// permits reports whether an instruction may touch some bytes, and makes a finding if not.
func (c *Checker) permits(bytes span, writes bool, probe rewrite.Probe) bool {
	bad := c.firstBad(bytes, probe.InLeaf())
	if bad == bytes.hi {
		return true
	}
	// The C library reads strings a whole word at a time.
	isWordOfString := probe.InLibrary() && !writes && bytes.size() <= 2*word && bad > bytes.lo
	if !isWordOfString && !c.findings.repeatsAt(probe, c.Guest.Caller()) {
		a := access{span: bytes, site: c.siteOf(probe), writes: writes}
		if a.site != job.Site(probe.Offset()) {
			a.by = c.calleeOr(a.site, "")
		}
		c.reportAccess(a, bad)
	}
	return false
}

// firstBad returns the first byte that is forbidden or in a frame that has returned, or else the end.
func (c *Checker) firstBad(bytes span, inLeaf bool) int {
	bad := c.shadow.first(bytes, rewrite.Forbidden)
	if t := c.Guest.Thread(); bytes.lo < t.Pointer && bytes.lo >= t.End && !inLeaf {
		below := span{bytes.lo, min(bad, t.Pointer)}
		if dead := c.shadow.first(below, rewrite.Dead); dead < below.hi {
			return dead
		}
	}
	return bad
}

// Transferred checks bytes that a read or a write of a file has moved, for the user's call at a site.
func (c *Checker) Transferred(addr, size int, writes bool, site job.Site) {
	if a := (access{span: c.inMemory(uint64(addr), uint64(size)), site: site, writes: writes}); c.shadow.any(a.span, rewrite.Watched-1) {
		a.by = c.calleeOr(site, "a call")
		c.accessed(a)
	}
}

// accessed checks an access by the host. From then on its bytes count as set.
func (c *Checker) accessed(a access) {
	if bad := c.firstBad(a.span, false); bad == a.hi {
		c.shadow.set(a.span)
	} else if !c.findings.repeats(job.OverrunKind, a.site) {
		c.reportAccess(a, bad)
	}
}

// ReadStdin takes a read of the standard input, for the user's call at a site.
func (c *Checker) ReadStdin(site job.Site) {
	if c.Rank != 0 {
		c.Report(job.StdinKind, "note: only rank 0 has a standard input, and the others read nothing", "read on rank 0, and pass the values on with MPI_Bcast",
			site, c.calleeOr(site, "a call")+" reads it")
	}
}

// Set notes that the host has stored in some bytes.
func (c *Checker) Set(addr, size int) { c.shadow.set(c.inMemory(uint64(addr), uint64(size))) }

// reportAccess words an access whose first wrong byte is bad.
func (c *Checker) reportAccess(a access, bad int) {
	if c.shadow[bad]&rewrite.Forbidden == 0 {
		c.reportDead(a, bad)
		return
	}
	o := c.objectAt(a.lo, a.site)
	if o == nil {
		o = c.objectNear(bad, a.site)
	}
	const stayWithin = "stay within its bytes, or give it more"
	if o == nil {
		c.report(job.OverrunKind, a.name()+" goes past the end of a variable", stayWithin, a.site, c.row(a.site, a.verb()+" bytes that belong to none"))
		return
	}
	if b := o.block; b != nil && b.isBlamed {
		return
	} else if b != nil {
		b.isBlamed = true
	}
	rows := append([]job.Row{c.row(a.site, fmt.Sprintf("%s %s of %s", a.verb(), byteRange(a.lo-o.lo, a.hi-o.lo), o.name))}, o.history...)
	switch {
	case o.block != nil && o.block.isFreed:
		c.report(job.DanglingKind, a.name()+" uses a block that has been freed", "free it only after its last use", a.site, rows...)
	case bad < o.lo:
		c.report(job.OverrunKind, a.name()+" goes before the start of "+o.noun, stayWithin, a.site, rows...)
	default:
		c.report(job.OverrunKind, a.name()+" goes past the end of "+o.noun, stayWithin, a.site, rows...)
	}
}

const outliveTheCall = "give it a longer life: declare it in the caller, or allocate it"

func (c *Checker) reportDead(a access, bad int) {
	rows := []job.Row{c.row(a.site, a.verb()+" it")}
	if o := c.deadVariable(bad); o != nil {
		rows = append(rows, o.history...)
	}
	c.report(job.DanglingKind, a.name()+" uses a local variable whose function has returned", outliveTheCall, a.site, rows...)
}

func (c *Checker) load(bytes span, probe rewrite.Probe) rewrite.Origin {
	if !c.permits(bytes, false, probe) || !c.shadow.all(bytes, rewrite.Unset) {
		return 0
	}
	return c.originAt(bytes.lo, c.siteOf(probe))
}

func (c *Checker) store(bytes span, origin rewrite.Origin, probe rewrite.Probe) {
	switch {
	case !c.permits(bytes, true, probe):
	case origin == 0:
		c.shadow.set(bytes)
	default:
		c.carry(bytes, origin)
	}
}

func (c *Checker) copy(to span, source uint64, probe rewrite.Probe) {
	type carried struct {
		span
		origin rewrite.Origin
	}
	var unset []carried
	from := c.inMemory(source, uint64(to.size()))
	if source != rewrite.NoSource && c.permits(from, false, probe) {
		c.shadow.stretches(from, rewrite.Unset, func(s span) bool {
			unset = append(unset, carried{span{s.lo - from.lo + to.lo, s.hi - from.lo + to.lo}, c.originAt(s.lo, c.siteOf(probe))})
			return len(unset) < maxGaps
		})
	}
	permitted := c.permits(to, true, probe)
	c.shadow.set(to)
	for i := 0; permitted && i < len(unset); i++ {
		c.carry(unset[i].span, unset[i].origin)
	}
}

// declare does for a large local variable what the guest does for the others.
func (c *Checker) declare(bytes span) {
	c.shadow.mark(span{max(bytes.lo-rewrite.LocalGuard, 0), bytes.lo}, rewrite.Forbidden)
	c.shadow.mark(bytes, rewrite.Unset)
	c.shadow.mark(c.inMemory(uint64(bytes.hi), rewrite.LocalGuard), rewrite.Forbidden)
}

// retire takes a part of the stack that a function gives up.
func (c *Checker) retire(bytes span) {
	c.checkNotLent(bytes, "goes out of scope", nil)
	c.shadow.mark(bytes, rewrite.Dead)
}

func byteRange(lo, hi int) string {
	switch {
	case hi-lo == 1:
		return fmt.Sprintf("byte %d", lo)
	case lo < 0:
		return fmt.Sprintf("bytes %d to %d", lo, hi-1)
	}
	return fmt.Sprintf("bytes %d-%d", lo, hi-1)
}

func byteCount(n int) string {
	if n == 1 {
		return "1 byte"
	}
	return fmt.Sprintf("%d bytes", n)
}
