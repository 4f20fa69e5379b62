package sched

import "time"

const (
	// longSpin is about what it costs to put a thread to sleep and wake it.
	longSpin = 100 * time.Microsecond
	// shortSpin covers an answer from a task that is running on another core.
	shortSpin = 3 * time.Microsecond
	// spinsALook is how many spins pass between looks at the clock.
	spinsALook = 48
	// After a few long spins have come to nothing, only every so many is long.
	triesBeforeShort, spinsALong = 4, 16
)

// spin watches c for a moment, as long as no other task wants the core, and reports whether it became ready.
//
// Other programs may have the machine's cores, and then the thread that could answer runs only once this one
// stops. So a task whose spins keep failing cuts them short, and so does one whose worker could run
// a ready task sooner than a sleeping worker wakes.
func (t *Task) spin(c Condition, withChores bool) bool {
	s := t.scheduler
	if s.poll == nil && s.cores == 1 {
		return false
	}
	patience := longSpin
	if t.misses >= triesBeforeShort && t.misses%spinsALong != 0 {
		patience = shortSpin
	}
	var start time.Time
	for spins := 1; s.demand.Load() != crowded; spins++ {
		if c.Ready() {
			t.misses = 0
			return true
		}
		if withChores && t.hasChores() {
			t.doChores()
			if t.group.Load() != nil { // an errand has started a thread
				return false
			}
			start = time.Time{}
			continue
		}
		if s.poll != nil {
			s.poll()
		} else {
			pause()
		}
		if s.poll == nil && spins%spinsALook != 0 {
			continue
		}
		if start.IsZero() {
			start = time.Now()
		} else if spent := time.Since(start); spent > patience {
			t.misses++
			break
		} else if spent > shortSpin && s.demand.Load() == workerComing {
			break
		}
	}
	return false
}
