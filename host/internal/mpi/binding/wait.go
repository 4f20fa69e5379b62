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
	if q := r.request(h); q.op != nil {
		return q
	}
	return nil
}

// poll reports whether c is ready. A rank that finds it is not will ask again, so others get their turn first.
func (r *Rank) poll(c sched.Condition) bool {
	if c.Ready() {
		return true
	}
	r.giveWay()
	return c.Ready()
}

// giveWay follows a call that has found nothing.
func (r *Rank) giveWay() {
	r.hook.missed()
	r.task.Poll()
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
	op, owner := q.op, q.owner
	err := op.finish(r, s)
	if m != peeking {
		err = cmp.Or(r.endRequest(q, variable), err)
	}
	if err != nil {
		r.owner = owner
	}
	return err
}

// endRequest ends a request whose operation is complete, and keeps for reuse what nothing refers to any more.
func (r *Rank) endRequest(q *request, variable out) error {
	if q == finishedRequest {
		variable.set(abi.RequestNull)
		r.task.Yield() // the guest passes one on now and then, in case it is polling
		return nil
	}
	op := q.op
	q.op = nil
	q.ends++
	// A callback, or another rank through a window, may have changed the variable.
	if h := variable.handle(); q.start == nil && r.requests.find(h) == q {
		r.requests.remove(h)
		variable.set(abi.RequestNull)
		q.owner = nil
		r.spare.requests.put(q)
	}
	switch op := op.(type) {
	case *transfer:
		r.spare.transfers.put(op)
	case *startedAccess:
		r.spare.accesses.put(op)
	case *startedCollective:
		if !op.accounted {
			r.spare.collectives.put(op)
		}
	case *generalizedRequest:
		return op.free(r)
	}
	return nil
}

func (r *Rank) one(h handle, variable out, m manner, s status) bool {
	q := r.active(h)
	if q == nil {
		s.setEmpty()
		return true
	}
	r.owner = q.owner
	ends := q.ends
	if !r.reach(q.op, m) {
		return false
	}
	if q.ends != ends {
		r.fail(abi.ErrRequest, "another thread of this rank has completed the request meanwhile")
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

// requestList is an array of requests. It is ready when any of them is.
// It looks each handle up when it comes to it, so a call that finds what it wants early need not visit them all.
type requestList struct {
	rank      *Rank
	variables cells
	count     int
}

func (r *Rank) requestList(count int, requests array) requestList {
	return requestList{r, r.cells(requests, count), count}
}

// at returns a request, or nil if it is null or inactive. So it does for a wrong handle, as it may be called in a wait.
func (l *requestList) at(i int) *request {
	if q := l.rank.findRequest(l.variables.at(i).handle()); q != nil && q.op != nil {
		return q
	}
	return nil
}

// next returns the first request from index i on that is ready, or not. If there is none, the index is count.
func (l *requestList) next(i int, ready bool) (int, *request) {
	for ; i < l.count; i++ {
		if q := l.at(i); q != nil && q.op.Ready() == ready {
			return i, q
		}
	}
	return i, nil
}

func (l *requestList) Ready() bool {
	_, q := l.next(0, true)
	return q != nil
}

func (l *requestList) Explain(w *job.Wait) {
	if _, q := l.next(0, false); q != nil {
		if e, ok := q.op.(job.Explainer); ok {
			e.Explain(w)
		}
	}
}

// check fails the call if a handle is wrong.
func (l *requestList) check() {
	for i := range l.count {
		l.rank.active(l.variables.at(i).handle())
	}
}

// first returns the first request that is ready, after a wait or a poll if need be, and reports whether any is active.
func (l *requestList) first(m manner) (index int, q *request, anyActive bool) {
	r := l.rank
	for i := range l.count {
		q = r.active(l.variables.at(i).handle())
		if q != nil && q.op.Ready() {
			return i, q, true
		}
		anyActive = anyActive || q != nil
	}
	switch {
	case !anyActive:
		return l.count, nil, false
	case m == waiting:
		r.awaited = *l
		r.task.Wait(&r.awaited)
	default:
		r.giveWay()
	}
	index, q = l.next(0, true)
	return index, q, true
}

// shortList is the most requests among which MPI_Waitany always takes the first that is ready, as other MPIs do.
const shortList = 64

// resume is first for MPI_Waitany and its kin. In a long list it tries the neighbours of its last answer first,
// so that a loop which takes the requests one by one, in either direction, does not pass over the finished ones each time.
func (l *requestList) resume(m manner) (index int, q *request, anyActive bool) {
	r := l.rank
	if l.count > shortList && r.lastTaken.list == &l.variables.at(0)[0] {
		for _, i := range [...]int{r.lastTaken.index + 1, r.lastTaken.index - 1} {
			if i < 0 || i >= l.count {
				continue
			}
			if q := l.at(i); q != nil && q.op.Ready() {
				r.lastTaken.index = i
				return i, q, true
			}
		}
	}
	index, q, anyActive = l.first(m)
	r.lastTaken = placeInList{}
	if q != nil {
		r.lastTaken = placeInList{&l.variables.at(0)[0], index}
	}
	return index, q, anyActive
}

// placeInList names a request by its array and its index.
type placeInList struct {
	list  *byte
	index int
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
		i, s := index(k), statuses.at(k)
		var failure *mpierr.Error
		// The same request may stand twice, and a message may have overwritten the array.
		if q := l.at(i); q == nil || !q.op.Ready() {
			s.setEmpty()
		} else if err := r.complete(q, l.variables.at(i), m, s); err != nil {
			failure, _ = errors.AsType[*mpierr.Error](err)
		}
		if failure != nil && first == nil {
			first = failure
			for earlier := range k {
				statuses.at(earlier).setError(abi.Success)
			}
		}
		if failure != nil {
			s.setError(failure.Class)
		} else if first != nil {
			s.setError(abi.Success)
		}
	}
	if first != nil {
		r.fail(abi.ErrInStatus, "%s: %s", abi.ErrorClassName(first.Class), first.Cause)
	}
}

func (r *Rank) all(count int, requests array, m manner, flag out, p memory.Ptr) {
	l := r.requestList(count, requests)
	statuses := r.statusList(p, count)
	l.check()
	i, unready := l.next(0, false)
	for unready != nil && r.reach(unready.op, m) {
		i, unready = l.next(i+1, false)
	}
	if flag != nil {
		flag.setBool(unready == nil)
	}
	if unready == nil {
		r.completeMany(&l, count, func(k int) int { return k }, m, statuses)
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
	i, q, anyActive := l.resume(m)
	index.set(abi.Undefined)
	if flag != nil {
		flag.setBool(q != nil || !anyActive)
	}
	switch {
	case q != nil:
		index.set(i)
		r.must(r.complete(q, l.variables.at(i), m, s))
	case !anyActive:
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
	l := r.requestList(count, requests)
	statuses := r.statusList(p, count)
	i, q, anyActive := l.first(m)
	if !anyActive {
		found.set(abi.Undefined)
		return
	}
	r.cells(indices, count)
	ready := make([]int, 0, 16)
	for ; q != nil; i, q = l.next(i+1, true) {
		ready = append(ready, i)
	}
	found.set(len(ready))
	r.setInts(indices, ready)
	r.completeMany(&l, len(ready), func(k int) int { return ready[k] }, m, statuses)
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
