package coll

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"wrun/host/internal/job"
	"wrun/host/internal/mpi/datatype"
)

// Ranks get ahead of each other here, and in one call some blocks are tiny, some wide and some too large to stage or for one core.
func TestGathersAndScattersOfEverySize(t *testing.T) {
	sizes := []int{0, 1, 12, 14, 15, 16, 100, maxStaged - 2, maxStaged - 1, 70_001}
	for _, ranks := range []int{1, 2, 3, 8, 9, maxExchanging, maxExchanging + 1} {
		(&cluster{placement: make([]job.NodeID, ranks)}).run(func(rank int, m *Member) {
			random := rand.New(rand.NewPCG(1, 2))
			for turn := range 400 {
				root := random.IntN(ranks)
				kind := []Kind{Gather, Scatter}[random.IntN(2)]
				drawn := sizes[:1+random.IntN(len(sizes))]
				var given, taken []datatype.Buffer
				for peer := range ranks {
					size := drawn[random.IntN(len(drawn))]
					given = append(given, datatype.Raw(bytes.Repeat([]byte{byte(1 + turn + peer)}, size)))
					taken = append(taken, datatype.Raw(make([]byte, size)))
				}
				c := m.Prepare(kind, Label{})
				c.Root = root
				var peers []int // whose blocks the rank takes
				if kind == Gather {
					c.Send.Buffer = given[rank]
				} else {
					c.Recv.Buffer = taken[rank]
					peers = []int{rank}
				}
				if rank == root && kind == Gather {
					c.Recv.List = taken
					peers = rand.Perm(ranks)
				} else if rank == root {
					c.Send.List = given
				}
				if err := m.Run(); err != nil {
					t.Error(err)
				}
				for _, peer := range peers {
					if !bytes.Equal(taken[peer].Mem, given[peer].Mem) {
						t.Errorf("in turn %d on %d ranks, rank %d has a wrong block %d", turn, ranks, rank, peer)
					}
				}
				for _, block := range given { // a program may reuse its buffer at once
					clear(block.Mem)
				}
			}
			m.Settle()
		})
	}
}
