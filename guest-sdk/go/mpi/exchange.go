package mpi

import (
	"cmp"

	"wrun/guest-sdk/go/mpi/raw"
)

type exchange func(f raw.Form, send uintptr, sendCount, sendType int32, recv uintptr, recvCount, recvType, comm int32) int32

// evenExchange prepares a call that splits send evenly into as many shares as
// dests, and recv into as many as sources.
func evenExchange(call exchange, c Comm, send, recv Buffer, dests, sources int, inPlace bool) collective {
	sendEach, sendErr := evenShare("send", send, dests)
	recvEach, recvErr := evenShare("recv", recv, sources)
	return collective{cmp.Or(sendErr, recvErr), func(f raw.Form) int32 {
		return call(f, send.orInPlace(inPlace), sendEach, send.datatype, recv.address(), recvEach, recv.datatype, c.handle)
	}}
}

func allgather(c Comm, send, recv Buffer) collective {
	return evenExchange(raw.Form.Allgather, c, send, recv, 1, c.Peers(), !c.IsInter())
}

// Allgather puts every rank's send, in rank order, into every rank's recv. If
// send is nil, each rank's part is in place already.
func Allgather[T any](c Comm, send, recv []T) error {
	return allgather(c, Slice(send), Slice(recv)).run()
}

// Iallgather starts an [Allgather].
func Iallgather[T any](c Comm, send, recv []T) (*Request, error) {
	return allgather(c, Slice(send), Slice(recv)).start()
}

func allgatherv(c Comm, send, recv Buffer, counts []int) collective {
	s := newShares("recv", recv, counts, c.Peers())
	return collective{s.own("send", c, send), func(f raw.Form) int32 {
		return f.Allgatherv(send.address(), send.count, send.datatype, recv.address(), first(s.counts), first(s.starts), recv.datatype, c.handle)
	}}
}

// Allgatherv is an [Allgather] in which rank i sends counts[i] elements. It is
// never in place, since a rank with nothing to send may well pass nil.
func Allgatherv[T any](c Comm, send, recv []T, counts []int) error {
	return allgatherv(c, Slice(send), Slice(recv), counts).run()
}

// Iallgatherv starts an [Allgatherv].
func Iallgatherv[T any](c Comm, send, recv []T, counts []int) (*Request, error) {
	return allgatherv(c, Slice(send), Slice(recv), counts).start()
}

func alltoall(c Comm, send, recv Buffer) collective {
	return evenExchange(raw.Form.Alltoall, c, send, recv, c.Peers(), c.Peers(), !c.IsInter())
}

// Alltoall sends part i of send to rank i, and puts what comes from rank i in
// part i of recv. If send is nil, recv is both.
func Alltoall[T any](c Comm, send, recv []T) error {
	return alltoall(c, Slice(send), Slice(recv)).run()
}

// Ialltoall starts an [Alltoall].
func Ialltoall[T any](c Comm, send, recv []T) (*Request, error) {
	return alltoall(c, Slice(send), Slice(recv)).start()
}

func alltoallv(c Comm, send, recv Buffer, sendCounts, recvCounts []int) collective {
	out := newShares("send", send, sendCounts, c.Peers())
	in := newShares("recv", recv, recvCounts, c.Peers())
	return collective{cmp.Or(out.err, in.err), func(f raw.Form) int32 {
		return f.Alltoallv(send.address(), first(out.counts), first(out.starts), send.datatype,
			recv.address(), first(in.counts), first(in.starts), recv.datatype, c.handle)
	}}
}

// Alltoallv is an [Alltoall] whose parts have the given lengths.
func Alltoallv[T any](c Comm, send, recv []T, sendCounts, recvCounts []int) error {
	return alltoallv(c, Slice(send), Slice(recv), sendCounts, recvCounts).run()
}

// Ialltoallv starts an [Alltoallv].
func Ialltoallv[T any](c Comm, send, recv []T, sendCounts, recvCounts []int) (*Request, error) {
	return alltoallv(c, Slice(send), Slice(recv), sendCounts, recvCounts).start()
}

func neighborAllgather(c Comm, send, recv Buffer) collective {
	sources, _ := c.Degrees()
	return evenExchange(raw.Form.NeighborAllgather, c, send, recv, 1, sources, false)
}

// NeighborAllgather is an [Allgather] among the neighbours in a topology.
func NeighborAllgather[T any](c Comm, send, recv []T) error {
	return neighborAllgather(c, Slice(send), Slice(recv)).run()
}

// IneighborAllgather starts a [NeighborAllgather].
func IneighborAllgather[T any](c Comm, send, recv []T) (*Request, error) {
	return neighborAllgather(c, Slice(send), Slice(recv)).start()
}

func neighborAlltoall(c Comm, send, recv Buffer) collective {
	sources, dests := c.Degrees()
	return evenExchange(raw.Form.NeighborAlltoall, c, send, recv, dests, sources, false)
}

// NeighborAlltoall is an [Alltoall] among the neighbours in a topology.
func NeighborAlltoall[T any](c Comm, send, recv []T) error {
	return neighborAlltoall(c, Slice(send), Slice(recv)).run()
}

// IneighborAlltoall starts a [NeighborAlltoall].
func IneighborAlltoall[T any](c Comm, send, recv []T) (*Request, error) {
	return neighborAlltoall(c, Slice(send), Slice(recv)).start()
}
