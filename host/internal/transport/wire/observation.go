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
