package wire

import "wrun/host/internal/job"

// Message announces a point-to-point message. With no Ticket its body is the whole message;
// with one, the data stays at the sender until an Accept.
type Message struct {
	Context  Context
	From, To job.Rank
	Source   int32 // From's rank in the communicator
	Tag      int32
	Size     int
	Number   uint64 // counts From's messages
	Ticket   Ticket
}

func (*Message) kind() kind { return kindMessage }

func (r *Message) fields(c *codec) {
	number(c, &r.Context)
	number(c, &r.From)
	number(c, &r.To)
	number(c, &r.Source)
	number(c, &r.Tag)
	c.size(&r.Size)
	number(c, &r.Number)
	number(c, &r.Ticket)
}

// Accept answers a Message: send Size bytes for the ticket Receive, or, if Cancelled, it was withdrawn.
type Accept struct {
	Send, Receive Ticket
	Size          int
	Cancelled     bool
}

func (*Accept) kind() kind { return kindAccept }

func (r *Accept) fields(c *codec) {
	number(c, &r.Send)
	number(c, &r.Receive)
	c.size(&r.Size)
	c.flag(&r.Cancelled)
}

// Data is the next part of an accepted message.
type Data struct{ Receive Ticket }

func (*Data) kind() kind { return kindData }

func (r *Data) fields(c *codec) { number(c, &r.Receive) }

// Cancel withdraws a Message, unless it has been matched. One that had no ticket gets one here,
// for an Accept that says which it was.
type Cancel struct {
	From, To job.Rank
	Number   uint64
	Send     Ticket
}

func (*Cancel) kind() kind { return kindCancel }

func (r *Cancel) fields(c *codec) {
	number(c, &r.From)
	number(c, &r.To)
	number(c, &r.Number)
	number(c, &r.Send)
}

// Credit gives a rank back some of its allowance for messages that wait at their receivers.
type Credit struct {
	Rank  job.Rank
	Bytes int
}

func (*Credit) kind() kind { return kindCredit }

func (r *Credit) fields(c *codec) {
	number(c, &r.Rank)
	c.size(&r.Bytes)
}
