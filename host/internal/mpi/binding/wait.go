package binding

import (
	"cmp"
	"errors"

	"wrun/abi"
	"wrun/host/internal/guest/memory"
	"wrun/host/internal/job"
	"wrun/host/internal/mpi/mpierr"
	"wrun/host/internal/sched"
)

// manner is how a call of the wait and test families treats requests.
type manner int

const (
	waiting manner = iota
	polling
	peeking // MPI_Request_get_status: as polling, but the requests stay as they are
)

// active returns the request of a handle, or nil if it is null or inactive.
func (r *Rank) active(h handle) *request {
	if h == abi.RequestNull {
		return nil
	}
	if q := r.requests.get(r, h); q.op != nil {
		return q
	}
	return nil
}

// poll reports whether c is ready. A rank that finds it is not will ask again, so others get their turn first.
func (r *Rank) poll(c sched.Condition) bool {
	if c.Ready() {
		return true
	}
	r.task.Poll()
	return c.Ready()
}

// reach waits for c or polls it, and reports whether it is ready.
func (r *Rank) reach(c sched.Condition, m manner) bool {
	if m != waiting {
		return r.poll(c)
	}
	r.task.Wait(c)
	return true
}

// complete reports on the request in a variable, which is ready, and unless peeking, ends it.
func (r *Rank) complete(q *request, variable out, m manner, s status) error {
	op := q.op
	if op == nil { // it stood twice in an array
		s.setEmpty()
		return nil
	}
	err := op.finish(r, s)
	if m != peeking {
		if q.op = nil; q.start == nil {
			r.requests.remove(variable.handle())
			variable.set(abi.RequestNull)
		}
		if g, ok := op.(*generalizedRequest); ok {
			err = cmp.Or(g.free(r), err)
		}
	}
	if err != nil {
		r.owner = q.owner
	}
	return err
}

func (r *Rank) one(h handle, variable out, m manner, s status) bool {
	q := r.active(h)
	if q == nil {
		s.setEmpty()
		return true
	}
	if r.owner = q.owner; !r.reach(q.op, m) {
		return false
	}
	r.must(r.complete(q, variable, m, s))
	return true
}

func (r *Rank) mpiWait(request out, s status) { r.one(request.handle(), request, waiting, s) }

func (r *Rank) mpiTest(request, flag out, s status) {
	flag.setBool(true) // so it reads if the request ends in an error
	flag.setBool(r.one(request.handle(), request, polling, s))
}

func (r *Rank) mpiRequestGetStatus(request handle, flag out, s status) {
	flag.setBool(true)
	flag.setBool(r.one(request, nil, peeking, s))
}

// requestList is the requests of an array, nil where one is null or inactive. It is ready when any of them is.
type requestList struct {
	requests  []*request
	variables cells
	active    int
}

func (r *Rank) requestList(count int, requests array) *requestList {
	l := &requestList{variables: r.cells(requests, count)}
	l.requests = make([]*request, count)
	for i := range l.requests {
		if l.requests[i] = r.active(l.variables.at(i).handle()); l.requests[i] != nil {
			l.active++
		}
	}
	return l
}

// next returns the index of the first request from i on that is ready, or not, or else -1.
func (l *requestList) next(i int, ready bool) int {
	for ; i < len(l.requests); i++ {
		if q := l.requests[i]; q != nil && q.op != nil && q.op.Ready() == ready {
			return i
		}
	}
	return -1
}

func (l *requestList) Ready() bool { return l.next(0, true) >= 0 }

func (l *requestList) Explain(w *job.Wait) {
	if i := l.next(0, false); i >= 0 {
		if e, ok := l.requests[i].op.(job.Explainer); ok {
			e.Explain(w)
		}
	}
}

// statusList is an array of statuses, or nil for MPI_STATUSES_IGNORE.
type statusList []byte

func (r *Rank) statusList(p memory.Ptr, count int) statusList {
	if p == abi.StatusesIgnore {
		return nil
	}
	return r.bytes(p, count*abi.StatusSize, "statuses")
}

func (l statusList) at(i int) status {
	if l == nil {
		return nil
	}
	return status(l[i*abi.StatusSize:][:abi.StatusSize])
}

