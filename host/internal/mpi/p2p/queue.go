package p2p

import "wrun/abi"

// scanLimit is how far a search walks before it builds an index.
const scanLimit = 16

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
	if t.prev, t.next, t.queued = q.tail, nil, true; q.tail == nil {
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
	t.prev, t.next, t.queued = nil, nil, false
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
	t, ended := q.scan(func(t *Transfer) bool { return pattern.matches(t.Envelope) })
	if ended {
		return t
	}
	return q.index.oldest(pattern)
}

// firstReceive returns the oldest receive that matches a message, or nil.
func (q *queue) firstReceive(e Envelope) *Transfer {
	t, ended := q.scan(func(t *Transfer) bool { return t.matches(e) })
	if ended {
		return t
	}
	keys := patterns(e)
	return q.index.oldest(keys[:]...)
}

// scan searches the front of the queue. If that does not end the search, it makes sure of an index.
func (q *queue) scan(match func(*Transfer) bool) (_ *Transfer, ended bool) {
	t := q.head
	for range scanLimit {
		if t == nil || match(t) {
			return t, true
		}
		t = t.next
	}
	if q.index == nil {
		q.index = &index{buckets: map[Envelope][]*entry{}}
		for t := q.head; t != nil; t = t.next {
			q.index.add(t)
		}
	}
	return nil, false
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
		} else if x.buckets[key] = bucket; bucket[0].order < best.order {
			best = bucket[0]
		}
	}
	return best.transfer
}
