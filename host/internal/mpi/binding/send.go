package binding

import (
	"wrun/host/internal/guest/memory"
)

func (r *Rank) blockingSend(c *comm, p memory.Ptr, count int, typeHandle handle, dest, tag int, mode sendMode) {
	t := r.prepareTransfer(&r.sending, p, count, typeHandle)
	r.outgoing(t, c, dest, tag)
	r.task.Wait(r.send(c, t, mode))
	t.ended()
}

func (r *Rank) nonblockingSend(c *comm, p memory.Ptr, count int, typeHandle handle, dest, tag int, mode sendMode, request out) {
	t := r.prepareTransfer(r.spare.transfers.get(), p, count, typeHandle)
	r.outgoing(t, c, dest, tag)
	r.addRequest(request, &c.object, r.send(c, t, mode))
}

func (r *Rank) persistentSend(c *comm, p memory.Ptr, count int, typeHandle handle, dest, tag int, mode sendMode, request out) {
	model := r.prepareTransfer(new(transfer), p, count, typeHandle)
	r.outgoing(model, c, dest, tag)
	r.addPersistent(request, &c.object, func() operation { return r.send(c, r.copyOf(model), mode) })
}

func (r *Rank) mpiSend(p memory.Ptr, count int, t handle, dest, tag int, c *comm) {
	r.blockingSend(c, p, count, t, dest, tag, standard)
}

func (r *Rank) mpiIsend(p memory.Ptr, count int, t handle, dest, tag int, c *comm, request out) {
	r.nonblockingSend(c, p, count, t, dest, tag, standard, request)
}

func (r *Rank) mpiSendInit(p memory.Ptr, count int, t handle, dest, tag int, c *comm, request out) {
	r.persistentSend(c, p, count, t, dest, tag, standard, request)
}

func (r *Rank) mpiSsend(p memory.Ptr, count int, t handle, dest, tag int, c *comm) {
	r.blockingSend(c, p, count, t, dest, tag, synchronous)
}

func (r *Rank) mpiIssend(p memory.Ptr, count int, t handle, dest, tag int, c *comm, request out) {
	r.nonblockingSend(c, p, count, t, dest, tag, synchronous, request)
}

func (r *Rank) mpiSsendInit(p memory.Ptr, count int, t handle, dest, tag int, c *comm, request out) {
	r.persistentSend(c, p, count, t, dest, tag, synchronous, request)
}

func (r *Rank) mpiBsend(p memory.Ptr, count int, t handle, dest, tag int, c *comm) {
	r.blockingSend(c, p, count, t, dest, tag, buffered)
}

func (r *Rank) mpiIbsend(p memory.Ptr, count int, t handle, dest, tag int, c *comm, request out) {
	r.nonblockingSend(c, p, count, t, dest, tag, buffered, request)
}

func (r *Rank) mpiBsendInit(p memory.Ptr, count int, t handle, dest, tag int, c *comm, request out) {
	r.persistentSend(c, p, count, t, dest, tag, buffered, request)
}

func (r *Rank) mpiRsend(p memory.Ptr, count int, t handle, dest, tag int, c *comm) {
	r.blockingSend(c, p, count, t, dest, tag, standard)
}

func (r *Rank) mpiIrsend(p memory.Ptr, count int, t handle, dest, tag int, c *comm, request out) {
	r.nonblockingSend(c, p, count, t, dest, tag, standard, request)
}

func (r *Rank) mpiRsendInit(p memory.Ptr, count int, t handle, dest, tag int, c *comm, request out) {
	r.persistentSend(c, p, count, t, dest, tag, standard, request)
}