// completeMany completes the requests at some indices, whose statuses follow each other.
// If any fails, every status gets an error field and the call ends with MPI_ERR_IN_STATUS.
func (r *Rank) completeMany(l *requestList, n int, index func(int) int, m manner, statuses statusList) {
	var first *mpierr.Error
	for k := range n {
		var failure *mpierr.Error
		if i := index(k); l.requests[i] == nil {
			statuses.at(k).setEmpty()
		} else if err := r.complete(l.requests[i], l.variables.at(i), m, statuses.at(k)); err != nil && errors.As(err, &failure) && first == nil {
			first = failure
			for earlier := range k {
				statuses.at(earlier).setError(abi.Success)
			}
		}
		if failure != nil {
			statuses.at(k).setError(failure.Class)
		} else if first != nil {
			statuses.at(k).setError(abi.Success)
		}
	}
	if first != nil {
		r.fail(abi.ErrInStatus, "%s: %s", abi.ErrorClassName(first.Class), first.Cause)
	}
}

func (r *Rank) all(count int, requests array, m manner, flag out, p memory.Ptr) {
	l, statuses := r.requestList(count, requests), r.statusList(p, count)
	i := l.next(0, false)
	for i >= 0 && r.reach(l.requests[i].op, m) {
		i = l.next(i+1, false)
	}
	if flag != nil {
		flag.setBool(i < 0)
	}
	if i < 0 {
		r.completeMany(l, count, func(k int) int { return k }, m, statuses)
	}
}

func (r *Rank) mpiWaitall(count int, requests array, statuses memory.Ptr) {
	r.all(count, requests, waiting, nil, statuses)
}

func (r *Rank) mpiTestall(count int, requests array, flag out, statuses memory.Ptr) {
	r.all(count, requests, polling, flag, statuses)
}

func (r *Rank) mpiRequestGetStatusAll(count int, requests array, flag out, statuses memory.Ptr) {
	r.all(count, requests, peeking, flag, statuses)
}

func (r *Rank) anyOne(count int, requests array, m manner, index, flag out, s status) {
	l := r.requestList(count, requests)
	found := l.active == 0 || r.reach(l, m)
	if index.set(abi.Undefined); flag != nil {
		flag.setBool(found)
	}
	if i := l.next(0, true); found && i >= 0 {
		index.set(i)
		r.must(r.complete(l.requests[i], l.variables.at(i), m, s))
	} else if found {
		s.setEmpty()
	}
}

func (r *Rank) mpiWaitany(count int, requests array, index out, s status) {
	r.anyOne(count, requests, waiting, index, nil, s)
}

func (r *Rank) mpiTestany(count int, requests array, index, flag out, s status) {
	r.anyOne(count, requests, polling, index, flag, s)
}

func (r *Rank) mpiRequestGetStatusAny(count int, requests array, index, flag out, s status) {
	r.anyOne(count, requests, peeking, index, flag, s)
}

func (r *Rank) some(count int, requests array, m manner, found out, indices array, p memory.Ptr) {
	l, statuses := r.requestList(count, requests), r.statusList(p, count)
	if l.active == 0 {
		found.set(abi.Undefined)
		return
	}
	r.cells(indices, count)
	r.reach(l, m)
	var ready []int
	for i := l.next(0, true); i >= 0; i = l.next(i+1, true) {
		ready = append(ready, i)
	}
	found.set(len(ready))
	r.setInts(indices, ready)
	r.completeMany(l, len(ready), func(k int) int { return ready[k] }, m, statuses)
}

func (r *Rank) mpiWaitsome(count int, requests array, found out, indices array, statuses memory.Ptr) {
	r.some(count, requests, waiting, found, indices, statuses)
}

func (r *Rank) mpiTestsome(count int, requests array, found out, indices array, statuses memory.Ptr) {
	r.some(count, requests, polling, found, indices, statuses)
}

func (r *Rank) mpiRequestGetStatusSome(count int, requests array, found out, indices array, statuses memory.Ptr) {
	r.some(count, requests, peeking, found, indices, statuses)
}
