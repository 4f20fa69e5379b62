package binding

import (
	"encoding/json"
	"fmt"
	"slices"

	"wrun/abi"
	"wrun/host/internal/guest/memory"
	"wrun/host/internal/job"
	"wrun/host/internal/mpi/coll"
	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/mpi/mpierr"
	"wrun/host/internal/mpi/reduce"
	"wrun/host/internal/tools/events"
	"wrun/host/internal/tools/memcheck"
	"wrun/host/internal/transport/wire"
)

// inspector is the hook that shows each call's buffers to the checker of the rank's memory.
// It also finds what wrun can do, but other MPIs refuse.
type inspector struct {
	hook
	r         *Rank
	memory    *memcheck.Checker
	unwatched []abandonedReceive
}

func (in *inspector) use(writes bool) memcheck.Use {
	u := memcheck.Use{Call: in.r.call.Name, Site: in.r.guest.Site(), Writes: writes}
	if writes {
		u.Which = 1
	}
	return u
}

// check takes a buffer that may be unused, or a copy in the host.
func (in *inspector) check(b *datatype.Buffer, writes bool) {
	if in.r.owns(b) {
		in.memory.CheckBuffer(b, in.use(writes))
	}
}

// lend returns the function that ends the loan.
func (in *inspector) lend(b *datatype.Buffer) (giveBack func()) {
	if !in.r.owns(b) || b.Size() == 0 {
		return func() {}
	}
	loan := in.memory.Lend(memcheck.Loan{Addr: memcheck.FirstByte(b), Call: in.r.call.Name, Site: in.r.guest.Site()})
	return func() { in.memory.Return(loan) }
}

// argument takes one that is passed by address, and is no buffer.
func (in *inspector) argument(p memory.Ptr, size int, what string) {
	in.memory.CheckArgument(int(p), size, what, in.use(true))
}

func (in *inspector) returningError(err *mpierr.Error) {
	in.hook.returningError(err)
	if !in.r.is32Bit() {
		in.r.guest.SetResultOrigin(in.memory.ReturnedError(in.r.call.Name, err.Class, err.Cause, in.r.guest.Site()))
	}
}

func (in *inspector) touching(b datatype.Buffer, write bool) {
	in.hook.touching(b, write)
	in.check(&b, write)
	if write && in.r.owns(&b) {
		in.memory.Received(&b, b.Size())
	}
}

func (in *inspector) allocated(block events.Region) {
	in.hook.allocated(block)
	in.memory.Allocated(block.Addr, block.Size, in.r.guardBytes(), in.r.guest.Site())
}

func (in *inspector) freed(block events.Region) {
	in.hook.freed(block)
	in.memory.Freeing(block.Addr, in.r.guardBytes())
}

// gapsOf checks a buffer that is to be sent, and returns what is unset in it, or nil.
func (in *inspector) gapsOf(b *datatype.Buffer) *memcheck.Gaps {
	in.check(b, false)
	if !in.r.owns(b) {
		return nil
	}
	return in.memory.AddGaps(nil, b, 0, in.use(false))
}

// post gets gaps to a node ahead of their data.
func (n *Node) post(to job.NodeID, parcel memcheck.Parcel, gaps *memcheck.Gaps) {
	if to == n.net.Self {
		n.gaps.Add(parcel, gaps)
		return
	}
	// If they do not fit, the bytes count as set.
	if body, err := json.Marshal(gaps); err == nil && len(body) <= wire.MaxBody {
		n.net.Send(to, &wire.Gaps{Context: wire.Context(parcel.Context), Number: parcel.Number}, body)
	}
}

func (n *Node) onGaps(record *wire.Gaps, body []byte) error {
	gaps := new(memcheck.Gaps)
	if err := json.Unmarshal(body, gaps); err != nil {
		return fmt.Errorf("word of unset bytes: %w", err)
	}
	parcel := memcheck.Parcel{Context: uint64(record.Context), Number: record.Number}
	if parcel.Context == 0 {
		parcel.Sender = gaps.From
	}
	n.gaps.Add(parcel, gaps)
	return nil
}

func (in *inspector) copyingAside(t *transfer) {
	in.hook.copyingAside(t)
	t.gaps = in.gapsOf(&t.Buffer)
}

// then adds to what is done when an operation ends.
func (e *ending) then(more func()) {
	before := *e
	e.report = func() {
		before.ended()
		more()
	}
}

// isBlocking reports whether a transfer is over before its call returns.
func (r *Rank) isBlocking(t *transfer) bool { return t == &r.sending || t == &r.receiving }

func (in *inspector) sending(t *transfer, mode sendMode) {
	r := in.r
	if t.original == nil {
		t.gaps = in.gapsOf(&t.Buffer)
	}
	if t.gaps != nil {
		r.node.post(r.node.net.Placement[t.Peer], memcheck.Parcel{Sender: r.id, Number: t.Number}, t.gaps)
	}
	in.hook.sending(t, mode)
	if !r.isBlocking(t) {
		t.then(in.lend(&t.Buffer))
	}
}

func (in *inspector) receiving(t *transfer) {
	in.check(&t.Buffer, true)
	in.hook.receiving(t)
	if !in.r.isBlocking(t) {
		t.then(in.lend(&t.Buffer))
	}
	t.then(func() {
		switch {
		case !in.r.owns(&t.Buffer):
		case !t.Ready(): // its request has been freed
			in.memory.Received(&t.Buffer, t.Buffer.Size())
		case !t.Cancelled:
			in.memory.Received(&t.Buffer, t.Received())
			for _, gaps := range in.r.node.gaps.Find(memcheck.Parcel{Sender: t.Peer, Number: t.Number}) {
				in.memory.ApplyGaps(gaps, &t.Buffer, t.Received(), 0)
			}
		}
	})
}

