// Package queue shares a few slots among many people, so that no one's jobs hold the others up for long.
//
// A person has one job in a slot at a time, and waits longer the more they have run lately. A job that is slow gives its slot
// up and goes on beside the others, where the workers have lowered their own priority.
package queue

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"
	"time"
)

const (
	// slowAfter is how long a job may keep its slot.
	slowAfter = 700 * time.Millisecond
	// slowForASlot is how many jobs may go on without one, for each that there is. They still take memory.
	slowForASlot = 6
	// halfLife is how soon the time that a person's jobs have taken is forgotten.
	halfLife = 30 * time.Second
)

// Kind says how urgent a job is: by how long it lets those that come after it go first.
type Kind time.Duration

// The kinds.
const (
	Run     = Kind(0)
	Grade   = Kind(20 * time.Second)
	Regrade = Kind(time.Hour)
)

// Queue is safe for concurrent use.
type Queue struct {
	mu      sync.Mutex
	slots   int
	waiting []*Ticket // in the order in which they are due
	running map[*Ticket]bool
	inSlots int
	usage   map[int64]usage
}

// usage is the time that a person's jobs have taken, as it was remembered at a moment.
type usage struct {
	taken time.Duration
	at    time.Time
}

func (u usage) now() time.Duration {
	return time.Duration(float64(u.taken) * math.Exp2(-float64(time.Since(u.at))/float64(halfLife)))
}

// Ticket is one job's place.
type Ticket struct {
	queue   *Queue
	owner   int64
	kind    Kind
	due     time.Time
	turn    chan struct{} // closed when it may start
	started time.Time
	isSlow  bool
	timer   *time.Timer
}

// New returns a queue with so many slots.
func New(slots int) *Queue {
	return &Queue{slots: slots, running: map[*Ticket]bool{}, usage: map[int64]usage{}}
}

// Join adds a job. The caller must call Leave.
func (q *Queue) Join(owner int64, kind Kind) *Ticket {
	q.mu.Lock()
	defer q.mu.Unlock()
	t := &Ticket{queue: q, owner: owner, kind: kind, due: time.Now().Add(time.Duration(kind) + q.usage[owner].now()), turn: make(chan struct{})}
	at, _ := slices.BinarySearchFunc(q.waiting, t, func(other, t *Ticket) int { return cmp.Or(other.due.Compare(t.due), -1) })
	q.waiting = slices.Insert(q.waiting, at, t)
	q.admit()
	return t
}

// admit starts what it can. The caller holds the lock.
func (q *Queue) admit() {
	for q.inSlots < q.slots {
		i := slices.IndexFunc(q.waiting, q.mayStart)
		if i < 0 {
			return
		}
		t := q.waiting[i]
		q.waiting = slices.Delete(q.waiting, i, i+1)
		q.running[t] = true
		q.inSlots++
		t.started = time.Now()
		t.timer = time.AfterFunc(slowAfter, t.giveSlotUp)
		close(t.turn)
	}
}

// mayStart lets a person run a program while a slow submission of theirs is graded, but never two jobs of a kind.
func (q *Queue) mayStart(t *Ticket) bool {
	for other := range q.running {
		if other.owner == t.owner && (!other.isSlow || other.kind == t.kind) {
			return false
		}
	}
	return true
}

func (t *Ticket) giveSlotUp() {
	q := t.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	switch slow := len(q.running) - q.inSlots; {
	case !q.running[t]:
	case slow >= slowForASlot*q.slots || t.kind != Run && slow >= q.slots: // grading leaves most of that room to runs
		t.timer.Reset(slowAfter / 4)
	default:
		t.isSlow = true
		q.inSlots--
		q.admit()
	}
}

// Turn is closed when the job may start.
func (t *Ticket) Turn() <-chan struct{} { return t.turn }

// Wait returns nil when the job may start.
func (t *Ticket) Wait(ctx context.Context) error {
	select {
	case <-t.turn:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Place returns 1 for the job that is next, and 0 for one that has started.
func (t *Ticket) Place() int {
	t.queue.mu.Lock()
	defer t.queue.mu.Unlock()
	return slices.Index(t.queue.waiting, t) + 1
}

// Leave ends the job, or gives up its place.
func (t *Ticket) Leave() {
	q := t.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	if !q.running[t] {
		q.waiting = slices.DeleteFunc(q.waiting, func(other *Ticket) bool { return other == t })
		return
	}
	t.timer.Stop()
	delete(q.running, t)
	if !t.isSlow {
		q.inSlots--
	}
	if t.kind != Regrade { // the teacher has asked for that
		q.usage[t.owner] = usage{q.usage[t.owner].now() + time.Since(t.started), time.Now()}
	}
	q.admit()
}
