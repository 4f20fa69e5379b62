package check

import (
	"fmt"
	"strings"

	"wrun/abi"
	"wrun/host/internal/job"
	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/mpi/reduce"
	"wrun/host/internal/tools/events"
)

// verb says what an operation does, to go after the name of its call if it has one.
func (d *operation) verb() string {
	switch verb := map[bool]string{true: "writes", false: "reads"}[d.Writes]; {
	case d.call == "" && d.Atomic:
		return "an atomic operation " + verb
	case d.call == "":
		return d.name() + " " + verb
	case d.Atomic && d.Op != 0:
		return fmt.Sprintf("(%s on %s) %s", reduce.OpName(d.Op), datatype.Predefined(d.Element), verb)
	case d.Atomic:
		return fmt.Sprintf("(on %s) %s", datatype.Predefined(d.Element), verb)
	default:
		return verb
	}
}

func (d *operation) name() string {
	switch {
	case d.call != "":
		return d.call
	case d.Writes:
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
		return fmt.Sprintf("%s of the shared window%s", byteRange(lo, hi), c.findings.from(at.window.made))
	}
	text := byteRange(lo-first.lo, hi-first.lo) + " of its buffer"
	if first.value.call == "" {
		text = fmt.Sprintf("%s at %#x", job.Size(hi-lo), lo)
	}
	at.owner.regions.near(solid(lo, lo+1), func(region *entry[region]) {
		if w := region.value.window; region.value.kind == part && (first.value.role != remote || w == first.value.window) {
			text = fmt.Sprintf("%s of rank %d's window%s", byteRange(lo-region.lo, min(hi, region.hi)-region.lo), at.owner.id, c.findings.from(w.made))
		}
	})
	return text
}

func (c *Checker) race(earlier, later *record, at where, lo, hi int) {
	first := &earlier.value
	second := &later.value
	kind := job.RaceKind
	oneCall := first.done == second.done || abi.Find(first.call).Has(abi.Exchanges)
	if oneCall && first.party == second.party && first.window == nil {
		kind = job.OverlapKind
	}
	if c.findings.seen(kind, first.site, second.site) {
		return
	}
	title := fmt.Sprintf("race: %s and %s use the same bytes, and nothing orders them", first.name(), second.name())
	fix := remedy(first.operation, second.operation)
	if first.rank != second.rank && (c.ranks[first.rank].hasThreads() || c.ranks[second.rank].hasThreads()) {
		fix += ";\nan MPI call orders only the thread that makes it, so the others need a barrier too"
	}
	if kind == job.OverlapKind {
		title = fmt.Sprintf("the buffers of one %s overlap", first.call)
		fix = "give it buffers that do not overlap, or use MPI_IN_PLACE or MPI_Sendrecv_replace"
	}
	them := map[bool]string{true: " it", false: " them"}[hi-lo == 1]
	c.findings.report(kind, title, fix, first.says(first.verb()+" "+c.describe(at, earlier, lo, hi)), second.says(second.verb()+them))
}

// returnsBuffers names the call that ends an operation's use of its buffers.
var returnsBuffers = map[events.Epoch]string{
	events.NoEpoch: "MPI_Wait", events.Fenced: "the next MPI_Win_fence", events.Started: "MPI_Win_complete",
	events.Locked: "MPI_Win_flush_local, MPI_Win_flush or MPI_Win_unlock",
}

// remedy names the synchronisation that would order two accesses.
func remedy(first, second *operation) string {
	rma := first
	if first.role != remote && second.role == remote {
		rma = second
	}
	switch {
	case first.rank == second.rank && first.thread != second.thread && rma.role != remote:
		return "give each thread a variable of its own, or put a barrier between the two, or a lock or a critical section around each"
	case first.Atomic && second.Atomic:
		return "use the same elements of one predefined type in both, and one operation or MPI_NO_OP: only then are they atomic"
	case first.role != remote && first.rank == second.rank:
		end := returnsBuffers[first.epoch]
		if strings.HasPrefix(first.call, "MPI_R") && first.window != nil {
			end = "MPI_Wait"
		}
		return fmt.Sprintf("leave the buffer of %s alone until %s returns, or use another", first.call, end)
	case rma.role != remote:
		return "put MPI_Win_sync and a barrier or a message between the two, or hold an exclusive lock around each"
	case rma.epoch == events.Fenced:
		return "put an MPI_Win_fence between the two, on every rank"
	case rma.epoch == events.Started:
		return "keep them in different epochs: the target's MPI_Win_wait ends one, and its MPI_Win_post begins the next"
	case first.rank == second.rank:
		return "put an MPI_Win_flush between the two"
	}
	return "complete the one that should come first (MPI_Win_flush or MPI_Win_unlock), then tell the other rank by a barrier or a message;\n" +
		"or hold an exclusive lock around each; or make both atomic, as with MPI_Accumulate and MPI_Fetch_and_op"
}
