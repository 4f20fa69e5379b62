package wire

// Observation carries an event, in package gob's encoding, to the node that has the checker.
// If it has a Ticket, an empty one with the same Ticket comes back.
type Observation struct {
	More   bool // the event goes on in the next
	Ticket Ticket
}

func (*Observation) kind() kind { return kindObservation }

func (r *Observation) fields(c *codec) {
	c.flag(&r.More)
	number(c, &r.Ticket)
}

// Gaps comes before a checked rank's message or collective, if some of its bytes were never set. The body says which, in JSON.
type Gaps struct {
	Context Context // of a collective; else 0
	Number  uint64  // of the sender's message, or of the collective
}

func (*Gaps) kind() kind { return kindGaps }

func (r *Gaps) fields(c *codec) {
	number(c, &r.Context)
	number(c, &r.Number)
}
