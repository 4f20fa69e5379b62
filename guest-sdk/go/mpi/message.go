package mpi

import (
	"unsafe"

	"wrun/guest-sdk/go/mpi/raw"
)

// Send sends a slice.
func Send[T any](c Comm, data []T, dest, tag int) error { return c.Send(Slice(data), dest, tag) }

// Recv receives into a slice, which may be longer than the message.
func Recv[T any](c Comm, data []T, source, tag int) (Status, error) {
	return c.Recv(Slice(data), source, tag)
}

// Isend starts sending a slice.
func Isend[T any](c Comm, data []T, dest, tag int) (*Request, error) {
	return c.Isend(Slice(data), dest, tag)
}

// Irecv starts receiving into a slice.
func Irecv[T any](c Comm, data []T, source, tag int) (*Request, error) {
	return c.Irecv(Slice(data), source, tag)
}

// Sendrecv sends one slice and receives into another, with no risk of deadlock.
func Sendrecv[T any](c Comm, send []T, dest int, recv []T, source, tag int) (Status, error) {
	return c.Sendrecv(Slice(send), dest, Slice(recv), source, tag)
}

// RecvNew receives a message of any length into a new slice.
func RecvNew[T any](c Comm, source, tag int) ([]T, Status, error) {
	var message int32
	status, err := withStatus(func(s *raw.Status) int32 { return raw.Mprobe(narrow(source), narrow(tag), c.handle, &message, s) })
	if err != nil {
		return nil, status, err
	}
	// A message that is no whole number of elements fails as truncated.
	data := make([]T, max(status.Count(TypeOf[T]()), 0))
	b := Slice(data)
	status, err = withStatus(func(s *raw.Status) int32 { return raw.Mrecv(b.start, b.count, b.datatype, &message, s) })
	return data, status, err
}

// Send sends a buffer.
func (c Comm) Send(b Buffer, dest, tag int) error {
	return check(raw.Send(b.start, b.count, b.datatype, narrow(dest), narrow(tag), c.handle))
}

// Ssend sends a buffer, and returns only once dest has begun to receive it.
func (c Comm) Ssend(b Buffer, dest, tag int) error {
	return check(raw.Ssend(b.start, b.count, b.datatype, narrow(dest), narrow(tag), c.handle))
}

// Recv receives into a buffer.
func (c Comm) Recv(b Buffer, source, tag int) (Status, error) {
	return withStatus(func(s *raw.Status) int32 {
		return raw.Recv(b.start, b.count, b.datatype, narrow(source), narrow(tag), c.handle, s)
	})
}

// Sendrecv sends one buffer and receives into another, with no risk of deadlock.
func (c Comm) Sendrecv(send Buffer, dest int, recv Buffer, source, tag int) (Status, error) {
	return withStatus(func(s *raw.Status) int32 {
		return raw.Sendrecv(send.start, send.count, send.datatype, narrow(dest), narrow(tag),
			recv.start, recv.count, recv.datatype, narrow(source), narrow(tag), c.handle, s)
	})
}

type messageCall func(start unsafe.Pointer, count, datatype, peer, tag, comm int32, request *int32) int32

func (c Comm) startMessage(call messageCall, b Buffer, peer, tag int) (*Request, error) {
	return start(b, func(r *int32) int32 {
		return call(b.start, b.count, b.datatype, narrow(peer), narrow(tag), c.handle, r)
	})
}

// Isend starts sending a buffer.
func (c Comm) Isend(b Buffer, dest, tag int) (*Request, error) {
	return c.startMessage(raw.Isend, b, dest, tag)
}

// Issend starts a send that completes only once dest has begun to receive it.
func (c Comm) Issend(b Buffer, dest, tag int) (*Request, error) {
	return c.startMessage(raw.Issend, b, dest, tag)
}

// Irecv starts receiving into a buffer.
func (c Comm) Irecv(b Buffer, source, tag int) (*Request, error) {
	return c.startMessage(raw.Irecv, b, source, tag)
}

// SendInit returns a persistent send, which runs at each [Request.Start].
func (c Comm) SendInit(b Buffer, dest, tag int) (*Request, error) {
	return c.startMessage(raw.SendInit, b, dest, tag)
}

// RecvInit returns a persistent receive, which runs at each [Request.Start].
func (c Comm) RecvInit(b Buffer, source, tag int) (*Request, error) {
	return c.startMessage(raw.RecvInit, b, source, tag)
}

// Probe waits for a message without receiving it.
func (c Comm) Probe(source, tag int) (Status, error) {
	return withStatus(func(s *raw.Status) int32 { return raw.Probe(narrow(source), narrow(tag), c.handle, s) })
}

// Iprobe reports whether a message has arrived.
func (c Comm) Iprobe(source, tag int) (arrived bool, status Status, err error) {
	var found int32
	status, err = withStatus(func(s *raw.Status) int32 { return raw.Iprobe(narrow(source), narrow(tag), c.handle, &found, s) })
	return found != 0, status, err
}
