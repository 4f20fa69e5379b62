package mpi

import "wrun/guest-sdk/go/mpi/raw"

type reduction func(f raw.Form, send, recv uintptr, count, datatype, op, comm int32) int32

// reduceEverywhere prepares a reduction that gives each rank a result.
func reduceEverywhere(call reduction, c Comm, send, recv Buffer, op Op) collective {
	k := collective{call: func(f raw.Form) int32 {
		return call(f, send.orInPlace(recv.count > 0), recv.address(), recv.count, recv.datatype, int32(op), c.handle)
	}}
	if send.start != nil {
		k.err = need("recv", int(recv.count), int(send.count))
	}
	return k
}

// Allreduce combines every rank's send, element by element, into every rank's
// recv. If send is nil, recv is both.
func Allreduce[T any](c Comm, send, recv []T, op Op) error {
	return reduceEverywhere(raw.Form.Allreduce, c, Slice(send), Slice(recv), op).run()
}

// Iallreduce starts an [Allreduce].
func Iallreduce[T any](c Comm, send, recv []T, op Op) (*Request, error) {
	return reduceEverywhere(raw.Form.Allreduce, c, Slice(send), Slice(recv), op).start()
}

// AllreduceValue combines one value of every rank.
func AllreduceValue[T any](c Comm, value T, op Op) (T, error) {
	values := []T{value, value}
	err := Allreduce(c, values[:1], values[1:], op)
	return values[1], err
}

// Scan is like [Allreduce], but combines only the ranks up to the caller.
func Scan[T any](c Comm, send, recv []T, op Op) error {
	return reduceEverywhere(raw.Form.Scan, c, Slice(send), Slice(recv), op).run()
}

// Iscan starts a [Scan].
func Iscan[T any](c Comm, send, recv []T, op Op) (*Request, error) {
	return reduceEverywhere(raw.Form.Scan, c, Slice(send), Slice(recv), op).start()
}

// Exscan is like [Scan] without the caller's own data. Rank 0 gets no result.
func Exscan[T any](c Comm, send, recv []T, op Op) error {
	return reduceEverywhere(raw.Form.Exscan, c, Slice(send), Slice(recv), op).run()
}

// Iexscan starts an [Exscan].
func Iexscan[T any](c Comm, send, recv []T, op Op) (*Request, error) {
	return reduceEverywhere(raw.Form.Exscan, c, Slice(send), Slice(recv), op).start()
}

func reduce(c Comm, send, recv Buffer, op Op, root int) collective {
	if c.isRoot(root) {
		toRoot := func(f raw.Form, send, recv uintptr, count, datatype, op, comm int32) int32 {
			return f.Reduce(send, recv, count, datatype, op, narrow(root), comm)
		}
		return reduceEverywhere(toRoot, c, send, recv, op)
	}
	return collective{call: func(f raw.Form) int32 {
		return f.Reduce(send.address(), 0, send.count, send.datatype, int32(op), narrow(root), c.handle)
	}}
}

// Reduce is like [Allreduce], but only the root has a recv.
func Reduce[T any](c Comm, send, recv []T, op Op, root int) error {
	return reduce(c, Slice(send), Slice(recv), op, root).run()
}

// Ireduce starts a [Reduce].
func Ireduce[T any](c Comm, send, recv []T, op Op, root int) (*Request, error) {
	return reduce(c, Slice(send), Slice(recv), op, root).start()
}

func reduceScatter(c Comm, send, recv Buffer, counts []int, op Op) collective {
	s := newShares("send", send, counts, c.Size())
	if s.err == nil {
		s.err = need("recv", int(recv.count), counts[c.Rank()])
	}
	return collective{s.err, func(f raw.Form) int32 {
		return f.ReduceScatter(send.address(), recv.address(), first(s.counts), send.datatype, int32(op), c.handle)
	}}
}

// ReduceScatter combines every rank's send, and gives rank i counts[i] elements
// of the result.
func ReduceScatter[T any](c Comm, send, recv []T, counts []int, op Op) error {
	return reduceScatter(c, Slice(send), Slice(recv), counts, op).run()
}

// IreduceScatter starts a [ReduceScatter].
func IreduceScatter[T any](c Comm, send, recv []T, counts []int, op Op) (*Request, error) {
	return reduceScatter(c, Slice(send), Slice(recv), counts, op).start()
}
