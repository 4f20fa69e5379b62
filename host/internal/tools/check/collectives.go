package check

import (
	"fmt"
	"strings"

	"wrun/host/internal/job"
	"wrun/host/internal/tools/events"
	"wrun/host/internal/transport/wire"
)

type roundKey struct {
	context wire.Context
	round   uint64
}

// round is one collective.
type round struct {
	arrivals []arrival
	clock    clock // of all who give
	departed int
	broken   bool
}

type arrival struct {
	party
	*events.Collective
	clock clock // in a scan
}

func (c *Checker) arrive(r *rank, e *events.Event) {
	key := roundKey{e.Context, e.Round}
	o := c.rounds[key]
	if o == nil {
		o = new(round)
		c.rounds[key] = o
	}
	a := arrival{party: partyOf(e), Collective: e.Collective}
	if a.Prefix {
		r.release(&a.clock)
	} else if a.Gives {
		r.release(&o.clock)
	}
	o.arrivals = append(o.arrivals, a)
	o.broken = o.broken || !c.sameCall(&o.arrivals[0], &a)
	if len(o.arrivals) == a.Size && !o.broken {
		c.checkData(o.arrivals)
	}
}

func (c *Checker) depart(r *rank, e *events.Event) {
	key := roundKey{e.Context, e.Round}
	o, me := c.rounds[key], e.Collective
	if o == nil {
		return
	}
	if me.Gets {
		r.clock.join(o.clock)
	}
	for i := 0; me.Prefix && i < len(o.arrivals); i++ {
		if o.arrivals[i].Index < me.Index {
			r.clock.join(o.arrivals[i].clock)
		}
	}
	o.departed++
	if o.departed == me.Size {
		delete(c.rounds, key)
	}
}

func (c *Checker) sameCall(a, b *arrival) bool {
	var what, first, second string
	switch {
	case strings.TrimSuffix(a.call, "_c") != strings.TrimSuffix(b.call, "_c"):
		what = "are in different collectives"
	case a.Side == 0 && a.Root != b.Root:
		what = "name different roots"
		first = fmt.Sprint("has root ", a.Root)
		second = fmt.Sprint("has root ", b.Root)
	case a.Op != b.Op && a.Op != "" && b.Op != "":
		what = "reduce with different operations"
		first = "uses " + a.Op
		second = "uses " + b.Op
	default:
		return true
	}
	c.findings.add(job.CollectiveKind, "the ranks "+what, "every rank of a communicator must make the same collective calls, in the same order",
		a.says(first), b.says(second))
	return false
}

// checkData compares what each rank sends with what each expects. Those with one signature for all peers
// agree with each other if they all agree with one.
func (c *Checker) checkData(arrivals []arrival) {
	var uniformSenders, uniformReceivers [3]bool // of each side
	var all, telling []*arrival                  // receivers; the second has only one uniform one of each side
	for i := range arrivals {
		a := &arrivals[i]
		if len(a.In) > 0 {
			all = append(all, a)
		}
		if len(a.In) > 1 || len(a.In) == 1 && !uniformReceivers[a.Side] {
			telling = append(telling, a)
			uniformReceivers[a.Side] = uniformReceivers[a.Side] || len(a.In) == 1
		}
	}
	for i := range arrivals {
		from, receivers := &arrivals[i], all
		if len(from.Out) == 0 {
			continue
		}
		if len(from.Out) == 1 {
			if uniformSenders[from.Side] {
				receivers = telling
			}
			uniformSenders[from.Side] = true
		}
		for _, to := range receivers {
			if out, in := from.Out[to.Index%len(from.Out)], to.In[from.Index%len(to.In)]; (from.Side == 0 || from.Side != to.Side) && !out.Matches(in) {
				c.findings.add(job.CollectiveKind, "the ranks of a collective disagree on its data", "what one rank sends must be, in types and amount, exactly what the other expects",
					from.says("gives "+out.String()), to.says("expects "+in.String()))
				return
			}
		}
	}
}
