package mpi

import (
	"cmp"
	"runtime"

	"wrun/guest-sdk/go/mpi/raw"
)

// A collective is a call whose arguments have been checked, ready to be made in
// either form. The closure holds all the memory that MPI will use.
type collective struct {
	err  error
	call func(raw.Form) int32
}

func (k collective) run() error {
	if k.err != nil {
		return k.err
	}
	err := check(k.call(raw.Form{}))
	runtime.KeepAlive(k.call)
	return err
}

func (k collective) start() (*Request, error) {
	if k.err != nil {
		return nil, k.err
	}
	return start(k.call, func(request *int32) int32 { return k.call(raw.Form{Request: request}) })
}

// need checks a length. MPI cannot see where a slice ends, and would run over it.
func need(what string, length, want int) error {
	if length != want {
		return errorf(ErrCount, "%s has %d elements, but the call needs %d", what, length, want)
	}
	return nil
}

// isRoot reports whether the caller is the root of a collective.
func (c Comm) isRoot(root int) bool { return root == Root || root == c.Rank() && !c.IsInter() }

// Barrier returns once every rank has called it.
func (c Comm) Barrier() error { return check(raw.Barrier(c.handle)) }

// Ibarrier starts a barrier.
func (c Comm) Ibarrier() (*Request, error) {
	return start(nil, func(request *int32) int32 { return raw.Ibarrier(c.handle, request) })
}

func (c Comm) bcast(b Buffer, root int) collective {
	return collective{call: func(f raw.Form) int32 { return f.Bcast(b.address(), b.count, b.datatype, narrow(root), c.handle) }}
}

// Bcast copies the root's buffer to every rank's.
func (c Comm) Bcast(b Buffer, root int) error { return c.bcast(b, root).run() }

// Bcast copies the root's slice to every rank's, which has the same length.
func Bcast[T any](c Comm, data []T, root int) error { return c.Bcast(Slice(data), root) }

// Ibcast starts a [Bcast].
func Ibcast[T any](c Comm, data []T, root int) (*Request, error) {
	return c.bcast(Slice(data), root).start()
}

// shares describes a slice that holds one share for each peer, end to end.
type shares struct {
	counts, starts []int32
	err            error
}

func newShares(what string, whole Buffer, counts []int, peers int) shares {
	s := shares{counts: convert(counts, narrow)}
	total := 0
	for _, count := range s.counts {
		s.starts = append(s.starts, narrow(total))
		total += int(count)
	}
	s.err = cmp.Or(need("the list of counts", len(counts), peers), need(what, int(whole.count), total))
	return s
}

// own checks that part is the caller's share, unless the call is in place.
func (s shares) own(what string, c Comm, part Buffer) error {
	if s.err != nil || part.start == nil || c.IsInter() {
		return s.err
	}
	return need(what, int(part.count), int(s.counts[c.Rank()]))
}

// evenShare returns the length of each peer's share of whole.
func evenShare(what string, whole Buffer, peers int) (int32, error) {
	if peers == 0 {
		return 0, need(what, int(whole.count), 0)
	}
	if int(whole.count)%peers != 0 {
		return 0, errorf(ErrCount, "%s has %d elements, which %d ranks cannot share evenly", what, whole.count, peers)
	}
	return whole.count / int32(peers), nil
}
