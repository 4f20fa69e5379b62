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
			e.Kind, e.Peer, e.Number, e.In = events.Received, t.Peer, t.Number, events.SignatureOf(t.Buffer, t.Received())
			o.emit(e)
		}
		giveBack()
	}
}

func (o *observer) arriving(c *comm, key coll.Key, call *coll.Call) ending {
	round := uint64(key)<<1 | 1
	if key == blocking { // these count apart from the keys of the others
		c.rounds++
		round = c.rounds << 1
	}
	call = new(*call) // the member's own serves its next call
	n, kind := c.peers.Size(), call.Kind
	out := eachBlock(&call.Send, n, kind == coll.Scatter || kind == coll.Alltoall)
	in := eachBlock(&call.Recv, n, kind == coll.Gather || kind == coll.Allgather || kind == coll.Alltoall)
	reads, writes := o.runs(out...), o.runs(in...)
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
		Gives: out != nil || kind == coll.Barrier, Gets: in != nil || kind == coll.Barrier,
		Prefix: kind == coll.Scan || kind == coll.Exscan,
		Out:    signatures(out, call.Send.List == nil && (!call.InPlace || kind != coll.Alltoall)), In: signatures(in, call.Recv.List == nil),
	}
	if first, _ := c.ordered(); c.remote != nil {
		part.Size, part.Side = part.Size+n, 1+toInt(first == c.group)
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
	return ending{func() {
		e.Kind = events.Depart
		o.emit(e)
		giveBack()
	}}
}

// eachBlock returns a side's blocks: one for each of n peers if it has several, and none if it is not in use.
func eachBlock(b *coll.Blocks, n int, several bool) (list []datatype.Buffer) {
	if b.Type == nil && b.List == nil {
		return nil
	} else if !several {
		n = 1
	}
	for peer := range n {
		list = append(list, b.At(peer))
	}
	return list
}

func signatures(list []datatype.Buffer, alike bool) (all []events.Signature) {
	for _, b := range list {
		all = append(all, events.SignatureOf(b, b.Size()))
		if alike {
			break
		}
	}
	return all
}
