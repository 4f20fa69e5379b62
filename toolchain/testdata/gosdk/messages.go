package main

import "wrun/guest-sdk/go/mpi"

type particle struct {
	Alive    bool
	Position [2]float64
	ID       int16
}

func messages() {
	got := make([]particle, 3)
	status := get(mpi.Sendrecv(world, []particle{{true, [2]float64{1, 2}, int16(rank)}, {ID: 9}}, right, got, left, 5))
	same(got, []particle{{true, [2]float64{1, 2}, int16(left)}, {ID: 9}, {}})
	same([]int{status.Source, status.Tag, status.Count(mpi.TypeOf[particle]())}, []int{left, 5, 2})

	if rank%2 == 0 {
		ok(mpi.Send(world, []byte("hello"), right, 1))
		ok(world.Ssend(mpi.Slice([]complex64{1i}), right, 2))
		return
	}
	same(get(world.Probe(mpi.AnySource, mpi.AnyTag)).Tag, 1)
	text, _, err := mpi.RecvNew[byte](world, left, 1)
	same(string(get(text, err)), "hello")
	number := []complex64{0}
	get(mpi.Recv(world, number, left, 2))
	same(number[0], 1i)
}

func requests() {
	const large = 1 << 15
	send := get(mpi.Isend(world, filled(large, rank), right, 0))
	churn(large)
	ok(world.Barrier())
	got := make([]int, large)
	statuses := get(mpi.WaitAll(get(mpi.Irecv(world, got, left, 0)), nil, send))
	same(got, filled(large, left))
	same(statuses[0].Source, left)

	out, in := []int{0}, []int{0}
	sender, receiver := get(world.SendInit(mpi.Slice(out), right, 1)), get(world.RecvInit(mpi.Slice(in), left, 1))
	for round := range 3 {
		out[0] = round
		ok(receiver.Start())
		ok(sender.Start())
		get(mpi.WaitAll(sender, receiver))
		same(in[0], round)
	}
	ok(sender.Free())
	ok(receiver.Free())

	never := get(mpi.Irecv(world, in, left, 99))
	index, _, err := mpi.WaitAny(never, get(world.Ibarrier()))
	same(get(index, err), 1)
	done, _, err := never.Test()
	same(get(done, err), false)
	ok(never.Cancel())
	same(get(never.Wait()).Cancelled(), true)
}

func datatypes() {
	matrix := []int32{0, 1, 2, 3, 4, 5, 6, 7, 8}
	element := mpi.TypeOf[int32]()
	pair := get(element.Contiguous(2))
	for _, c := range []struct {
		datatype mpi.Datatype
		want     []int32
	}{
		{get(element.Vector(3, 1, 3)), []int32{0, 3, 6}},
		{get(element.Blocks(mpi.Block{Start: 7, Length: 2}, mpi.Block{Start: 1, Length: 1})), []int32{7, 8, 1}},
		{get(element.Subarray([]int{3, 3}, []int{2, 1}, []int{1, 2})), []int32{5, 8}},
		{get(get(pair.Resized(0, 16)).Contiguous(2)), []int32{0, 1, 4, 5}},
	} {
		got := make([]int32, c.datatype.Size()/4)
		get(mpi.Self.Sendrecv(get(mpi.View(matrix, 1, c.datatype)), 0, mpi.Slice(got), 0, 0))
		same(got, c.want)
		ok(c.datatype.Free())
	}
	_, err := mpi.View(matrix, 5, pair)
	fails(err, mpi.ErrBuffer)
}

func failures() {
	fails(mpi.Send(world, []int{1}, ranks, 0), mpi.ErrRank)
	fails(mpi.Send(world, []int{1}, 1<<32, 0), mpi.ErrRank)
	_, err := mpi.WaitAll(get(mpi.Isend(mpi.Self, []int{1, 2}, 0, 0)), get(mpi.Irecv(mpi.Self, []int{0}, 0, 0)))
	fails(err, mpi.ErrTruncate)

	// Each of these would have MPI write past a slice.
	fails(mpi.Allreduce(world, []int{1, 2}, []int{0}, mpi.Sum), mpi.ErrCount)
	fails(mpi.Allgather(world, []int{1}, make([]int, ranks-1)), mpi.ErrCount)
	fails(mpi.Allgatherv(world, []int{1}, make([]int, ranks), []int{1, 1, 1, 2}), mpi.ErrCount)
	fails(mpi.Alltoallv(world, []int{1}, []int{1}, []int{1}, []int{1}), mpi.ErrCount)

	defer func() { same(recover() != nil, true) }()
	mpi.Slice([]string{"holds a pointer"})
}
