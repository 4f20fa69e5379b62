package p2p

import "wrun/abi"

// scanLimit is how far a search walks before it builds an index.
const scanLimit = 32

// queue holds posted receives, or messages, in the order of their arrival. Most searches end at its head.
// An index keeps the others from taking time in proportion to its length.
type queue struct {
	head, tail *Transfer
	length     int
	index      *index
}

// index files a receive under its own pattern, and a message under each of the four that match it.
type index struct {
	buckets map[Envelope][]*entry
	added   int
}

// entry outlives its transfer in the buckets that have not been searched since.
type entry struct {
	transfer *Transfer // nil once removed
	order    int
}

func patterns(e Envelope) [4]Envelope {
	return [4]Envelope{e, {e.Context, abi.AnySource, e.Tag}, {e.Context, e.Source, abi.AnyTag}, {e.Context, abi.AnySource, abi.AnyTag}}
}

func (q *queue) add(t *Transfer) {
	t.prev = q.tail
	t.next = nil
	t.queued = true
	if q.tail == nil {
		q.head = t
	} else {
		q.tail.next = t
	}
	q.tail = t
	q.length++
	if q.index != nil {
		q.index.add(t)
	}
}

func (q *queue) remove(t *Transfer) {
	if t.prev == nil {
		q.head = t.next
	} else {
		t.prev.next = t.next
	}
	if t.next == nil {
		q.tail = t.prev
	} else {
		t.next.prev = t.prev
	}
	t.prev = nil
	t.next = nil
	t.queued = false
	q.length--
	if q.index != nil {
		t.entry.transfer = nil
		if q.index.added > 4*q.length {
			q.index = nil // mostly dead entries by now
		}
	}
}

// firstMessage returns the oldest message that a pattern matches, or nil.
func (q *queue) firstMessage(pattern Envelope) *Transfer {
	t := q.head
	for range scanLimit {
		if t == nil || pattern.matches(t.Envelope) {
			return t
		}
		t = t.next
	}
	return q.indexed().oldest(pattern)
}

// firstReceive returns the oldest receive that matches a message, or nil.
func (q *queue) firstReceive(e Envelope) *Transfer {
	t := q.head
	for range scanLimit {
		if t == nil || t.matches(e) {
			return t
		}
		t = t.next
	}
	keys := patterns(e)
	return q.indexed().oldest(keys[:]...)
}

func (q *queue) indexed() *index {
	if q.index == nil {
		q.index = &index{buckets: map[Envelope][]*entry{}}
		for t := q.head; t != nil; t = t.next {
			q.index.add(t)
		}
	}
	return q.index
}

func (x *index) add(t *Transfer) {
	t.entry = &entry{t, x.added}
	x.added++
	keys := patterns(t.Envelope)
	for _, key := range keys {
		x.buckets[key] = append(x.buckets[key], t.entry)
		if t.Receiving {
			break
		}
	}
}

func (x *index) oldest(keys ...Envelope) *Transfer {
	best := &entry{order: x.added}
	for _, key := range keys {
		bucket := x.buckets[key]
		for len(bucket) > 0 && bucket[0].transfer == nil {
			bucket = bucket[1:]
		}
		if len(bucket) == 0 {
			delete(x.buckets, key)
			continue
		}
		x.buckets[key] = bucket
		if bucket[0].order < best.order {
			best = bucket[0]
		}
	}
	return best.transfer
}
