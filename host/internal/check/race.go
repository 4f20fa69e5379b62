package check

import (
	"fmt"
	"strings"

	"wrun/host/internal/datatype"
	"wrun/host/internal/observe"
	"wrun/host/internal/reduce"
)

// where is the space that two accesses meet in: a rank's memory, or else a shared window's.
type where struct {
	owner  *rank
	window *window
}

func (r *record) party() party { return party{r.rank, r.site, r.call} }

// deed says what an access does, to go after the name of its call if it has one.
func (r *record) deed() string {
	switch verb := map[bool]string{true: "writes", false: "reads"}[r.Writes]; {
	case r.call == "" && r.Writes:
		return "a store writes"
	case r.call == "":
		return "a load reads"
	case r.Atomic && r.Op != 0:
		return fmt.Sprintf("(%s on %s) %s", reduce.OpName(r.Op), datatype.Predefined(r.Element), verb)
	case r.Atomic:
		return fmt.Sprintf("(on %s) %s", datatype.Predefined(r.Element), verb)
	default:
		return verb
	}
}

func (r *record) name() string {
	switch {
	case r.call != "":
		return r.call
	case r.Writes:
		return "a store"
	}
	return "a load"
}

func byteRange(lo, hi int) string {
	if hi-lo == 1 {
		return fmt.Sprintf("byte %d", lo)
	}
	return fmt.Sprintf("bytes %d-%d", lo, hi-1)
}

// describe names bytes by the window that they lie in, or else by the buffer of an access.
func (c *Checker) describe(at where, first *record, lo, hi int) string {
	if at.owner == nil {
		return fmt.Sprintf("%s of the shared window from %s", byteRange(lo, hi), c.findings.placeOf(at.window.made))
	}
	text := byteRange(lo-first.lo, hi-first.lo) + " of its buffer"
	at.owner.memory.regions.near(solid(lo, hi), func(region *record) {
		if region.role == part && (first.role != remote || region.window == first.window) {
			text = fmt.Sprintf("%s of rank %d's window from %s", byteRange(lo-region.lo, hi-region.lo), at.owner.id, c.findings.placeOf(region.window.made))
		}
	})
	return text
}

func (c *Checker) race(first, second *record, at where, lo, hi int) {
	kind, title := raceKind, fmt.Sprintf("race: %s and %s use the same bytes, and nothing orders them", first.name(), second.name())
	oneCall := first.done == second.done || strings.HasPrefix(first.call, "MPI_Sendrecv")
	if oneCall && first.site == second.site && first.role != remote && first.window == nil {
		kind, title = overlapKind, fmt.Sprintf("the buffers of one %s overlap", first.call)
	}
	if c.findings.seen(kind, first.site, second.site) {
		return
	}
	fix := "give it buffers that do not overlap, or use MPI_IN_PLACE or MPI_Sendrecv_replace"
	if kind == raceKind {
		fix = remedy(first, second)
	}
	c.findings.report(kind, title, fix,
		first.party().says(first.deed()+" "+c.describe(at, first, lo, hi)), second.party().says(second.deed()+" them"))
}

// remedy names the synchronisation that would order two accesses.
func remedy(first, second *record) string {
	rma := first
	if first.role != remote && second.role == remote {
		rma = second
	}
	switch {
	case first.Atomic && second.Atomic:
		return "accumulates are atomic together only on the same elements of one predefined type, with one operation or MPI_NO_OP"
	case rma.role != remote && first.role == direct && second.role == direct:
		return "put MPI_Win_sync and a barrier or a message between the two, or hold an exclusive lock around each"
	case rma.role != remote && first.rank == second.rank:
		return fmt.Sprintf("the buffer belongs to %s until %s returns: leave it alone until then, or use another", first.call, map[observe.Epoch]string{
			observe.NoEpoch: "MPI_Wait", observe.Fenced: "the next MPI_Win_fence", observe.Started: "MPI_Win_complete",
			observe.Locked: "MPI_Win_flush_local, MPI_Win_flush or MPI_Win_unlock",
		}[first.epoch])
	case rma.epoch == observe.Fenced:
		return "put an MPI_Win_fence between the two, on every rank"
	case rma.epoch == observe.Started:
		return "keep them in different epochs: the target's MPI_Win_wait ends one, and its MPI_Win_post begins the next"
	case first.rank == second.rank && first.role == remote:
		return "put an MPI_Win_flush between the two"
	}
	return "complete the earlier one (MPI_Win_flush or MPI_Win_unlock) and then tell the other rank with a barrier or a message;" +
		" or hold an exclusive lock around each; or make both atomic, as with MPI_Accumulate and MPI_Fetch_and_op"
}

func (c *Checker) overrun(owner *rank, r, after *record, hi int) {
	// The C library reads strings a whole word at a time.
	const word = 4
	if !r.Writes && r.call == "" && hi <= (after.lo+word-1)&^(word-1) {
		return
	}
	start := after.lo - after.block
	c.findings.add(overrunKind, fmt.Sprintf("%s goes past the end of a block", r.name()), "allocate more bytes, or stay within them",
		r.party().says(r.deed()+" "+byteRange(max(r.lo, start)-start, max(hi, min(r.hi, after.hi))-start)),
		party{owner.id, after.site, after.call}.says(fmt.Sprintf("gave the block %d bytes", after.block)))
}
