package sched

import (
	"math"
	"time"
)

// never is later than any clock.
const never time.Duration = math.MaxInt64

// event is a task that is ready, or a timer.
type event struct {
	at     time.Duration
	number int // breaks ties, in the order of adding
	task   *Task
	fire   func()
}

func (e *event) precedes(other *event) bool {
	return e.at < other.at || e.at == other.at && e.number < other.number
}

// agenda is a binary heap of events. container/heap would allocate for each, and a simulation has one for every call.
type agenda struct {
	events []event
	added  int
}

// Len returns the number of events.
func (a *agenda) Len() int { return len(a.events) }

// first returns the time of the earliest event, or never.
func (a *agenda) first() time.Duration {
	if len(a.events) == 0 {
		return never
	}
	return a.events[0].at
}

func (a *agenda) add(e event) {
	a.added++
	e.number = a.added
	a.events = append(a.events, e)
	hole := len(a.events) - 1
	for hole > 0 && e.precedes(&a.events[(hole-1)/2]) {
		a.events[hole] = a.events[(hole-1)/2]
		hole = (hole - 1) / 2
	}
	a.events[hole] = e
}

// take removes and returns the earliest event.
func (a *agenda) take() event {
	count := len(a.events) - 1
	earliest, last := a.events[0], a.events[count]
	hole := 0
	for child := 1; child < count; child = 2*hole + 1 {
		if child+1 < count && a.events[child+1].precedes(&a.events[child]) {
			child++
		}
		if last.precedes(&a.events[child]) {
			break
		}
		a.events[hole] = a.events[child]
		hole = child
	}
	a.events[hole] = last
	a.events[count] = event{}
	a.events = a.events[:count]
	return earliest
}
