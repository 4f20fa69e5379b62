package mpi

import "wrun/guest-sdk/go/mpi/raw"

// A Status describes a message that was received or probed.
type Status struct {
	Source, Tag int
	fields      raw.Status
}

func newStatus(fields *raw.Status) Status {
	return Status{int(fields[raw.FSource]), int(fields[raw.FTag]), *fields}
}

// latestStatus spares each call an allocation, which costs more than the call. MPI is called from one goroutine at a time.
var latestStatus raw.Status

func withStatus(call func(*raw.Status) int32) (Status, error) {
	latestStatus = raw.Status{}
	code := call(&latestStatus)
	return newStatus(&latestStatus), check(code)
}

// Count returns how many items of a datatype the message holds, or [Undefined]
// if that is no whole number.
func (s Status) Count(t Datatype) int {
	var count int64
	must(raw.GetCountC(&s.fields, t.handle, &count))
	return int(count)
}

// Cancelled reports whether [Request.Cancel] took effect.
func (s Status) Cancelled() bool {
	var cancelled int32
	must(raw.TestCancelled(&s.fields, &cancelled))
	return cancelled != 0
}

// A Request is an operation in progress. Until it completes, its slices belong
// to MPI; they stay allocated even if the program drops them and the request.
type Request struct {
	handle int32
	memory any
	place  int // in unfinished, from 1; 0 once it is settled
}

// unfinished keeps requests, and so their memory, from the garbage collector.
var unfinished []*Request

func start(memory any, call func(request *int32) int32) (*Request, error) {
	r := &Request{handle: raw.RequestNull, memory: memory}
	if err := check(call(&r.handle)); err != nil {
		return nil, err
	}
	unfinished = append(unfinished, r)
	r.place = len(unfinished)
	return r, nil
}

// settle lets go of the memory once MPI has released the request.
func (r *Request) settle() {
	if r.handle != raw.RequestNull || r.place == 0 {
		return
	}
	last := len(unfinished) - 1
	unfinished[last].place = r.place
	unfinished[r.place-1] = unfinished[last]
	unfinished[last] = nil
	unfinished = unfinished[:last]
	r.memory = nil
	r.place = 0
}

// Wait blocks until the operation completes.
func (r *Request) Wait() (Status, error) {
	defer r.settle()
	return withStatus(func(s *raw.Status) int32 { return raw.Wait(&r.handle, s) })
}

// Test reports whether the operation has completed.
func (r *Request) Test() (done bool, status Status, err error) {
	defer r.settle()
	var finished int32
	status, err = withStatus(func(s *raw.Status) int32 { return raw.Test(&r.handle, &finished, s) })
	return finished != 0, status, err
}

// Cancel asks MPI to withdraw the operation, which must still be waited for.
func (r *Request) Cancel() error { return check(raw.Cancel(&r.handle)) }

// Start begins another round of a persistent request.
func (r *Request) Start() error { return check(raw.Start(&r.handle)) }

// Free releases a persistent request, after waiting for any round in progress.
func (r *Request) Free() error {
	if _, err := r.Wait(); err != nil || r.handle == raw.RequestNull {
		return err
	}
	defer r.settle()
	return check(raw.RequestFree(&r.handle))
}

// withHandles makes a call on an array of requests, in which nil counts as done.
func withHandles(requests []*Request, call func(count int32, handles *int32) int32) int32 {
	handles := make([]int32, len(requests))
	for i, r := range requests {
		handles[i] = raw.RequestNull
		if r != nil {
			handles[i] = r.handle
		}
	}
	code := call(int32(len(handles)), first(handles))
	for i, r := range requests {
		if r != nil {
			r.handle = handles[i]
			r.settle()
		}
	}
	return code
}

// WaitAll blocks until every operation completes, and returns the first error.
func WaitAll(requests ...*Request) ([]Status, error) {
	fields := make([]raw.Status, len(requests))
	code := withHandles(requests, func(count int32, handles *int32) int32 { return raw.Waitall(count, handles, first(fields)) })
	var failed int32
	statuses := make([]Status, len(fields))
	for i := range fields {
		if class := fields[i][raw.FError]; failed == raw.Success && class != raw.ErrPending {
			failed = class
		}
		statuses[i] = newStatus(&fields[i])
	}
	if code != raw.Success && failed != raw.Success {
		code = failed
	}
	return statuses, check(code)
}

// WaitAny blocks until one operation completes and returns its index, which is
// [Undefined] if none was in progress.
func WaitAny(requests ...*Request) (int, Status, error) {
	var index int32
	status, err := withStatus(func(s *raw.Status) int32 {
		return withHandles(requests, func(count int32, handles *int32) int32 { return raw.Waitany(count, handles, &index, s) })
	})
	return int(index), status, err
}
