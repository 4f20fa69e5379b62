package mpi

import "wrun/guest-sdk/go/mpi/raw"

func gather(c Comm, send, recv Buffer, root int) collective {
	var k collective
	each, isRoot := int32(0), c.isRoot(root)
	if isRoot {
		each, k.err = evenShare("recv", recv, c.Peers())
	}
	k.call = func(f raw.Form) int32 {
		return f.Gather(send.orInPlace(isRoot), send.count, send.datatype, recv.address(), each, recv.datatype, narrow(root), c.handle)
	}
	return k
}

// Gather puts every rank's send, in rank order, into the root's recv. The root's
// send may be nil if its part is in place already.
func Gather[T any](c Comm, send, recv []T, root int) error {
	return gather(c, Slice(send), Slice(recv), root).run()
}

// Igather starts a [Gather].
func Igather[T any](c Comm, send, recv []T, root int) (*Request, error) {
	return gather(c, Slice(send), Slice(recv), root).start()
}

func gatherv(c Comm, send, recv Buffer, counts []int, root int) collective {
	var s shares
	isRoot := c.isRoot(root)
	if isRoot {
		s = newShares("recv", recv, counts, c.Peers())
		s.err = s.own("send", c, send)
	}
	return collective{s.err, func(f raw.Form) int32 {
		return f.Gatherv(send.orInPlace(isRoot), send.count, send.datatype,
			recv.address(), first(s.counts), first(s.starts), recv.datatype, narrow(root), c.handle)
	}}
}

// Gatherv is a [Gather] in which rank i sends counts[i] elements.
func Gatherv[T any](c Comm, send, recv []T, counts []int, root int) error {
	return gatherv(c, Slice(send), Slice(recv), counts, root).run()
}

// Igatherv starts a [Gatherv].
func Igatherv[T any](c Comm, send, recv []T, counts []int, root int) (*Request, error) {
	return gatherv(c, Slice(send), Slice(recv), counts, root).start()
}

func scatter(c Comm, send, recv Buffer, root int) collective {
	var k collective
	each, isRoot := int32(0), c.isRoot(root)
	if isRoot {
		each, k.err = evenShare("send", send, c.Peers())
	}
	k.call = func(f raw.Form) int32 {
		return f.Scatter(send.address(), each, send.datatype, recv.orInPlace(isRoot), recv.count, recv.datatype, narrow(root), c.handle)
	}
	return k
}

// Scatter deals the root's send evenly, in rank order, into every rank's recv.
// The root's recv may be nil to leave its part in place.
func Scatter[T any](c Comm, send, recv []T, root int) error {
	return scatter(c, Slice(send), Slice(recv), root).run()
}

// Iscatter starts a [Scatter].
func Iscatter[T any](c Comm, send, recv []T, root int) (*Request, error) {
	return scatter(c, Slice(send), Slice(recv), root).start()
}

func scatterv(c Comm, send, recv Buffer, counts []int, root int) collective {
	var s shares
	isRoot := c.isRoot(root)
	if isRoot {
		s = newShares("send", send, counts, c.Peers())
		s.err = s.own("recv", c, recv)
	}
	return collective{s.err, func(f raw.Form) int32 {
		return f.Scatterv(send.address(), first(s.counts), first(s.starts), send.datatype,
			recv.orInPlace(isRoot), recv.count, recv.datatype, narrow(root), c.handle)
	}}
}

// Scatterv is a [Scatter] in which rank i gets counts[i] elements.
func Scatterv[T any](c Comm, send, recv []T, counts []int, root int) error {
	return scatterv(c, Slice(send), Slice(recv), counts, root).run()
}

// Iscatterv starts a [Scatterv].
func Iscatterv[T any](c Comm, send, recv []T, counts []int, root int) (*Request, error) {
	return scatterv(c, Slice(send), Slice(recv), counts, root).start()
}
