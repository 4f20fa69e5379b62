package binding

import (
	"wrun/host/internal/guest/memory"
	"wrun/host/internal/mpi/datatype"
)

func (r *Rank) blockingSend(c *comm, b datatype.Buffer, dest, tag int, mode sendMode) {
	r.task.Wait(r.send(c, r.outgoing(&r.sending, c, b, dest, tag), mode))
	r.sending.ended()
}

func (r *Rank) nonblockingSend(c *comm, b datatype.Buffer, dest, tag int, mode sendMode, request out) {
	r.addRequest(request, &c.object, r.send(c, r.outgoing(new(transfer), c, b, dest, tag), mode))
}

func (r *Rank) persistentSend(c *comm, b datatype.Buffer, dest, tag int, mode sendMode, request out) {
	model := r.outgoing(new(transfer), c, b, dest, tag)
	r.addPersistent(request, &c.object, func() operation { return r.send(c, new(*model), mode) })
}

func (r *Rank) mpiSend(p memory.Ptr, count int, t handle, dest, tag int, c *comm) {
	if !r.plainSend(c, p, count, t, dest, tag) {
		r.blockingSend(c, r.buffer(p, count, t), dest, tag, standard)
	}
}

func (r *Rank) mpiIsend(p memory.Ptr, count int, t handle, dest, tag int, c *comm, request out) {
	r.nonblockingSend(c, r.buffer(p, count, t), dest, tag, standard, request)
}

func (r *Rank) mpiSendInit(p memory.Ptr, count int, t handle, dest, tag int, c *comm, request out) {
	r.persistentSend(c, r.buffer(p, count, t), dest, tag, standard, request)
}

func (r *Rank) mpiSsend(p memory.Ptr, count int, t handle, dest, tag int, c *comm) {
	r.blockingSend(c, r.buffer(p, count, t), dest, tag, synchronous)
}

func (r *Rank) mpiIssend(p memory.Ptr, count int, t handle, dest, tag int, c *comm, request out) {
	r.nonblockingSend(c, r.buffer(p, count, t), dest, tag, synchronous, request)
}

func (r *Rank) mpiSsendInit(p memory.Ptr, count int, t handle, dest, tag int, c *comm, request out) {
	r.persistentSend(c, r.buffer(p, count, t), dest, tag, synchronous, request)
}

func (r *Rank) mpiBsend(p memory.Ptr, count int, t handle, dest, tag int, c *comm) {
	r.blockingSend(c, r.buffer(p, count, t), dest, tag, buffered)
}

func (r *Rank) mpiIbsend(p memory.Ptr, count int, t handle, dest, tag int, c *comm, request out) {
	r.nonblockingSend(c, r.buffer(p, count, t), dest, tag, buffered, request)
}

func (r *Rank) mpiBsendInit(p memory.Ptr, count int, t handle, dest, tag int, c *comm, request out) {
	r.persistentSend(c, r.buffer(p, count, t), dest, tag, buffered, request)
}

func (r *Rank) mpiRsend(p memory.Ptr, count int, t handle, dest, tag int, c *comm) {
	r.blockingSend(c, r.buffer(p, count, t), dest, tag, standard)
}

func (r *Rank) mpiIrsend(p memory.Ptr, count int, t handle, dest, tag int, c *comm, request out) {
	r.nonblockingSend(c, r.buffer(p, count, t), dest, tag, standard, request)
}

func (r *Rank) mpiRsendInit(p memory.Ptr, count int, t handle, dest, tag int, c *comm, request out) {
	r.persistentSend(c, r.buffer(p, count, t), dest, tag, standard, request)
}
