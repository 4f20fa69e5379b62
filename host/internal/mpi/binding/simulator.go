package binding

import (
	"wrun/host/internal/mpi/coll"
	"wrun/host/internal/mpi/rma"
	"wrun/host/internal/simulate"
)

// simulator is the hook of a seeded run. It moves the calling thread's clock by what each call costs and waits for.
type simulator struct {
	hook
	r     *Rank
	world *simulate.World
	delay *rma.Delay
}

func (s *simulator) clock() *simulate.Clock { return s.r.guest.Clock() }

func (s *simulator) held() int { return s.hook.held() + s.delay.Held() }

// leaving charges for the call's steps, unless the machine has put a price on what it did.
func (s *simulator) leaving() {
	if s.r.call.local || !s.world.IsModelled() {
		s.clock().Charge(uint64(simulate.CallSteps + s.r.named))
	}
	s.clock().Called()
	s.hook.leaving()
}

// isPatient reports whether all that the rank can poll for comes with a moment. A store by another thread does not.
func (s *simulator) isPatient() bool { return len(s.r.threads) == 1 && !s.world.SharesMemory() }

func (s *simulator) missed() { s.clock().Miss(s.isPatient()) }

// then returns an ending that first brings the clock up to date.
func (s *simulator) then(reach func(*simulate.Clock), inner ending) ending {
	return ending{report: func() {
		reach(s.clock())
		inner.ended()
	}}
}

func (s *simulator) sending(t *transfer, mode sendMode) {
	s.hook.sending(t, mode)
	clock := s.clock()
	clock.Progress()
	clock.Spend(s.world.Channel(s.r.id, t.Peer).Overhead)
	t.Moment = clock.Now()
	t.ending = s.then(func(c *simulate.Clock) {
		if t.Ready() {
			c.Reach(t.Moment)
		}
	}, t.ending)
}

func (s *simulator) receiving(t *transfer) {
	s.hook.receiving(t)
	t.Moment = s.clock().Now()
	t.ending = s.then(func(c *simulate.Clock) {
		if t.Ready() && !t.Cancelled {
			c.Progress()
			c.Reach(t.Moment)
			c.Spend(s.world.Channel(t.Peer, s.r.id).Overhead)
		}
	}, t.ending)
}

func (s *simulator) probed(t *transfer) {
	s.clock().Reach(t.Moment)
	s.hook.probed(t)
}

func (s *simulator) arriving(c *comm, key coll.Key, call *coll.Call) ending {
	inner := s.hook.arriving(c, key, call)
	if c.isUntimed {
		return inner
	}
	part := partOf(c, call)
	part.Rank = s.r.id
	part.Moment = s.clock().Now()
	end := s.then(func(c *simulate.Clock) {
		c.Progress()
		c.Reach(part.Moment)
	}, inner)
	if key != blocking {
		part.Task = s.r.task
		end.due = &part.Flag
	}
	size := c.group.Size()
	if c.remote != nil {
		size += c.remote.Size()
	}
	id := simulate.RoundID{Context: uint64(c.context), Number: c.round(key)}
	s.world.Arrive(id, c.firstJointRank(c.group)+c.rank, size, part)
	return end
}

var patterns = [...]simulate.Pattern{
	coll.Barrier: simulate.Barrier, coll.Bcast: simulate.Broadcast, coll.Gather: simulate.Gather, coll.Scatter: simulate.Scatter,
	coll.Allgather: simulate.Allgather, coll.Alltoall: simulate.Alltoall, coll.Reduce: simulate.Reduce, coll.Allreduce: simulate.Allreduce,
	coll.ReduceScatter: simulate.ReduceScatter, coll.Scan: simulate.Scan, coll.Exscan: simulate.Scan,
}

// partOf describes the data that a rank brings to a collective, or that it gets if it brings none.
func partOf(c *comm, call *coll.Call) *simulate.Part {
	part := &simulate.Part{Pattern: patterns[call.Kind], Root: call.Root}
	data := &call.Send
	if call.Kind == coll.Scatter || data.Type == nil && data.List == nil {
		data = &call.Recv
	}
	if data.Type != nil {
		part.Bytes = data.Size()
	}
	for _, block := range data.List {
		part.BytesTo = append(part.BytesTo, block.Size())
	}
	if c.remote != nil { // libraries differ too much here for any one algorithm to be the usual
		part.Pattern = simulate.Allgather
	}
	return part
}
