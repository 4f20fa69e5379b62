package binding

import (
	"wrun/host/internal/job"
	"wrun/host/internal/mpi/coll"
)

// Running marks the start of a traced thread, and returns the function that marks its end.
func (r *Rank) Running() (ended func()) {
	if r.track == nil {
		return func() {}
	}
	r.track.Began()
	return r.track.Ended
}

// Pause calls wait, which may take the rank off its core for one of package trace's reasons.
func (r *Rank) Pause(reason string, wait func()) {
	if r.track == nil {
		wait()
		return
	}
	r.track.Pause(reason, wait)
}

// Trace returns what the node's ranks did, or nil if the job is not traced. They must have ended.
func (n *Node) Trace() *job.Trace {
	if n.tracer == nil {
		return nil
	}
	return n.tracer.Trace()
}

// flows lists whom a rank's blocks of a collective are meant for. A reduction without a root is for no one rank.
func flows(c *comm, call *coll.Call, out side) func(func(job.Rank, int)) {
	return func(visit func(job.Rank, int)) {
		if !out.inUse() {
			return
		}
		from, to := 0, 0
		switch call.Kind {
		case coll.Bcast, coll.Scatter, coll.Allgather, coll.Alltoall:
			to = c.peers.Size()
		case coll.Gather, coll.Reduce:
			from = call.Root - c.firstJointRank(c.peers)
			to = from + 1
		}
		for peer := from; peer < to; peer++ {
			block := out.block(peer)
			if bytes := block.Size(); bytes > 0 && (peer != c.rank || c.remote != nil) {
				visit(c.peers.At(peer), bytes)
			}
		}
	}
}
