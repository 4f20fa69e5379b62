package rma

import (
	"encoding/binary"
	"slices"
	"time"

	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/sched"
	"wrun/host/internal/transport/wire"
)

const (
	// A rank that has more operations or copied bytes than this under way completes the older ones.
	maxDelayed = 256
	maxCopied  = 4 << 20
	// pausesABatch is about how often other ranks run while operations that complete together take effect.
	pausesABatch = 3

	// An operation that no call completes arrives after a while all the same, since a program may poll for it.
	// One that relies on that would crawl, so the while is halved each time.
	firstPatience = 50 * time.Millisecond
	leastPatience = 50 * time.Microsecond
)

// Delay holds back one rank's operations in a seeded run, for as long as the standard allows.
// Every target is on this node, and one task runs at a time.
type Delay struct {
	seeded   *sched.Seeded
	task     *sched.Task
	waiting  []*Delayed // in the order of their calls
	due      []*Delayed // in the order in which they take effect
	copied   int
	patience time.Duration
	timed    bool // a timer is set
}

// Delayed is an operation that has been checked.
type Delayed struct {
	Access
	handle  *Handle
	lo, hi  int  // the bounds of There
	ordered bool // with others of its kind on the same bytes
	copied  bool // Data is no longer the program's buffer
	issued  time.Duration
	// Applied hears when the operation has taken effect. Of a small one it gets the target's bytes.
	Applied func(hasChanged bool, word uint64)
}

// WordBytes is the size up to which an operation counts as small.
const WordBytes = 8

// NewDelay returns the Delay of the rank that runs in task. One that is prompt starts with the least patience.
func NewDelay(seeded *sched.Seeded, task *sched.Task, isPrompt bool) *Delay {
	d := &Delay{seeded: seeded, task: task, patience: firstPatience}
	if isPrompt {
		d.patience = leastPatience
	}
	return d
}

// Held returns the bytes that have been copied from the rank's buffers.
func (d *Delay) Held() int { return d.copied }

// Add is Handle.Do, for later. Accumulates keep their order if ordered.
func (d *Delay) Add(h *Handle, a *Access, ordered bool) *Delayed {
	if len(d.waiting) == maxDelayed {
		older := d.waiting[maxDelayed/2].issued
		d.complete(true, func(op *Delayed) bool { return op.issued <= older })
	}
	lo, hi, _ := a.There.Type.Span(a.There.Count)
	op := &Delayed{
		Access: *a, handle: h, lo: a.There.Addr + lo, hi: a.There.Addr + hi,
		ordered: ordered && a.Action >= wire.Accumulate, issued: d.seeded.Now(),
	}
	d.waiting = append(d.waiting, op)
	d.setTimer()
	return op
}

// Flush completes the rank's operations on a target or on wire.AllTargets: there too, or else only here.
func (d *Delay) Flush(h *Handle, target int, atTarget bool) {
	chosen := func(op *Delayed) bool { return op.handle == h && (target == wire.AllTargets || op.Target == target) }
	if atTarget {
		d.complete(true, chosen)
	} else {
		d.release(chosen)
	}
}

// Finish completes one operation here, as its request says.
func (d *Delay) Finish(one *Delayed) { d.release(func(op *Delayed) bool { return op == one }) }

// Arrive completes the rank's operations on the part of another rank, which is the one that runs.
func (d *Delay) Arrive(at *Handle) {
	d.complete(false, func(op *Delayed) bool { return op.handle.Window == at.Window && op.Target == at.rank })
}

// release gives back the buffers of the chosen operations. Only those that fetch need take effect for that.
func (d *Delay) release(chosen func(*Delayed) bool) {
	for _, op := range d.waiting {
		if chosen(op) && op.Result.Type == nil && !op.copied && d.copied+op.Size <= maxCopied {
			op.Data = datatype.Raw(op.Data.Snapshot())
			op.copied = true
			d.copied = d.copied + op.Size
		}
	}
	d.complete(true, func(op *Delayed) bool { return chosen(op) && !op.copied })
}

func (op *Delayed) follows(earlier *Delayed) bool {
	return op.ordered && earlier.ordered && op.handle == earlier.handle && op.Target == earlier.Target &&
		op.lo < earlier.hi && earlier.lo < op.hi
}

// complete has the chosen operations take effect, and those that they follow, in an order drawn from the seed.
// If it is the rank itself that runs, others may get a turn between two, and may then do the rest.
func (d *Delay) complete(ownTurn bool, chosen func(*Delayed) bool) {
	var taken []*Delayed
	for i, op := range slices.Backward(d.waiting) {
		if chosen(op) || op.ordered && slices.ContainsFunc(taken, func(later *Delayed) bool { return later.follows(op) }) {
			taken = append(taken, op)
			d.waiting[i] = nil
		}
	}
	d.waiting = slices.DeleteFunc(d.waiting, func(op *Delayed) bool { return op == nil })
	for _, op := range slices.Backward(taken) {
		earliest := len(d.due)
		for earliest > 0 && !op.follows(d.due[earliest-1]) {
			earliest--
		}
		d.due = slices.Insert(d.due, earliest+d.seeded.IntN(len(d.due)-earliest+1), op)
	}
	for len(d.due) > 0 {
		op := d.due[0]
		d.due[0], d.due = nil, d.due[1:]
		d.apply(op)
		if ownTurn && len(d.due) > 0 && d.seeded.IntN(len(taken)+1) < pausesABatch {
			d.task.Yield()
		}
	}
}

func (d *Delay) apply(op *Delayed) {
	before := op.word()
	_ = op.handle.Do(&op.Access) // only another node can refuse one that has been checked
	after := op.word()
	op.Applied(after != before || op.Size > WordBytes && op.Data.Type != nil, after)
	if op.copied {
		op.Data = datatype.Buffer{}
		d.copied = d.copied - op.Size
	}
}

// word returns the target's bytes, if the operation is small.
func (op *Delayed) word() uint64 {
	var bytes [WordBytes]byte
	if op.Size <= WordBytes {
		op.There.Pack(bytes[:op.Size], 0)
	}
	return binary.LittleEndian.Uint64(bytes[:])
}

// setTimer sees to it that the oldest operation does not wait for ever.
func (d *Delay) setTimer() {
	if d.timed || len(d.waiting) == 0 {
		return
	}
	d.timed = true
	d.seeded.At(d.waiting[0].issued+d.patience, func() {
		if overdue := d.seeded.Now() - d.patience; len(d.waiting) > 0 && d.waiting[0].issued <= overdue {
			d.patience = max(d.patience/2, leastPatience)
			d.complete(false, func(op *Delayed) bool { return op.issued <= overdue })
		}
		d.timed = false
		d.setTimer()
	})
}