// abandonedReceive is one whose error no call will ever return.
type abandonedReceive struct {
	*transfer
	site job.Site
}

func (in *inspector) abandoned(t *transfer) {
	in.hook.abandoned(t)
	if len(in.unwatched) == cap(in.unwatched) {
		in.checkAbandoned()
	}
	if t.Receiving {
		in.unwatched = append(in.unwatched, abandonedReceive{t, in.r.guest.Site()})
	}
}

func (in *inspector) checkAbandoned() {
	in.unwatched = slices.DeleteFunc(in.unwatched, func(t abandonedReceive) bool {
		if !t.Ready() {
			return false
		}
		if !t.Cancelled && t.Size > t.Received() {
			in.memory.Report(job.PortabilityKind, "a message is too long for a receive whose request was freed",
				"give the receive room for all of it; with its request gone, other MPIs end the job", t.site,
				fmt.Sprintf("MPI_Request_free frees a receive of %d bytes, to which rank %d sent %d", t.Buffer.Size(), t.Peer, t.Size))
		}
		return true
	})
	in.unwatched = slices.Grow(in.unwatched, len(in.unwatched))
}

func (in *inspector) finalized() {
	in.hook.finalized()
	in.checkAbandoned()
	in.memory.ReturnAll()
}

func (in *inspector) arriving(c *comm, key coll.Key, call *coll.Call) ending {
	call = new(*call) // the member's own serves its next call
	out, got := sidesOf(c, call)
	if call.Kind == coll.Alltoall && call.InPlace {
		out = got
	}
	given, received := out.buffers(), got.buffers()
	for i := range given {
		in.check(&given[i], false)
	}
	for i := range received {
		if !call.InPlace || call.Kind != coll.Scatter {
			in.check(&received[i], true)
		}
	}
	done := in.hook.arriving(c, key, call)
	parcel := memcheck.Parcel{Context: uint64(c.context), Number: c.round(key)}
	if call.Op != 0 {
		in.checkReduction(call)
	} else {
		in.postGaps(c, parcel, out, given)
	}
	if key != blocking {
		for _, b := range slices.Concat(given, received) {
			done.then(in.lend(&b))
		}
	}
	done.then(func() {
		for i := range received {
			if in.r.owns(&received[i]) {
				in.memory.Received(&received[i], received[i].Size())
			}
		}
		if got.inUse() {
			in.applyGaps(c, parcel, out, got)
		}
	})
	return done
}

// postGaps tells every node of a communicator what is unset in the rank's part of a collective.
func (in *inspector) postGaps(c *comm, parcel memcheck.Parcel, out side, given []datatype.Buffer) {
	if !slices.ContainsFunc(given, func(b datatype.Buffer) bool { return in.r.owns(&b) && in.memory.HasGaps(&b) }) {
		return
	}
	var gaps *memcheck.Gaps
	for peer := 0; peer == 0 || out.perPeer && peer < out.peers; peer++ {
		gaps = in.memory.AddGaps(gaps, new(out.block(peer)), peer, in.use(false))
	}
	posted := map[job.NodeID]bool{}
	for peer := 0; gaps != nil && peer < out.peers; peer++ {
		if node := in.r.node.net.Placement[c.peers.At(peer)]; !posted[node] {
			posted[node] = true
			in.r.node.post(node, parcel, gaps)
		}
	}
}

func (in *inspector) applyGaps(c *comm, parcel memcheck.Parcel, out, got side) {
	mine := 0
	if out.perPeer {
		mine = c.rank
	}
	for _, gaps := range in.r.node.gaps.Find(parcel) {
		if source := c.peers.Find(gaps.From); source >= 0 {
			if b := got.block(source); in.r.owns(&b) {
				in.memory.ApplyGaps(gaps, &b, b.Size(), mine)
			}
		}
	}
}

// bitwise are the operations that the standard defines on MPI_BYTE.
var bitwise = []int32{abi.OpBand, abi.OpBor, abi.OpBxor}

func (in *inspector) checkReduction(call *coll.Call) {
	b := &call.Send.Buffer
	if call.Guest || !in.r.owns(b) {
		return
	}
	in.memory.CheckReduced(b, in.use(false))
	if b.Type.Handle() == 0 && !in.r.isPermanent(b.Type) {
		in.refuse("a predefined operation is used on a derived datatype", "give the predefined type with a larger count, or make an operation with MPI_Op_create", call.Op, b)
	}
	in.checkOperation(call.Op, b)
}

func (in *inspector) checkOperation(op int32, b *datatype.Buffer) {
	if b.Type.Element() == datatype.Predefined(abi.TypeByte) && !slices.Contains(bitwise, op) {
		in.refuse("MPI_BYTE is used for arithmetic", "give the values' own type, such as MPI_UNSIGNED_CHAR", op, b)
	}
}

func (in *inspector) refuse(what, fix string, op int32, b *datatype.Buffer) {
	in.memory.Report(job.PortabilityKind, what+", which other MPIs refuse", fix, in.r.guest.Site(),
		fmt.Sprintf("%s applies %s to %s", in.r.call.Name, reduce.OpName(op), b.Type))
}

// isPermanent reports whether a type is one of those from MPI_Type_create_f90_real and its kin, which count as predefined.
func (p *process) isPermanent(t *datatype.Type) bool {
	for _, permanent := range p.permanentTypes {
		if permanent.Type == t {
			return true
		}
	}
	return false
}
