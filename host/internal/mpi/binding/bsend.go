package binding

import (
	"slices"

	"wrun/abi"
	"wrun/host/internal/guest/memory"
)

// bufferPool is a buffer attached for MPI_Bsend. The host holds the copies; the buffer only sets how much.
type bufferPool struct {
	attached bool
	address  memory.Ptr
	size     int
	used     int
	swept    int // what was used after the last look at which copies have left
	pending  batch
}

func (r *Rank) poolOf(c *comm) *bufferPool {
	if c.pool.attached {
		return &c.pool
	} else if c.session != nil && c.session.pool.attached {
		return &c.session.pool
	}
	return &r.pool
}

// bufferedSend is complete from the start, unless it is cancelled: then it waits to learn what became of its copy.
type bufferedSend struct {
	copy       *transfer
	cancelling bool
}

func (b *bufferedSend) Ready() bool { return !b.cancelling || b.copy.Ready() }

func (b *bufferedSend) finish(_ *Rank, s status) error {
	s.set(abi.AnySource, abi.AnyTag, 0, b.cancelling && b.copy.Cancelled)
	return nil
}

func (b *bufferedSend) cancel(r *Rank) {
	b.cancelling = true
	b.copy.cancel(r)
}

// checkRoom fails the call unless the pool has room for size bytes more.
func (p *bufferPool) checkRoom(r *Rank, size int) {
	if !p.attached {
		r.fail(abi.ErrBuffer, "no buffer is attached: call MPI_Buffer_attach first")
	}
	if p.lacksRoom(size) {
		p.sweep()
	}
	if p.lacksRoom(size) {
		r.fail(abi.ErrBuffer, "the message has %d bytes, and %d of the attached buffer's %d are free", size, p.size-p.used, p.size)
	}
}

func (p *bufferPool) lacksRoom(size int) bool {
	return p.address != abi.BufferAutomatic && p.used+size > p.size
}

// sweep forgets the copies that have left.
func (p *bufferPool) sweep() {
	p.pending = slices.DeleteFunc(p.pending, (*transfer).Ready)
	p.pending = slices.Grow(p.pending, len(p.pending))
	p.used = 0
	for _, t := range p.pending {
		p.used += t.Size
	}
	p.swept = p.used
}

// send starts a copy of t, and returns it.
func (p *bufferPool) send(r *Rank, t transfer) *transfer {
	if len(p.pending) == cap(p.pending) || p.used > 2*p.swept+checkBytes {
		p.sweep()
	}
	size := t.Buffer.Size()
	p.pending = append(p.pending, r.copyAside(&t, nil))
	p.used += size
	r.startSend(&t, buffered)
	r.holdUntil(&t, objectBytes+size)
	return &t
}

// drain returns when every buffered message has left.
func (p *bufferPool) drain(r *Rank) {
	for _, t := range p.pending {
		r.task.Wait(t)
		t.ended()
	}
	p.pending = nil
	p.used = 0
}

func (p *bufferPool) attach(r *Rank, address memory.Ptr, size int) {
	switch {
	case p.attached:
		r.fail(abi.ErrBuffer, "a buffer is already attached")
	case address == abi.BufferAutomatic:
		size = 0
	case size < 0:
		r.fail(abi.ErrArg, "the size is %d", size)
	default:
		r.buffer(address, size, abi.TypeByte)
	}
	*p = bufferPool{attached: true, address: address, size: size}
}

func (p *bufferPool) detach(r *Rank, address, size out) {
	p.drain(r)
	address.set(int(p.address))
	size.setCount(p.size)
	*p = bufferPool{}
}

func (p *bufferPool) startFlush(r *Rank, request out) {
	r.addRequest(request, r.owner, slices.Clone(p.pending))
}

func (r *Rank) mpiBufferAttach(p memory.Ptr, size int) { r.pool.attach(r, p, size) }

func (r *Rank) mpiBufferDetach(address, size out) { r.pool.detach(r, address, size) }

func (r *Rank) mpiBufferFlush() { r.pool.drain(r) }

func (r *Rank) mpiBufferIflush(request out) { r.pool.startFlush(r, request) }

func (r *Rank) mpiCommAttachBuffer(c *comm, p memory.Ptr, size int) { c.pool.attach(r, p, size) }

func (r *Rank) mpiCommDetachBuffer(c *comm, address, size out) { c.pool.detach(r, address, size) }

func (r *Rank) mpiCommFlushBuffer(c *comm) { c.pool.drain(r) }

func (r *Rank) mpiCommIflushBuffer(c *comm, request out) { c.pool.startFlush(r, request) }
