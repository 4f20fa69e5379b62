package wire

import (
	"slices"

	"wrun/host/internal/job"
	"wrun/host/internal/mpi/datatype"
)

// MaxRuns is the most runs in one record.
const MaxRuns = 2048

// Action is what an Access does to the bytes that it names.
type Action uint8

// Verify only asks whether the bytes are attached. The body of a Swap is the new value followed by the one to compare with.
const (
	Put Action = iota
	Get
	Verify
	Accumulate
	Swap
)

// Access is a one-sided operation on the bytes of Runs. With a Ticket, a Reply brings their old values.
// Origin and Target, here and below, are ranks in the window's group.
type Access struct {
	Window         Context
	Origin, Target int
	Action         Action
	Op             int32 // a predefined handle
	Element        int32 // the ID of a predefined type
	Ticket         Ticket
	Runs           []datatype.Run
}

func (*Access) kind() kind { return kindAccess }

func (r *Access) fields(c *codec) {
	number(c, &r.Window)
	c.size(&r.Origin)
	c.size(&r.Target)
	number(c, &r.Action)
	number(c, &r.Op)
	number(c, &r.Element)
	number(c, &r.Ticket)
	c.runs(&r.Runs)
}

func (c *codec) runs(field *[]datatype.Run) {
	n := len(*field)
	c.size(&n)
	if c.broken || n > MaxRuns {
		c.broken = true
		return
	}
	if c.reading {
		*field = slices.Grow((*field)[:0], n)[:n]
	}
	for i := range *field {
		run := &(*field)[i]
		c.size(&run.Addr)
		c.size(&run.Len)
		c.size(&run.Count)
		number(c, &run.Stride)
		if run.Len < 1 || run.Len > MaxBody || run.Count < 1 || run.Count > MaxBody || max(run.Stride, -run.Stride) > maxSize || run.Stride < -maxSize {
			c.broken = true
		}
	}
}

// Reply answers a ticket, and so confirms every record that its sender had received before.
type Reply struct{ Ticket Ticket }

func (*Reply) kind() kind { return kindReply }

func (r *Reply) fields(c *codec) { number(c, &r.Ticket) }

// Flush asks for a Reply. With Publish, the node first brings every other copy of a shared window up to date.
type Flush struct {
	Window  Context
	Publish bool
	Ticket  Ticket
}

func (*Flush) kind() kind { return kindFlush }

func (r *Flush) fields(c *codec) {
	number(c, &r.Window)
	c.flag(&r.Publish)
	number(c, &r.Ticket)
}

// AllTargets is the Target of a Lock on every rank of the receiving node.
const AllTargets = -1

// Lock claims or releases a target's lock. The Reply comes when that is done.
type Lock struct {
	Window         Context
	Origin, Target int
	Release        bool
	Exclusive      bool
	Nested         bool // the origin holds another lock of this window
	Site           job.Site
	Ticket         Ticket
}

func (*Lock) kind() kind { return kindLock }

func (r *Lock) fields(c *codec) {
	number(c, &r.Window)
	c.size(&r.Origin)
	number(c, &r.Target)
	c.flag(&r.Release)
	c.flag(&r.Exclusive)
	c.flag(&r.Nested)
	number(c, &r.Site)
	number(c, &r.Ticket)
}

// Signal tells To that From has called MPI_Win_post, or MPI_Win_complete.
type Signal struct {
	Window   Context
	From, To int
	Complete bool
}

func (*Signal) kind() kind { return kindSignal }

func (r *Signal) fields(c *codec) {
	number(c, &r.Window)
	c.size(&r.From)
	c.size(&r.To)
	c.flag(&r.Complete)
}

// Fault tells an origin that an Access fell outside a dynamic window. The body is the sentence to report.
type Fault struct {
	Window Context
	Origin int
}

func (*Fault) kind() kind { return kindFault }

func (r *Fault) fields(c *codec) {
	number(c, &r.Window)
	c.size(&r.Origin)
}

// Update carries the changed bytes of a window that is shared across hosts. With a Ticket,
// a Reply says that it has been applied.
type Update struct {
	Window Context
	After  []uint64 // how many updates with runs, from each of the window's nodes, are applied first
	Ticket Ticket
	Runs   []datatype.Run
}

func (*Update) kind() kind { return kindUpdate }

func (r *Update) fields(c *codec) {
	number(c, &r.Window)
	c.counts(&r.After)
	number(c, &r.Ticket)
	c.runs(&r.Runs)
}

func (c *codec) counts(field *[]uint64) {
	n := len(*field)
	c.size(&n)
	if c.reading {
		c.broken = c.broken || n > len(c.bytes)
		if c.broken {
			return
		}
		*field = make([]uint64, n)
	}
	for i := range *field {
		number(c, &(*field)[i])
	}
}
