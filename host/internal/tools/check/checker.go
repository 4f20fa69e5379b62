// Package check finds races and other faults of an MPI program in the events of its ranks.
//
// One Checker, on node 0, sees every rank's events with each cause before its effect. It keeps a vector clock
// for each thread of each rank, so it finds a race that this run's timing hid. An access is ordered before another if its
// completion is: for a load or a store that is at once, and for a one-sided operation the call that completes it.
package check

import (
	"sync"

	"wrun/host/internal/job"
	"wrun/host/internal/tools/events"
	"wrun/host/internal/transport/wire"
)

// MaxRanks is the most ranks of a checked job: their clocks take room with the square of their number.
const MaxRanks = 2048

// Checker is safe for concurrent use.
type Checker struct {
	backlog backlog

	mu       sync.Mutex
	batch    batch // the latest from the backlog
	event    events.Event
	ranks    []*rank
	width    int // of a clock that has every thread so far
	messages map[messageKey]*sent
	rounds   map[roundKey]*round
	windows  map[wire.Context]*window
	history  history
	findings findings
}

// rank is what is known of one rank.
type rank struct {
	id      job.Rank
	*thread // that has made the event at hand
	threads
	listening  clock // at its last receive
	regions    index[region]
	memory     space
	operations [37]*operation // see intern
	loans      map[uint64]*loan
	finalized  bool
}

// New returns the checker of a job. place gives a rank's site as file:line, or "" if it cannot.
func New(ranks int, place func(job.Rank, job.Site) string) *Checker {
	c := &Checker{messages: map[messageKey]*sent{}, rounds: map[roundKey]*round{}, windows: map[wire.Context]*window{}}
	c.findings.place = place
	c.history.limit = maxWeight
	for id := range ranks {
		r := &rank{id: job.Rank(id), loans: map[uint64]*loan{}}
		r.thread = c.threadOf(r, 0)
		c.ranks = append(c.ranks, r)
	}
	return c
}

var handlers = [1 << 8]func(*Checker, *rank, *events.Event){
	events.Touch:     (*Checker).touch,
	events.Lend:      (*Checker).lend,
	events.Return:    (*Checker).giveBack,
	events.Send:      (*Checker).send,
	events.Listen:    (*Checker).listen,
	events.Probed:    (*Checker).receive,
	events.Received:  (*Checker).receive,
	events.Matched:   (*Checker).matched,
	events.Withdrawn: (*Checker).withdrawn,
	events.Arrive:    (*Checker).arrive,
	events.Depart:    (*Checker).depart,
	events.Expose:    (*Checker).expose,
	events.Conceal:   (*Checker).conceal,
	events.Access:    (*Checker).access,
	events.Flush:     (*Checker).flush,
	events.Lock:      (*Checker).lock,
	events.Unlock:    (*Checker).unlock,
	events.Fence:     (*Checker).fence,
	events.Post:      (*Checker).post,
	events.Start:     (*Checker).start,
	events.Complete:  (*Checker).complete,
	events.Waited:    (*Checker).waited,
	events.Leak:      (*Checker).leak,
	events.End:       func(*Checker, *rank, *events.Event) {}, // its node waits until all before it has come
	events.Finalize:  func(_ *Checker, r *rank, _ *events.Event) { r.finalized = true },

	events.Spawn:      (*Checker).spawn,
	events.Rest:       (*Checker).rest,
	events.Release:    (*Checker).releaseObject,
	events.Acquire:    (*Checker).acquireObject,
	events.Renew:      (*Checker).renew,
	events.SerialCall: (*Checker).serialCall,
	events.Progress:   func(*Checker, *rank, *events.Event) {},
}

// Observe takes the next event.
func (c *Checker) Observe(e *events.Event) {
	if handlers[e.Kind] == nil {
		return
	}
	if !canWait(e.Kind) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.catchUp()
		c.handle(e)
		return
	}
	if size := c.backlog.add(e); size >= 4*backlogSize {
		c.mu.Lock()
	} else if size < backlogSize || !c.mu.TryLock() {
		return
	}
	defer c.mu.Unlock()
	c.catchUp()
}

func (c *Checker) catchUp() {
	c.batch = c.backlog.exchange(c.batch)
	c.batch.each(&c.event, c.handle)
}

func (c *Checker) handle(e *events.Event) {
	r := c.ranks[e.Rank]
	r.thread = c.threadOf(r, e.Thread)
	handlers[e.Kind](c, r, e)
	c.forgetOld()
}

// Findings returns what has been found so far, faults before leaks.
func (c *Checker) Findings() []job.Finding {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.catchUp()
	return c.findings.all()
}
