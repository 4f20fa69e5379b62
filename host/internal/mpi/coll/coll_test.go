package coll

import (
	"bytes"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"wrun/host/internal/job"
	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/mpi/group"
	"wrun/host/internal/sched"
	"wrun/host/internal/transport/wire"
	"wrun/host/internal/transport/wiretest"
)

// cluster runs a function on each rank of a job whose nodes are joined in memory.
type cluster struct {
	placement   []job.NodeID
	synchronous bool
	sent        atomic.Int64 // bytes between nodes
	onIdle      func(members []*Member)
}

func (c *cluster) run(body func(rank int, m *Member)) {
	ranks, nodes := len(c.placement), int(c.placement[len(c.placement)-1])+1
	tables, members := make([]*Table, nodes), make([]*Member, ranks)
	var running, schedulers sync.WaitGroup
	for id := range job.NodeID(nodes) {
		var s *sched.Scheduler
		s = sched.New(1, func() {
			if c.onIdle != nil {
				c.onIdle(members)
				s.Stop()
			}
		})
		link := wiretest.Link(func(to job.NodeID, record wire.Record, body []byte) {
			c.sent.Add(int64(len(body)))
			tables[to].OnPiece(id, record.(*wire.Piece), body)
		})
		tables[id] = NewTable(&wire.Network{Self: id, Nodes: nodes, Placement: c.placement, Scheduler: s, Link: link}, c.synchronous)
	}
	running.Add(ranks)
	for rank, node := range c.placement {
		task := tables[node].net.Scheduler.Go(func(*sched.Task) {
			defer running.Done()
			body(rank, members[rank])
		})
		members[rank] = tables[node].Join(1, group.Range(0, ranks), nil, job.Rank(rank), task)
	}
	for _, table := range tables {
		schedulers.Go(table.net.Scheduler.Run)
	}
	running.Wait()
	for _, table := range tables {
		table.net.Scheduler.Stop()
	}
	schedulers.Wait()
}

func broadcast(m *Member, root int, data []byte) error {
	c := m.Prepare(Bcast, Label{Name: "MPI_Bcast"})
	c.Root = root
	if m.slot == root {
		c.Send.Buffer = datatype.Raw(data)
	} else {
		c.Recv.Buffer = datatype.Raw(data)
	}
	return m.Run()
}

// mix is neither commutative nor associative, so its result shows the order in which it was applied.
func mix(inout, in []byte) {
	for i := range inout {
		inout[i] = 3*in[i] + 5*inout[i] + 1
	}
}

func allreduce(m *Member, data []byte) error {
	c := m.Prepare(Allreduce, Label{Name: "MPI_Allreduce"})
	c.Combine, c.Unit = mix, 1
	c.Send.Buffer, c.Recv.Buffer = datatype.Raw(data), datatype.Raw(data)
	return m.Run()
}

func TestARootGetsAheadUnlessCollectivesAreSynchronous(t *testing.T) {
	for synchronous, want := range map[bool]int{false: ringSize(2) - 1, true: 0} {
		var returned, ahead int
		c := &cluster{placement: []job.NodeID{0, 0}, synchronous: synchronous}
		c.run(func(rank int, m *Member) {
			if rank == 1 { // it starts when rank 0 first waits
				ahead = returned
			}
			for i := range byte(200) {
				data := []byte{i * byte(1-rank)}
				if err := broadcast(m, 0, data); err != nil || data[0] != i {
					t.Errorf("broadcast %d gave %d, %v", i, data[0], err)
				}
				returned += 1 - rank
			}
		})
		if ahead != want {
			t.Errorf("synchronous %t: the root got %d broadcasts ahead, want %d", synchronous, ahead, want)
		}
	}
}

func TestTwoRootsAreReportedThoughNeitherWaits(t *testing.T) {
	var last error
	(&cluster{placement: []job.NodeID{0, 0}}).run(func(rank int, m *Member) { last = broadcast(m, rank, []byte{1}) })
	if last == nil || !strings.Contains(last.Error(), "rank 0 called MPI_Bcast with root 0, and rank 1 called MPI_Bcast with root 1") {
		t.Errorf("got %v", last)
	}
}

func TestABroadcastThatARankSkipsIsReported(t *testing.T) {
	var wait job.Wait
	c := &cluster{placement: []job.NodeID{0, 0, 0}}
	c.onIdle = func(members []*Member) {
		awaited := members[0].task.Awaiting().(*blockingWait)
		awaited.Explain(&wait)
		wait.Call = awaited.Earlier().Name
	}
	c.run(func(rank int, m *Member) {
		if rank < 2 && broadcast(m, 0, []byte{1}) == nil {
			m.Settle()
		}
	})
	if wait.Call != "MPI_Bcast" || len(wait.Members) != 1 || wait.Members[0] != 2 {
		t.Errorf("got %+v", wait)
	}
}

func TestSmallCollectivesAllocateNothing(t *testing.T) {
	(&cluster{placement: []job.NodeID{0}}).run(func(_ int, m *Member) {
		data, pending := make([]byte, 8), new(Pending)
		calls := func() {
			_ = broadcast(m, 0, data)
			_ = allreduce(m, data)
			m.Start(pending, m.NextKey(), &m.call)
			_ = m.Prepare(Barrier, Label{})
			_ = m.Run()
		}
		for range 4 * ringSize(1) {
			calls()
		}
		if allocations := testing.AllocsPerRun(100, calls); allocations > 0 {
			t.Errorf("%v allocations", allocations)
		}
	})
}

// Whatever the size of the data, and so the route, each element is combined in the same order.
func TestLargeAllreducesSendLittleAndKeepTheirOrder(t *testing.T) {
	const large = 1<<20 + 3
	for _, placement := range [][]job.NodeID{{0, 0, 0}, {0, 1}, {0, 1, 1, 2, 3, 4, 5}, {0, 1, 2, 3, 4, 5, 6, 7}} {
		c := &cluster{placement: placement}
		c.run(func(rank int, m *Member) {
			one, many := []byte{byte(7 * rank)}, bytes.Repeat([]byte{byte(7 * rank)}, large)
			if err := allreduce(m, one); err != nil {
				t.Error(err)
			}
			if err := allreduce(m, many); err != nil || bytes.Count(many, one) != large {
				t.Errorf("%v: rank %d has %d, not %d: %v", placement, rank, many[large-1], one[0], err)
			}
		})
		// Each node but one must send its data, and be sent the result.
		least := 2 * int64(placement[len(placement)-1]) * large
		if c.sent.Load() > least+1000 {
			t.Errorf("%v: %d bytes were sent, where %d will do", placement, c.sent.Load(), least)
		}
	}
}
