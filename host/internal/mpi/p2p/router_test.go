package p2p

import (
	"testing"

	"wrun/abi"
	"wrun/host/internal/job"
	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/sched"
	"wrun/host/internal/transport/wire"
	"wrun/host/internal/transport/wiretest"
)

// fixture has ranks 0 and 1 on this node and rank 2 on the peer's. Its one goroutine acts for both of the first.
type fixture struct {
	*wiretest.Peer
	*Router
	t    *testing.T
	task *sched.Task
	sent uint64
}

// withRouter runs a script in a task that has a core, and so looks to a sender as a receiver that computes does.
func withRouter(t *testing.T, script func(f *fixture)) {
	peer := wiretest.NewPeer(t, 0, 0, 1)
	f := &fixture{Peer: peer, Router: NewRouter(peer.Net), t: t}
	s := peer.Net.Scheduler
	f.task = s.Go(func(*sched.Task) {
		defer s.Stop()
		script(f)
	})
	f.Attach(0, f.task)
	f.Attach(1, f.task)
	s.Run()
}

func (f *fixture) send(to job.Rank, tag int32, text string, synchronous bool) *Transfer {
	f.sent++
	t := &Transfer{Task: f.task, Peer: to, Envelope: Envelope{Tag: tag}, Number: f.sent, Buffer: datatype.Raw([]byte(text))}
	f.Send(0, t, synchronous)
	return t
}

func (f *fixture) receive(tag int32) *Transfer {
	t := &Transfer{Task: f.task, Envelope: Envelope{Source: abi.AnySource, Tag: tag}, Buffer: datatype.Raw(make([]byte, 2*inboxLimit))}
	f.Receive(1, t)
	return t
}

func (f *fixture) wantText(receive *Transfer, want string) {
	f.t.Helper()
	if !receive.Ready() {
		f.t.Errorf("the receive of %.20q is not complete", want)
	} else if got := string(receive.Buffer.Mem[:receive.Received()]); got != want {
		f.t.Errorf("received %.20q, want %.20q", got, want)
	}
}

func TestASynchronousSendNeedsNothingOfItsReceiver(t *testing.T) {
	withRouter(t, func(f *fixture) {
		first, second := f.receive(abi.AnyTag), f.receive(abi.AnyTag)
		if !f.send(1, 7, "small", false).Ready() || first.Ready() {
			t.Error("a small message should wait in the inbox")
		}
		if !f.send(1, 8, "synchronous", true).Ready() {
			t.Error("the send waits for its receiver to call MPI")
		}
		f.wantText(first, "small")
		f.wantText(second, "synchronous")
	})
}

func TestMessagesKeepTheirOrderPastAFullInbox(t *testing.T) {
	withRouter(t, func(f *fixture) {
		text := func(i int) string { return string(rune('a'+i%26)) + string(make([]byte, i*i%(inboxLimit+100))) }
		const count = 3 * inboxCells
		for i := range count {
			f.send(1, 0, text(i), false)
		}
		for i := range count {
			receive := f.receive(0)
			f.task.Wait(receive)
			f.wantText(receive, text(i))
		}
		if f.Buffered(0) != 0 {
			t.Errorf("%d bytes still count against the sender", f.Buffered(0))
		}
	})
}

func TestAMessageInTheInboxCanBeProbedAndCancelled(t *testing.T) {
	withRouter(t, func(f *fixture) {
		send := f.send(1, 7, "text", false)
		probe := func() *Transfer { return f.Probe(1, &Transfer{Envelope: Envelope{Tag: 7}}, false, false) }
		if probe() == nil {
			t.Error("the probe finds nothing")
		}
		f.Cancel(0, send)
		if !send.Cancelled || probe() != nil || f.Buffered(0) != 0 {
			t.Error("the message is still there")
		}
	})
}

func TestSmallMessagesAllocateNothing(t *testing.T) {
	withRouter(t, func(f *fixture) {
		var send, receive Transfer
		data := datatype.Raw(make([]byte, 100))
		for _, unexpected := range []bool{false, true} {
			allocations := testing.AllocsPerRun(100, func() {
				send = Transfer{Task: f.task, Peer: 1, Buffer: data}
				receive = Transfer{Task: f.task, Buffer: data}
				f.Send(0, &send, false)
				if unexpected {
					f.task.DrainInbox()
				}
				f.Receive(1, &receive)
				f.task.Wait(&receive)
			})
			if allocations > 0 {
				t.Errorf("%v allocations; unexpected: %t", allocations, unexpected)
			}
		}
	})
}

func TestOnlyTheEnvelopeOfALongMessageComesUntilItIsAccepted(t *testing.T) {
	withRouter(t, func(f *fixture) {
		f.Must(f.OnMessage(1, &wire.Message{From: 2, To: 1, Tag: 7, Size: 6, Ticket: 40}, nil))
		f.WantNothing()
		receive := f.receive(7)
		f.Want(&wire.Accept{Send: 40, Receive: 1, Size: 6}, "")
		f.Must(f.OnData(1, &wire.Data{Receive: 1}, []byte("abc")))
		if receive.Ready() || f.OnData(1, &wire.Data{Receive: 1}, []byte("defg")) == nil {
			t.Error("the receive does not count its bytes")
		}
		f.Must(f.OnData(1, &wire.Data{Receive: 1}, []byte("def")))
		f.wantText(receive, "abcdef")
	})
}

func TestACancelledSendWaitsForTheOtherNodesAnswer(t *testing.T) {
	withRouter(t, func(f *fixture) {
		send := f.send(2, 7, "text", false)
		f.Want(&wire.Message{To: 2, Tag: 7, Size: 4, Number: 1}, "text")
		f.Cancel(0, send)
		f.Want(&wire.Cancel{To: 2, Number: 1, Send: 1}, "")
		if send.Ready() {
			t.Error("the send is complete before the answer")
		}
		f.Must(f.OnAccept(1, &wire.Accept{Send: 1, Cancelled: true}))
		if !send.Ready() || !send.Cancelled {
			t.Error("the send is not cancelled")
		}
	})
}

func TestASenderPastItsAllowanceWaitsUntilItGetsCredit(t *testing.T) {
	withRouter(t, func(f *fixture) {
		text, eager := string(make([]byte, eagerLimit)), 0
		for f.send(2, 0, text, false).Ready() {
			eager++
		}
		if want := allowance/(eagerLimit+overhead) + 1; eager != want {
			t.Errorf("%d sends returned at once, want %d", eager, want)
		}
		f.Must(f.OnCredit(&wire.Credit{Bytes: allowance / 2}))
		if !f.send(2, 0, text, false).Ready() {
			t.Error("the credit made no difference")
		}
	})
}
