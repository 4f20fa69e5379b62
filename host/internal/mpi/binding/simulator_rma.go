package binding

import (
	"wrun/abi"
	"wrun/host/internal/job"
	"wrun/host/internal/mpi/rma"
	"wrun/host/internal/sched"
	"wrun/host/internal/simulate"
	"wrun/host/internal/tools/events"
	"wrun/host/internal/transport/wire"
)

// Besides timing them, the simulator holds one-sided operations back for as long as the standard allows.

func (s *simulator) exposed(w *win) {
	w.times = s.world.OpenWindow(uint64(w.comm.context), s.r.id, w.flavor == abi.WinFlavorShared)
	s.hook.exposed(w)
}

func (s *simulator) concealed(w *win) {
	s.hook.concealed(w)
	w.times.Close()
}

func (s *simulator) accessing(w *win, a *rma.Access) (ending, bool) {
	if a.Size == 0 {
		inner, _ := s.hook.accessing(w, a)
		return inner, true
	}
	clock, target := s.clock(), w.worldRank(a.Target)
	if w.Started() {
		w.times.AwaitPost(clock, target)
	}
	inner, _ := s.hook.accessing(w, a)
	sends, fetches := 0, 0
	if a.Data.Type != nil {
		sends = a.Size
	}
	if a.Result.Type != nil {
		fetches = a.Size
	}
	done := w.times.Access(clock, target, sends, fetches)
	started := clock.Now()
	ordering, _ := w.info.Get("accumulate_ordering")
	op := s.delay.Add(w.Handle, a, ordering != "none")
	op.Applied = func(hasChanged bool, word uint64) {
		if op.Action >= wire.Accumulate {
			w.times.Updated(target, started)
		}
		if fetches > 0 {
			w.times.Fetched(simulate.Fetch{Target: target, Address: op.There.Addr, Value: word}, !hasChanged && fetches <= rma.WordBytes)
		}
		if hasChanged {
			w.times.Wrote(target, started)
		}
	}
	if fetches == 0 {
		clock.Progress()
	}
	if a.Request == nil {
		return ending{}, true
	}
	end := s.then(func(c *simulate.Clock) {
		c.Reach(done.Here)
		s.delay.Finish(op)
		w.times.Learn(c, s.isPatient())
	}, inner)
	end.due = new(sched.Flag)
	s.world.When(done.Here, func() { end.due.Raise(s.r.task) })
	return end, true
}

func (s *simulator) completing(w *win, target int, atTarget bool) {
	clock := s.clock()
	w.times.Complete(clock, w.worldRank(target), atTarget)
	clock.Offer()
	s.delay.Flush(w.Handle, target, atTarget)
	w.times.Learn(clock, s.isPatient())
	s.hook.completing(w, target, atTarget)
}

func (s *simulator) locking(w *win, target, assertions int) {
	if assertions&abi.ModeNocheck == 0 {
		w.times.Request(s.clock(), w.worldRank(target))
	}
}

func (s *simulator) unlocking(w *win, target int) error {
	if w.Locked(target) {
		w.times.Release(s.clock(), w.worldRank(target))
	}
	return s.hook.unlocking(w, target)
}

func (s *simulator) signalling(w *win, target job.Rank) {
	w.times.AwaitPost(s.clock(), target)
	w.times.Signal(s.clock(), target)
}

func (s *simulator) syncing(w *win) { w.times.Sync(s.clock(), s.isPatient()) }

func (s *simulator) synchronised(w *win, sync synchronisation) {
	clock := s.clock()
	switch sync.kind {
	case events.Fence: // its operations are complete only once every rank has got there
		w.times.Complete(clock, simulate.AllTargets, true)
		w.comm.isUntimed = true
		s.r.barrier(w.comm)
		w.comm.isUntimed = false
		s.delay.Flush(w.Handle, everyTarget, true)
	case events.Lock:
		if sync.assertions&abi.ModeNocheck == 0 {
			w.times.Granted(clock, w.worldRank(sync.target), sync.exclusive)
		}
	case events.Post:
		w.origins = sync.peers.Ranks()
		for _, origin := range w.origins {
			w.times.Post(clock, origin)
		}
	case events.Waited: // the origins have completed the operations only locally
		for _, origin := range w.origins {
			w.times.AwaitSignal(clock, origin)
			s.r.node.delays[origin].Arrive(w.Handle)
		}
	}
	s.hook.synchronised(w, sync)
}
