package p2p

import (
	"time"

	"wrun/host/internal/job"
	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/simulate"
)

// timing is the router's part in a seeded run, where all ranks are in this process and one runs at a time.
// A message comes to its receiver's matcher when it would arrive there, so wildcards match in the order of simulated time.
type timing struct {
	world    *simulate.World
	inFlight map[route]time.Duration // when the last message on a route arrives, if it has not yet
}

type route struct{ from, to job.Rank }

// Simulate gives each message its time. A transfer that is started must then have its Moment set.
func (r *Router) Simulate(world *simulate.World) {
	r.timing = &timing{world: world, inFlight: map[route]time.Duration{}}
}

// sendTimed sends an eager message whole. Of any other, only the envelope goes ahead.
func (r *Router) sendTimed(m *matcher, t *Transfer, eager bool) {
	message, bytes := t, 0
	if eager {
		message = m.copyOf(t.header(), &t.Buffer)
		bytes = t.Size
		t.complete()
	}
	way := route{t.from, t.Peer}
	_, arrival := r.timing.world.Carry(way.from, way.to, bytes, t.Moment)
	last, isBusy := r.timing.inFlight[way]
	if !isBusy && arrival.At <= r.timing.world.Now() {
		message.Moment = arrival
		r.deliver(m, message)
		return
	}
	// Messages do not overtake each other.
	message.Moment = arrival.Until(last + 1)
	at := message.Moment.At
	r.timing.inFlight[way] = at
	r.timing.world.At(at, func() {
		if r.timing.inFlight[way] == at {
			delete(r.timing.inFlight, way)
		}
		r.deliver(m, message)
	})
}

func (r *Router) deliver(m *matcher, message *Transfer) {
	receive := m.takeReceive(message.Envelope)
	if receive == nil {
		m.keep(message)
		return
	}
	r.receiveTimed(receive, message)
	if message.isCopy {
		m.recycle(message)
	}
}

// receiveTimed is ReceiveMatched. The data moves at once, but neither side hears of that before its time.
func (r *Router) receiveTimed(t, message *Transfer) {
	world := r.timing.world
	matched := simulate.Later(t.Moment, message.Moment)
	if message.isCopy {
		t.Moment = matched
		t.store(message.header(), message.Buffer.Mem)
		r.refund(message.from, message.Size)
		return
	}
	t.take(message.header())
	datatype.Copy(&t.Buffer, &message.Buffer, t.Received())
	// The data follows the envelope closely if the receive was there first.
	latency := world.Channel(message.from, message.Peer).Latency
	start := simulate.Later(t.Moment, message.Moment.Add(-latency))
	left, arrived := world.Carry(message.from, message.Peer, message.Size, start)
	t.Moment = arrived
	message.Moment = simulate.Later(left, matched.Add(latency))
	world.When(t.Moment, t.complete)
	world.When(message.Moment, message.complete)
}

// awaitArrival lets a send's message arrive, so that it can be found and withdrawn.
func (r *Router) awaitArrival(t *Transfer) {
	if at, isBusy := r.timing.inFlight[route{t.from, t.Peer}]; isBusy {
		t.Task.Sleep(at - r.timing.world.Now())
	}
}
