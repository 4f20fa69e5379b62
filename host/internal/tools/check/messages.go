package check

import (
	"fmt"

	"wrun/host/internal/job"
	"wrun/host/internal/tools/events"
)

type messageKey struct {
	from   job.Rank
	number uint64
}

// sent is a message that has not been received.
type sent struct {
	party
	clock     clock
	signature events.Signature
}

func (c *Checker) send(r *rank, e *events.Event) {
	m := &sent{party: partyOf(e), signature: e.Out}
	r.release(&m.clock)
	c.messages[messageKey{r.id, e.Number}] = m
}

func (c *Checker) withdrawn(r *rank, e *events.Event) {
	delete(c.messages, messageKey{r.id, e.Number})
}

func (c *Checker) receive(r *rank, e *events.Event) {
	key := messageKey{e.Peer, e.Number}
	m := c.messages[key]
	if m == nil {
		return
	}
	r.clock.join(m.clock)
	if e.Kind == events.Probed {
		return
	}
	delete(c.messages, key)
	// A message that is too long is an MPI error by itself.
	if e.In.Bytes == m.signature.Bytes && !e.In.Matches(m.signature) {
		c.findings.add(job.TypesKind, "a message is sent as one type and received as another", "give both sides the same sequence of predefined types",
			m.says("sends "+m.signature.String()), partyOf(e).says(fmt.Sprintf("receives it as %s", e.In)))
	}
}

func (c *Checker) listen(r *rank, _ *events.Event) { r.release(&r.listening) }

// matched orders the end of a synchronous send after the start of its receive, for which the peer's latest stands in.
func (c *Checker) matched(r *rank, e *events.Event) { r.clock.join(c.ranks[e.Peer].listening) }
