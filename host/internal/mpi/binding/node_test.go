package binding

import (
	"bytes"
	"testing"

	"wrun/abi"
	"wrun/host/internal/job"
	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/mpi/p2p"
	"wrun/host/internal/mpi/rma"
	"wrun/host/internal/sched"
	"wrun/host/internal/transport/wire"
	"wrun/host/internal/transport/wiretest"
)

// deafLink drops what a node answers.
var deafLink = wiretest.Link(func(job.NodeID, wire.Record, []byte) {})

const exposedFrom, exposedTo = 64, 128

// exposedNode returns node 0 of two, whose rank exposes part of memory in two windows and to a receive.
func exposedNode(memory []byte) *Node {
	s := sched.New(1, func() {})
	n := NewNode(&job.Spec{Placement: []job.NodeID{0, 1}, Hosts: []string{"a", "b"}}, 0, s, deafLink, nil)
	task, part := s.Go(func(*sched.Task) {}), memory[exposedFrom:exposedTo]
	shapes := []rma.Shape{{Size: len(part), Unit: 1}, {Size: len(part), Unit: 1}}
	n.windows.Create(1, abi.WinFlavorCreate, n.world, shapes).Open(0, task, new(rma.Owner), nil, part)
	dynamic := n.windows.Create(2, abi.WinFlavorDynamic, n.world, shapes).Open(0, task, new(rma.Owner), nil, nil)
	if err := dynamic.Attach(memory, exposedFrom, len(part)); err != nil {
		panic(err)
	}
	n.router.Receive(0, &p2p.Transfer{Task: task, Buffer: datatype.Raw(part), Envelope: p2p.Envelope{Context: 1, Source: abi.AnySource}})
	return n
}

func record(r wire.Record, body string) []byte { return append(wire.Append(nil, r), body...) }

func run(addr, size int) []datatype.Run { return []datatype.Run{{Addr: addr, Len: size, Count: 1}} }

func TestATargetChecksTheBoundsOfARecord(t *testing.T) {
	memory := make([]byte, 256)
	n := exposedNode(memory)
	put := func(addr int) error {
		return n.Receive(1, record(&wire.Access{Window: 1, Origin: 1, Runs: run(addr, 4)}, "abcd"))
	}
	if err := put(60); err != nil || string(memory[exposedTo-4:exposedTo]) != "abcd" {
		t.Errorf("a put to the last bytes: %v", err)
	}
	if put(61) == nil || memory[exposedTo] != 0 {
		t.Error("a put past the end was taken")
	}
}

// Whatever another node sends, this one does not panic, and changes only what its rank has exposed.
func FuzzReceive(f *testing.F) {
	strided := []datatype.Run{{Addr: 100, Len: 4, Count: 2, Stride: -16}}
	seeds := [][]byte{
		record(&wire.Message{Context: 1, From: 1, Source: 1, Size: 3}, "abc"),
		record(&wire.Message{Context: 1, From: 1, Source: 1, Size: 3, Number: 1, Ticket: 1}, ""),
		record(&wire.Data{Receive: 1}, "abc"),
		record(&wire.Accept{Send: 1, Size: 1}, ""),
		record(&wire.Cancel{From: 1, Number: 1}, ""),
		record(&wire.Credit{Bytes: 9}, ""),
		record(&wire.Piece{Context: 1, Left: 1}, "a"),
		record(&wire.Access{Window: 1, Origin: 1, Runs: run(0, 4)}, "abcd"),
		record(&wire.Access{Window: 2, Origin: 1, Action: wire.Get, Ticket: 1, Runs: strided}, ""),
		record(&wire.Access{Window: 2, Origin: 1, Action: wire.Accumulate, Op: abi.OpSum, Element: abi.TypeInt, Runs: strided}, "abcdefgh"),
		record(&wire.Access{Window: 1, Origin: 1, Action: wire.Swap, Element: abi.TypeInt, Ticket: 1, Runs: run(8, 4)}, "abcd\x00\x00\x00\x00"),
		record(&wire.Lock{Window: 1, Origin: 1, Exclusive: true, Ticket: 1}, ""),
		record(&wire.Lock{Window: 1, Origin: 1, Target: wire.AllTargets, Release: true}, ""),
		record(&wire.Flush{Window: 1, Publish: true, Ticket: 1}, ""),
		record(&wire.Reply{Ticket: 1}, "abc"),
		record(&wire.Signal{Window: 1, From: 1}, ""),
		record(&wire.Fault{Window: 2}, "abc"),
		record(&wire.Update{Window: 1, Runs: run(0, 3)}, "abc"),
		record(&wire.Observation{Ticket: 1}, ""),
	}
	for i, seed := range seeds {
		f.Add(seed, seeds[(i+1)%len(seeds)])
	}
	f.Fuzz(func(t *testing.T, first, second []byte) {
		memory, zeros := make([]byte, 256), make([]byte, 256)
		if n := exposedNode(memory); n.Receive(1, first) == nil {
			_ = n.Receive(1, second) // an error would end the job, which is in order
		}
		clear(memory[exposedFrom:exposedTo])
		if !bytes.Equal(memory, zeros) {
			t.Errorf("memory outside the window changed: %x", memory)
		}
	})
}
