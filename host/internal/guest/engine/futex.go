package engine

import (
	"fmt"
	"slices"
	"sync/atomic"
	"time"
	"unsafe"

	"wrun/host/internal/guest/memory"
	"wrun/host/internal/sched"
	"wrun/host/internal/simulate"
	"wrun/host/internal/tools/trace"
)

// Threads wait for each other as on Linux: one sleeps while a word has a value, and another wakes those that sleep on it.

// reason is why a thread waits. The numbers are those of the SDK's waiting.h.
type reason uint32

const (
	forAnything reason = iota
	forMutex
	forEnd
	forBarrier
	forLock
	forOrder
	forTasks
	forWork
)

// sleeper is a thread that waits on a word.
type sleeper struct {
	task    *sched.Task
	word    memory.Ptr
	isWoken atomic.Bool
	woken   simulate.Moment // in a seeded run
	reason  reason
	other   memory.Ptr // 0, or a word with the number of the thread that it waits for, plus 1
}

func (s *sleeper) Ready() bool { return s.isWoken.Load() }

func (g *Guest) explain(s *sleeper) string {
	other := "another thread"
	if s.other != 0 && g.holdsWord(s.other) && uint16(*g.word(s.other)) != 0 {
		other = fmt.Sprint("thread ", uint16(*g.word(s.other))-1)
	}
	switch s.reason {
	case forMutex:
		return "waits for a mutex, which " + other + " holds"
	case forEnd:
		return "waits for " + other + " to end"
	case forBarrier:
		return "waits at a barrier for the other threads"
	case forLock:
		return "waits for a lock or a critical section, which " + other + " holds"
	case forOrder:
		return "waits for an earlier iteration of the loop"
	case forTasks:
		return "waits for tasks to end"
	default:
		return "waits for another thread to wake it"
	}
}

func (g *Guest) holdsWord(at memory.Ptr) bool { return at%4 == 0 && g.memory.Holds(at, 4) }

func (g *Guest) word(at memory.Ptr) *uint32 { return (*uint32)(unsafe.Pointer(&g.memory.Bytes()[at])) }

// The results of a wait.
const (
	wokenSoon = iota // or the word had another value
	wokenLate        // the thread has left its core, or others want that: spinning would not help
	timedOut
	badWord
)

// futexSteps is about what a wait or a wake takes.
const futexSteps = 200

// waitOnWord: (the word, its value, nanoseconds or -1, a reason, 0 or a word with the awaited thread's number plus 1) -> a result.
func (g *Guest) waitOnWord(stack []uint64) {
	word, expected, otherAt := memory.Ptr(stack[0]), uint32(stack[1]), memory.Ptr(uint32(stack[4]))
	limit, why := max(time.Duration(stack[2]), sched.Forever), reason(stack[3])
	sandboxed{g}.Spend(futexSteps)
	task := sandboxed{g}.waiter()
	if !g.holdsWord(word) {
		stack[0] = badWord
		return
	}
	stack[0] = wokenSoon
	if task.IsCrowded() {
		stack[0] = wokenLate
	}
	if atomic.LoadUint32(g.word(word)) != expected {
		return
	}
	s := &g.sleeper
	*s = sleeper{task: g.own, word: word, reason: why, other: otherAt}
	g.sleepers = append(g.sleepers, s)
	g.isIdle = why == forWork
	hasSlept := false
	g.rank.Pause(trace.ForThread, func() {
		hasSlept = task.Park(s, limit)
		if g.clock != nil {
			g.clock.Reach(s.woken)
		}
	})
	g.isIdle = false
	if !s.Ready() {
		g.sleepers = slices.DeleteFunc(g.sleepers, func(other *sleeper) bool { return other == s })
		stack[0] = timedOut
	} else if hasSlept {
		stack[0] = wokenLate
	}
}

// wakeOnWord: (the word, how many threads at most).
func (g *Guest) wakeOnWord(stack []uint64) {
	g.wake(memory.Ptr(stack[0]), int(int32(stack[1])))
	sandboxed{g}.Spend(futexSteps)
	if !g.flushing {
		g.offerTurn()
	}
}

// wake takes those that have waited longest.
func (g *Guest) wake(word memory.Ptr, count int) {
	var now simulate.Moment
	if g.clock != nil {
		g.passTime()
		now = g.clock.Now()
	}
	g.sleepers = slices.DeleteFunc(g.sleepers, func(s *sleeper) bool {
		if s.word != word || count <= 0 {
			return false
		}
		count--
		s.woken = now
		s.isWoken.Store(true)
		g.woken = append(g.woken, s.task)
		return true
	})
	g.task.WakeThreads(g.woken)
	clear(g.woken)
	g.woken = g.woken[:0]
}
