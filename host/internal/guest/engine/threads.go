package engine

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"wrun/abi"
	"wrun/host/internal/guest/memory"
	"wrun/host/internal/job"
	"wrun/host/internal/module/rewrite"
	"wrun/host/internal/sched"
	"wrun/host/internal/simulate"
	"wrun/host/internal/tools/events"
)

// threadImport is a function of abi.ThreadsModule. docs/abi.md describes them.
type threadImport struct {
	signature
	call func(g *Guest, stack []uint64)
}

var threadImports = map[string]threadImport{
	abi.SpawnImport: {signature{"iIIIII", "i"}, (*Guest).spawn},
	"exit":          {signature{}, func(*Guest, []uint64) { panic(errThreadExit) }},
	"wait":          {signature{"IiIii", "i"}, (*Guest).waitOnWord},
	"wake":          {signature{"Ii", ""}, (*Guest).wakeOnWord},
	"locals_size":   {signature{"", "I"}, func(g *Guest, stack []uint64) { stack[0] = uint64(len(g.locals)) }},
	"processors":    {signature{"", "i"}, func(g *Guest, stack []uint64) { stack[0] = uint64(g.processors) }},
}

var errThreadExit = errors.New("the thread has ended itself, which the first may not")

// threads is the state of all of a rank's threads.
type threads struct {
	live          []*instance
	processors    int
	locals        []byte        // what each thread's own variables start as
	woken         []*sched.Task // room for wake
	sleepers      []*sleeper
	machineStacks int             // the sum of theirs
	lastAtomic    simulate.Moment // of a seeded rank: see orderAtomic

	endedSteps uint64 // of those that have ended
	endedTime  time.Duration
	stopped    []job.Position // where the end of the rank has found them
	first      *Ending        // the ending of the one that has ended the rank
}

const (
	// instanceBytes is about what the host holds for a thread besides its machine stack.
	instanceBytes = 32 << 10
	// spawnSteps is about what starting one takes.
	spawnSteps = 20_000
)

// fillMemory gives a module that starts threads the data that the rewriter has left out of it.
func (g *Guest) fillMemory() error {
	locals := int(g.global(rewrite.LocalsExport).Get())
	for _, segment := range g.module.segments {
		if !g.memory.Holds(memory.Ptr(segment.At), len(segment.Bytes)) {
			return errors.New("cannot start: a data segment lies outside the memory")
		}
		copy(g.memory.Bytes()[segment.At:], segment.Bytes)
		if segment.At == locals {
			g.locals = segment.Bytes
		}
	}
	return nil
}

// start is what a new thread is given.
type start struct {
	argument           uint64
	stackEnd, stackTop memory.Ptr
	locals             memory.Ptr
	isAlive            memory.Ptr // a word that is cleared once the thread has ended
}

// spawn: (number, argument, the stack's end, its top, room for thread-local variables, a word) -> whether it has started.
func (g *Guest) spawn(stack []uint64) {
	number := job.Thread(stack[0])
	s := start{stack[1], memory.Ptr(stack[2]), memory.Ptr(stack[3]), memory.Ptr(stack[4]), memory.Ptr(stack[5])}
	isTaken := slices.ContainsFunc(g.live, func(in *instance) bool { return in.number == number })
	fits := s.stackEnd < s.stackTop && g.memory.Holds(s.stackTop, 0) && g.memory.Holds(s.locals, len(g.locals)) && g.holdsWord(s.isAlive)
	stack[0] = 0
	if number <= 0 || number >= job.MaxThreads || isTaken || !fits || g.flushing {
		return
	}
	g.Need(instanceBytes)
	g.process.RetireOutbox() // it has room for one writer
	g.memory.UseSmallPages(s.stackEnd, s.stackTop)
	copy(g.memory.Bytes()[s.locals:], g.locals)
	if g.checked != nil {
		g.checked.WatchAll()
		g.rank.ObserveThreads(events.Event{Kind: events.Renew, Region: events.Region{Addr: int(s.stackEnd), Size: int(s.stackTop - s.stackEnd)}})
	}
	in := &instance{Context: context.Background(), guest: g, number: number}
	g.live = append(g.live, in)
	g.rank.Spawning(number)
	in.own = g.task.Spawn(in.becomeCurrent, func() { g.runThread(s) })
	if g.world != nil {
		g.passTime()
		in.clock = g.world.NewClock(in.own, g.process.Rank, number, g.clock.Now())
		g.watchAtomics()
	}
	stack[0] = 1
	sandboxed{g}.Spend(spawnSteps)
	g.offerTurn()
}

