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

func withStatus(call func(*raw.Status) int32) (Status, error) {
	var fields raw.Status
	err := check(call(&fields))
	return newStatus(&fields), err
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
}

// unfinished keeps requests, and so their memory, from the garbage collector.
var unfinished = map[*Request]struct{}{}

func start(memory any, call func(request *int32) int32) (*Request, error) {
	r := &Request{raw.RequestNull, memory}
	if err := check(call(&r.handle)); err != nil {
		return nil, err
	}
	unfinished[r] = struct{}{}
	return r, nil
}

// settle lets go of the memory once MPI has released the request.
func (r *Request) settle() {
	if r.handle == raw.RequestNull {
		r.memory = nil
		delete(unfinished, r)
	}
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
	handles := convert(requests, func(r *Request) int32 {
		if r == nil {
			return raw.RequestNull
		}
		return r.handle
	})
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
	statuses := convert(fields, func(s raw.Status) Status {
		if failed == raw.Success && s[raw.FError] != raw.ErrPending {
			failed = s[raw.FError]
		}
		return newStatus(&s)
	})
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
