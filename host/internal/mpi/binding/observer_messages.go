package binding

import (
	"wrun/host/internal/mpi/coll"
	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/mpi/reduce"
	"wrun/host/internal/tools/events"
)

func (o *observer) copyingAside(t *transfer) {
	o.touching(t.Buffer, false)
	t.original = new(t.Buffer)
}

func (o *observer) probed(t *transfer) {
	o.emit(events.Event{Kind: events.Probed, Peer: t.Peer, Number: t.Number})
}

func (o *observer) sending(t *transfer, mode sendMode) {
	t.unbuffered = o.r.node.spec.Check && mode == standard
	data := t.Buffer
	if t.original != nil {
		data = *t.original
	}
	giveBack := o.lend(o.runs(t.Buffer), nil)
	e := o.stamp(events.Event{Kind: events.Send, Context: t.Context, Peer: t.Peer, Number: t.Number, Tag: int(t.Tag), Out: events.SignatureOf(data, data.Size())})
	o.emit(e)
	t.report = func() {
		e.Kind = events.Matched
		if t.Cancelled {
			e.Kind = events.Withdrawn
		}
		if t.Cancelled || mode == synchronous && t.Ready() {
			o.emit(e)
		}
		giveBack()
	}
}

func (o *observer) receiving(t *transfer) {
	giveBack := o.lend(nil, o.runs(t.Buffer))
	e := o.stamp(events.Event{Kind: events.Listen})
	o.emit(e)
	t.report = func() {
		if t.Ready() && !t.Cancelled {
			e.Kind = events.Received
			e.Peer = t.Peer
			e.Number = t.Number
			e.In = events.SignatureOf(t.Buffer, t.Received())
			o.emit(e)
		}
		giveBack()
	}
}

func (o *observer) arriving(c *comm, key coll.Key, call *coll.Call) ending {
	round := c.round(key)
	call = new(*call) // the member's own serves its next call
	n, kind := c.peers.Size(), call.Kind
	out, in := sidesOf(c, call)
	reads := o.runs(out.buffers()...)
	writes := o.runs(in.buffers()...)
	if call.InPlace && (kind == coll.Scatter || kind == coll.Bcast) {
		writes = nil
	} else if call.InPlace {
		reads = nil
	}
	if kind == coll.Alltoall && call.InPlace {
		out = in
	}
	part := &events.Collective{
		Size: c.group.Size(), Index: c.rank, Root: call.Root, Flows: flows(c, call, out),
		Gives: out.inUse() || kind == coll.Barrier, Gets: in.inUse() || kind == coll.Barrier,
		Prefix: kind == coll.Scan || kind == coll.Exscan,
		Out:    out.signatures(), In: in.signatures(),
	}
	if c.remote != nil {
		part.Size += n
		part.Side = 1
		if c.firstJointRank(c.group) == 0 {
			part.Side = 2
		}
	}
	if kind == coll.ReduceScatter {
		part.In = part.Out
	}
	if call.Guest {
		part.Op = "an operation of the program's"
	} else if call.Op != 0 {
		part.Op = reduce.OpName(call.Op)
	}
	giveBack := o.lend(reads, writes)
	e := o.stamp(events.Event{Kind: events.Arrive, Context: c.context, Round: round, Collective: part})
	o.emit(e)
	return ending{report: func() {
		e.Kind = events.Depart
		o.emit(e)
		giveBack()
	}}
}

// round numbers the communicator's collective that has a key, or its latest blocking one.
func (c *comm) round(key coll.Key) uint64 {
	if key == blocking { // these count apart from the keys of the others
		return c.rounds << 1
	}
	return uint64(key)<<1 | 1
}

func sidesOf(c *comm, call *coll.Call) (out, in side) {
	n, kind := c.peers.Size(), call.Kind
	out = side{&call.Send, n, kind == coll.Scatter || kind == coll.Alltoall}
	in = side{&call.Recv, n, kind == coll.Gather || kind == coll.Allgather || kind == coll.Alltoall}
	return out, in
}

// side is what a rank gives in a collective, or what it gets.
type side struct {
	*coll.Blocks
	peers   int
	perPeer bool // it has a block for each, and not just one
}

func (s side) inUse() bool { return s.Type != nil || s.List != nil }

// block returns the one that is meant for a peer.
func (s side) block(peer int) datatype.Buffer {
	if !s.perPeer {
		peer = 0
	}
	return s.At(peer)
}

// buffers covers all blocks. Equal ones make one buffer, so that the events of n ranks do not grow with n squared.
func (s side) buffers() []datatype.Buffer {
	if s.List != nil || !s.inUse() {
		return s.List
	}
	whole := s.Buffer
	if s.perPeer {
		whole.Count *= s.peers
	}
	return []datatype.Buffer{whole}
}

// signatures returns that of each block, or just one if they are equal.
func (s side) signatures() (all []events.Signature) {
	blocks := s.List
	if s.Type != nil {
		blocks = []datatype.Buffer{s.Buffer}
	}
	for _, b := range blocks {
		all = append(all, events.SignatureOf(b, b.Size()))
	}
	return all
}
