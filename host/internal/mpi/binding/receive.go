package binding

import (
	"sync"

	"wrun/abi"
	"wrun/host/internal/guest/memory"
)

// await waits for an operation that has no request, and raises its error.
func (r *Rank) await(op operation, s status) {
	r.task.Wait(op)
	r.must(op.finish(r, s))
}

func (r *Rank) mpiRecv(p memory.Ptr, count int, t handle, source, tag int, c *comm, s status) {
	receive := r.incoming(r.prepareTransfer(&r.receiving, p, count, t), c, source, tag)
	r.await(r.startReceive(receive), s)
}

func (r *Rank) mpiIrecv(p memory.Ptr, count int, t handle, source, tag int, c *comm, request out) {
	receive := r.incoming(r.prepareTransfer(r.spare.transfers.get(), p, count, t), c, source, tag)
	r.addRequest(request, &c.object, r.startReceive(receive))
}

func (r *Rank) mpiRecvInit(p memory.Ptr, count int, t handle, source, tag int, c *comm, request out) {
	model := r.incoming(r.prepareTransfer(new(transfer), p, count, t), c, source, tag)
	r.addPersistent(request, &c.object, func() operation { return r.startReceive(r.copyOf(model)) })
}

// sendrecv starts a send and a receive that have both been checked.
func (r *Rank) sendrecv(send, receive *transfer) batch {
	r.startReceive(receive)
	r.startSend(send, standard)
	return batch{receive, send}
}

func (r *Rank) mpiSendrecv(from memory.Ptr, sendCount int, sendType handle, dest, sendTag int,
	to memory.Ptr, recvCount int, recvType handle, source, recvTag int, c *comm, s status) {
	send := r.outgoing(r.prepareTransfer(&r.sending, from, sendCount, sendType), c, dest, sendTag)
	receive := r.incoming(r.prepareTransfer(&r.receiving, to, recvCount, recvType), c, source, recvTag)
	r.exchange(send, receive, s)
}

// exchange starts a send and then a receive, so that the peer has the message sooner, and waits for both.
func (r *Rank) exchange(send, receive *transfer, s status) {
	r.startSend(send, standard)
	r.startReceive(receive)
	r.task.Wait(receive) // first, since a report of that wait says more
	r.await(send, nil)
	r.await(receive, s)
}

func (r *Rank) mpiIsendrecv(from memory.Ptr, sendCount int, sendType handle, dest, sendTag int,
	to memory.Ptr, recvCount int, recvType handle, source, recvTag int, c *comm, request out) {
	r.addRequest(request, &c.object, r.sendrecv(r.outgoing(r.prepareTransfer(new(transfer), from, sendCount, sendType), c, dest, sendTag),
		r.incoming(r.prepareTransfer(new(transfer), to, recvCount, recvType), c, source, recvTag)))
}

// replacedData has room for the copies that MPI_Sendrecv_replace sends.
var replacedData = sync.Pool{New: func() any { return new([]byte) }}

func (r *Rank) mpiSendrecvReplace(p memory.Ptr, count int, t handle, dest, sendTag, source, recvTag int, c *comm, s status) {
	send := r.outgoing(r.prepareTransfer(&r.sending, p, count, t), c, dest, sendTag)
	r.receiving = transfer{}
	r.receiving.Buffer = send.Buffer
	receive := r.incoming(&r.receiving, c, source, recvTag)
	room := replacedData.Get().(*[]byte)
	*room = r.copyAside(send, *room).Buffer.Mem
	r.exchange(send, receive, s)
	send.Buffer.Mem = nil
	replacedData.Put(room)
}

func (r *Rank) mpiIsendrecvReplace(p memory.Ptr, count int, t handle, dest, sendTag, source, recvTag int, c *comm, request out) {
	b := r.buffer(p, count, t)
	send := r.copyAside(r.outgoing(transferOf(b), c, dest, sendTag), nil)
	r.addRequest(request, &c.object, r.sendrecv(send, r.incoming(transferOf(b), c, source, recvTag)))
}

// probe reports whether there is a message. With a variable to name it in, it claims the message.
func (r *Rank) probe(c *comm, source, tag int, wait bool, variable out, s status) bool {
	r.receiving = transfer{}
	t := r.incoming(&r.receiving, c, source, tag)
	if t.nowhere {
		if variable != nil {
			variable.set(abi.MessageNoProc)
		}
		s.set(abi.ProcNull, abi.AnyTag, 0, false)
		return true
	}
	m := r.node.router.Probe(r.id, &t.Transfer, variable != nil, wait)
	if m == nil {
		r.shortcut.listQuiet(r, c)
		r.giveWay()
		return false
	}
	r.hook.probed(t)
	if variable != nil {
		variable.setHandle(r.messages.add(r, &claimed{c, m}))
	}
	s.set(int(t.Source), int(t.Tag), t.Size, false)
	return true
}

func (r *Rank) mpiProbe(source, tag int, c *comm, s status) { r.probe(c, source, tag, true, nil, s) }

func (r *Rank) mpiIprobe(source, tag int, c *comm, flag out, s status) {
	flag.setBool(r.probe(c, source, tag, false, nil, s))
}

func (r *Rank) mpiMprobe(source, tag int, c *comm, message out, s status) {
	r.probe(c, source, tag, true, message, s)
}

func (r *Rank) mpiImprobe(source, tag int, c *comm, flag, message out, s status) {
	flag.setBool(r.probe(c, source, tag, false, message, s))
}

func (r *Rank) receiveClaimed(p memory.Ptr, count int, typeHandle handle, variable out) *transfer {
	t := &transfer{nowhere: variable.handle() == abi.MessageNoProc}
	if t.nowhere {
		r.startReceive(t)
	} else {
		m := r.messages.get(r, variable.handle())
		r.own(&m.comm.object)
		t.Task, t.Buffer = r.task, r.buffer(p, count, typeHandle)
		r.messages.remove(variable.handle())
		r.listen(t)
		r.node.router.ReceiveMatched(&t.Transfer, m.message)
	}
	variable.set(abi.MessageNull)
	return t
}

func (r *Rank) mpiMrecv(p memory.Ptr, count int, t handle, message out, s status) {
	r.await(r.receiveClaimed(p, count, t, message), s)
}

func (r *Rank) mpiImrecv(p memory.Ptr, count int, t handle, message, request out) {
	op := r.receiveClaimed(p, count, t, message)
	r.addRequest(request, r.owner, op)
}
