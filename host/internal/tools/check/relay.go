package check

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"sync"

	"wrun/host/internal/job"
	"wrun/host/internal/sched"
	"wrun/host/internal/tools/events"
	"wrun/host/internal/transport/wire"
)

// home is the node that has the checker.
const home job.NodeID = 0

// Relay gets the events of every node's ranks to the job's one Checker. A rank does not release another
// until the checker has its event, so causes come before their effects from whichever nodes they are on.
type Relay struct {
	net     *wire.Network
	checker *Checker // on the home node
	inbound []*inbound

	mu       sync.Mutex
	outbound bytes.Buffer
	encoder  *gob.Encoder
	waiting  wire.Tickets[func()]
}

type inbound struct {
	bytes   bytes.Buffer
	decoder *gob.Decoder
}

// NewRelay returns a node's relay. place is as for New.
func NewRelay(net *wire.Network, place func(job.Rank, job.Site) string) *Relay {
	r := &Relay{net: net}
	r.encoder = gob.NewEncoder(&r.outbound)
	if net.Self == home {
		r.checker = New(len(net.Placement), place)
		for range net.Nodes {
			in := new(inbound)
			in.decoder = gob.NewDecoder(&in.bytes)
			r.inbound = append(r.inbound, in)
		}
	}
	return r
}

// Sink returns the sink of the rank that runs in a task.
func (r *Relay) Sink(task *sched.Task) events.Sink {
	if r.checker != nil {
		return r.checker
	}
	return sender{r, task}
}

// Findings returns the job's findings on the home node, and none on the others.
func (r *Relay) Findings() []job.Finding {
	if r.checker == nil {
		return nil
	}
	return r.checker.Findings()
}

type sender struct {
	*Relay
	task *sched.Task
}

func (s sender) Observe(e *events.Event) {
	if handlers[e.Kind] == nil {
		return
	}
	switch {
	case e.Releases():
		taken := new(sched.Flag)
		s.send(e, s.waiting.Issue(func() { taken.Raise(s.task) }))
		s.task.Wait(taken)
	case e.Kind == events.Touch || e.Kind == events.Acquire || e.Kind == events.Release || e.Kind == events.Spawn:
		s.send(e, 0)
	default:
		s.send(e, 0)
		s.net.WaitRoom(s.task, home)
	}
}

func (r *Relay) send(e *events.Event, ticket wire.Ticket) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.encoder.Encode(e); err != nil {
		panic(err) // an Event is plain data, and a Buffer takes any amount
	}
	for r.outbound.Len() > wire.MaxBody {
		r.net.Send(home, &wire.Observation{More: true}, r.outbound.Next(wire.MaxBody))
	}
	r.net.Send(home, &wire.Observation{Ticket: ticket}, r.outbound.Next(wire.MaxBody))
}

// OnObservation takes an event on the home node, and word that it has on the others.
func (r *Relay) OnObservation(from job.NodeID, o *wire.Observation, body []byte) error {
	if r.checker == nil {
		taken, ok := r.waiting.Redeem(o.Ticket)
		if !ok {
			return errors.New("word of an event that was not sent")
		}
		taken()
		return nil
	}
	in := r.inbound[from]
	in.bytes.Write(body)
	if o.More {
		return nil
	}
	var e events.Event
	if err := in.decoder.Decode(&e); err != nil {
		return fmt.Errorf("an event for the checker: %w", err)
	}
	if !r.net.IsOn(e.Rank, from) {
		return errors.New("an event of a rank that is not on that node")
	}
	if e.Thread < 0 || e.Thread >= job.MaxThreads || (e.Kind == events.Spawn || e.Kind == events.Rest) && e.Number >= job.MaxThreads {
		return errors.New("an event of a thread that no rank can have")
	}
	r.checker.Observe(&e)
	if o.Ticket != 0 {
		r.net.Send(from, &wire.Observation{Ticket: o.Ticket}, nil)
	}
	return nil
}
