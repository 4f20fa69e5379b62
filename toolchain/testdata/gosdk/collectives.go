package main

import "wrun/guest-sdk/go/mpi"

func reductions() {
	same(get(mpi.AllreduceValue(world, rank, mpi.Sum)), 6)
	type best = mpi.Indexed[float64]
	same(get(mpi.AllreduceValue(world, best{Value: float64(rank % 3), Index: int32(rank)}, mpi.MaxLoc)), best{Value: 2, Index: 2})

	// The collector runs while MPI is in the middle of a call.
	join := get(mpi.NewOp(func(a, b [2]int) [2]int { churn(2); return [2]int{a[0]*b[1] + b[0], a[1] * b[1]} }, false))
	digits := [][2]int{{rank + 1, 10}}
	wait(mpi.Iallreduce(world, nil, digits, join))
	same(digits[0][0], 1234)
	ok(join.Free())

	got := []int{rank}
	if rank == 1 {
		ok(mpi.Reduce(world, nil, got, mpi.Max, 1))
		same(got[0], 3)
	} else {
		ok(mpi.Reduce(world, got, nil, mpi.Max, 1))
	}
	ok(mpi.Scan(world, []int{2}, got, mpi.Prod))
	same(got[0], 2<<rank)
	wait(mpi.Iexscan(world, []int{1}, got, mpi.Sum))
	same(rank == 0 || got[0] == rank, true)
	got = make([]int, rank)
	ok(mpi.ReduceScatter(world, filled(6, 1), got, []int{0, 1, 2, 3}, mpi.Sum))
	same(got, filled(rank, ranks))
}

func exchanges() {
	counts, ragged := []int{0, 1, 2, 3}, []int{1, 2, 2, 3, 3, 3}
	one, all := []int{rank}, make([]int, ranks)
	wait(mpi.Ibcast(world, one, 2))
	same(one[0], 2)

	ok(mpi.Gather(world, []int{10 * rank}, all, 0))
	ok(mpi.Scatter(world, all, one, 0))
	same(one[0], 10*rank)

	whole, part := make([]int, 6), make([]int, rank)
	wait(mpi.Igatherv(world, filled(rank, rank), whole, counts, 3))
	same(rank != 3 || whole[2] == 2, true)
	ok(mpi.Scatterv(world, whole, part, counts, 3))
	same(part, filled(rank, rank))
	ok(mpi.Allgatherv(world, part, whole, counts))
	same(whole, ragged)

	all[rank] = rank
	ok(mpi.Allgather(world, nil, all))
	same(all, counts)
	wait(mpi.Ialltoall(world, nil, all))
	same(all, filled(ranks, rank))
	got := make([]int, ranks*rank)
	ok(mpi.Alltoallv(world, ragged, got, counts, filled(ranks, rank)))
	same(got, filled(ranks*rank, rank))
}

func communicators() {
	half := get(world.Split(rank%2, -rank))
	same([]int{half.Size(), half.Rank()}, []int{2, 1 - rank/2})
	ok(half.SetName("half"))
	same(half.Name(), "half")
	same(get(world.Dup()).Compare(world), mpi.Congruent)

	odd := get(world.Group().Include(3, 1))
	even := world.Group().Difference(odd)
	same(even.Compare(get(world.Group().Exclude(1, 3))), mpi.Identical)
	same([]int{odd.Union(even).Size(), odd.Intersection(even).Size()}, []int{ranks, 0})
	same(get(odd.Translate([]int{0, 1}, world.Group())), []int{3, 1})
	same(get(world.Create(odd)) == mpi.Null, rank%2 == 0)
	ok(odd.Free())

	both := get(half.Join(0, world, 3-rank%2, 7))
	others := make([]int, both.Peers())
	ok(mpi.Allgather(both, []int{rank}, others))
	same(others, []int{3 - rank%2, 1 - rank%2})
	same(get(both.Merge(rank%2 == 1)).Size(), ranks)
	ok(half.Free())
	same(half, mpi.Null)
}

func topologies() {
	grid := get(world.Cart(get(mpi.Dims(ranks, 2)), []bool{false, false}))
	same(get(grid.Coords(rank)), []int{rank / 2, rank % 2})
	same(get(grid.RankAt(1, 0)), 2)
	same(get(grid.Sub(false, true)).Rank(), rank%2)
	around := filled(4, -1)
	ok(mpi.NeighborAllgather(grid.Comm, []int{rank}, around))
	same(around, [][]int{{-1, 2, -1, 1}, {-1, 3, 0, -1}, {0, -1, -1, 3}, {1, -1, 2, -1}}[rank])

	ring, got := get(world.Graph([]int{left}, []int{right})), []int{0}
	wait(mpi.IneighborAlltoall(ring, []int{rank}, got))
	same(got[0], left)
}
