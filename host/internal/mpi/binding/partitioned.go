package binding

import (
	"fmt"

	"wrun/abi"
	"wrun/host/internal/guest/memory"
	"wrun/host/internal/job"
	"wrun/host/internal/mpi/datatype"
)

// partitioned is one start of a partitioned send or receive. The data moves as one message once every
// partition is ready: a rank has one thread, so there is little to gain from sending some early.
type partitioned struct {
	transfer
	partitions int
	sending    bool
	ready      map[int]bool
}

func (p *partitioned) Explain(w *job.Wait) {
	p.transfer.Explain(w)
	if p.sending && len(p.ready) < p.partitions {
		w.For = fmt.Sprintf("waits for its own MPI_Pready on %d partitions", p.partitions-len(p.ready))
	}
}

func (r *Rank) partitionedBuffer(p memory.Ptr, partitions, count int, t handle) datatype.Buffer {
	r.checkedType(count, t)
	if partitions < 0 {
		r.fail(abi.ErrArg, "the number of partitions is %d", partitions)
	}
	return r.buffer(p, partitions*count, t)
}

// addPartitioned pairs the nth partitioned send between two ranks with the nth such receive, for good.
func (r *Rank) addPartitioned(c *comm, model partitioned, request out) {
	from := model.Peer
	to := r.id
	counts := &c.contexts
	if model.sending {
		from, to, counts = to, from, &c.partitionedSends
	}
	model.Context = counts.next(c.context, forPartitions, uint64(from), uint64(to), uint64(model.Tag))
	r.addPersistent(request, &c.object, func() operation {
		p := new(model)
		p.ready = map[int]bool{}
		if !p.sending {
			r.startReceive(&p.transfer)
		} else if p.partitions == 0 {
			r.startSend(&p.transfer, standard)
		}
		return p
	})
}

func (r *Rank) mpiPsendInit(p memory.Ptr, partitions, count int, t handle, dest, tag int, c *comm, info handle, request out) {
	r.hints(info)
	model := partitioned{partitions: partitions, sending: true}
	model.Buffer = r.partitionedBuffer(p, partitions, count, t)
	r.outgoing(&model.transfer, c, dest, tag)
	r.addPartitioned(c, model, request)
}

func (r *Rank) mpiPrecvInit(p memory.Ptr, partitions, count int, t handle, source, tag int, c *comm, info handle, request out) {
	r.hints(info)
	r.checkTag(tag)
	if source == abi.AnySource {
		r.fail(abi.ErrRank, "a partitioned receive cannot be from MPI_ANY_SOURCE")
	}
	model := partitioned{partitions: partitions}
	model.Buffer = r.partitionedBuffer(p, partitions, count, t)
	r.incoming(&model.transfer, c, source, tag)
	r.addPartitioned(c, model, request)
}

// startedPartitioned returns the operation of a request, and checks that it has the partitions from lo to hi.
func (r *Rank) startedPartitioned(h handle, sending bool, lo, hi int) *partitioned {
	q := r.request(h)
	r.own(q.owner)
	p, ok := q.op.(*partitioned)
	if !ok || p.sending != sending {
		r.fail(abi.ErrRequest, "the request is no started partitioned %s", map[bool]string{true: "send", false: "receive"}[sending])
	}
	if lo < 0 || hi >= p.partitions {
		r.fail(abi.ErrArg, "the partitions go from 0 to %d", p.partitions-1)
	}
	return p
}

func (r *Rank) mpiPreadyRange(lo, hi int, request handle) {
	p := r.startedPartitioned(request, true, lo, hi)
	for i := lo; i <= hi; i++ {
		if p.ready[i] {
			r.fail(abi.ErrArg, "partition %d is already ready", i)
		}
		p.ready[i] = true
		if len(p.ready) == p.partitions {
			r.startSend(&p.transfer, standard)
		}
	}
}

func (r *Rank) mpiPready(partition int, request handle) {
	r.mpiPreadyRange(partition, partition, request)
}

func (r *Rank) mpiPreadyList(length int, partitions array, request handle) {
	for _, partition := range r.ints(partitions, length) {
		r.mpiPready(partition, request)
	}
}

func (r *Rank) mpiParrived(request handle, partition int, flag out) {
	if request == abi.RequestNull || r.request(request).op == nil {
		flag.setBool(true)
		return
	}
	p := r.startedPartitioned(request, false, partition, partition)
	arrived := r.poll(p)
	flag.setBool(arrived)
	if arrived {
		p.ended()
	}
}