// runThread is the life of any thread but the first.
func (g *Guest) runThread(s start) {
	ended := g.rank.Running()
	err := g.instantiate()
	if err == nil {
		g.stackEnd = uint32(s.stackEnd)
		g.stackTop = uint32(s.stackTop)
		g.stack.Set(uint64(s.stackTop))
		g.global(rewrite.StackEndExport).Set(uint64(s.stackEnd + redZone))
		g.global(rewrite.LocalsExport).Set(uint64(s.locals))
		g.watchAtomics()
		err = g.runExport(threadExport, s.argument)
	}
	g.endThread()
	if g.world != nil {
		g.ignoringStop(g.clock.Offer)
		g.lastAtomic = simulate.Later(g.lastAtomic, g.clock.Now())
	}
	ended()
	if err != nil && !errors.Is(err, errThreadExit) {
		g.endRank(err)
	}
	g.ignoringStop(func() { g.rank.ObserveThreads(events.Event{Kind: events.Rest, Number: uint64(g.number)}) })
	in := g.instance
	g.machineStacks -= in.machineStack
	g.endedSteps += in.steps()
	g.endedTime += in.own.RunningTime()
	g.live = slices.DeleteFunc(g.live, func(other *instance) bool { return other == in })
	in.discard()
	atomic.StoreUint32(g.word(s.isAlive), 0)
	g.wake(s.isAlive, job.MaxThreads)
}

// endRank takes the error with which the current thread has ended, and stops the others.
func (g *Guest) endRank(err error) {
	e := g.ending(err)
	switch {
	case e.Verdict != job.Stopped && g.first == nil:
		g.first = &e
	case !g.isIdle && (g.number == 0 || len(e.Stack) > 0):
		g.stopped = append(g.stopped, e.Position)
	}
	g.task.StopThreads()
}

// conclude returns the rank's ending, once all its threads have ended.
func (g *Guest) conclude() Ending {
	slices.SortFunc(g.stopped, func(a, b job.Position) int { return cmp.Compare(a.Thread, b.Thread) })
	if g.first == nil {
		return Ending{Verdict: job.Stopped, Position: g.stopped[0], Others: g.stopped[1:]}
	}
	e := *g.first
	if e.Verdict != job.OK {
		e.Others = g.stopped
	}
	return e
}

// awaitGrowth returns once every thread that is running has heard of the memory's present size. That takes a turn at
// most. Until then none may be given an address in the new part, at which it would trap.
func (g *Guest) awaitGrowth() {
	size, own := len(g.memory.Bytes()), g.own
	for slices.ContainsFunc(g.live, func(in *instance) bool { return in.isInGuest && in.memorySize < size }) {
		own.Unlock()
		runtime.Gosched()
		own.Lock()
	}
}

// Waits says what each of the rank's threads waits for. Call it only while the scheduler is idle.
func (g *Guest) Waits() (all []job.Wait) {
	current := g.instance
	for _, in := range g.live {
		g.instance = in
		g.rank.Switch(in.number)
		if s, isAsleep := in.own.Awaiting().(*sleeper); !isAsleep {
			all = append(all, g.rank.Waiting(in.own.Awaiting()))
		} else if !in.isIdle {
			all = append(all, job.Wait{Rank: g.process.Rank, Thread: in.number, For: g.explain(s)})
		}
	}
	g.instance = current
	g.rank.Switch(current.number)
	slices.SortFunc(all, func(a, b job.Wait) int { return cmp.Compare(a.Thread, b.Thread) })
	return all
}
