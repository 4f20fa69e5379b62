package sched

import "sync"

// Mutex is for what ranks hold for some microseconds at most, and never across a wait.
//
// A sync.Mutex soon puts its caller to sleep. Unlock then queues that goroutine behind the one that unlocks,
// which goes on to compute or to spin, and tens of microseconds pass before another core takes it.
type Mutex struct{ sync.Mutex }

// Lock spins for as long as a holder that is running can need.
func (m *Mutex) Lock() {
	const tries = 256
	if !m.TryLock() && !Retry(tries, m.TryLock) {
		m.Mutex.Lock()
	}
}

// Retry calls try until it succeeds, about every tenth of a microsecond, and reports whether it did.
func Retry(most int, try func() bool) bool {
	const pausesATry = 4
	for range most {
		for range pausesATry {
			pause()
		}
		if try() {
			return true
		}
	}
	return false
}
