package main

import "wrun/guest-sdk/go/mpi"

func activeTarget() {
	const large = 1 << 14
	win := get(mpi.WinCreate(world, make([]int, large), mpi.Info{"accumulate_ordering": "none"}))
	ok(win.SetName("cells"))
	same(win.Name(), "cells")
	same(win.Info()["accumulate_ordering"] != "", true)
	ok(win.Fence(mpi.NoPrecede))
	ok(win.Put(filled(large, rank), right, 0))
	ok(win.Get(make([]int, 0), right, 0))
	churn(large)
	ok(win.Fence(mpi.NoSucceed))
	same(win.Local, filled(large, left))

	everyOther := get(mpi.TypeOf[int]().Vector(2, 1, 2))
	ok(win.Post(get(win.Group().Include(left))))
	ok(win.Start(get(win.Group().Include(right))))
	ok(win.AccumulateRegion(mpi.Slice([]int{10, 20}), mpi.Region{Target: right, Disp: 1, Count: 1, Type: everyOther}, mpi.Sum))
	fails(win.Put([]int{1}, right, large), mpi.ErrRMARange)
	ok(win.Complete())
	ok(win.Wait())
	same(win.Local[:4], []int{left, left + 10, left, left + 20})
	fails(win.Put([]int{1}, right, 0), mpi.ErrRMASync)
	ok(win.Free())
}

func passiveTarget() {
	win := get(mpi.WinAllocate[int64](world, 3, nil))
	clear(win.Local)
	churn(3)
	ok(world.Barrier())

	var ticket, holder int64
	ok(win.LockAll())
	ok(win.FetchAndOp(1, &ticket, 0, 0, mpi.Sum))
	ok(win.CompareAndSwap(0, int64(rank)+1, &holder, 0, 1))
	wait(win.Raccumulate([]int64{5}, 0, 2, mpi.Sum))
	ok(win.FlushAll())
	same(get(mpi.AllreduceValue(world, 1<<ticket, mpi.BitOr)), 15)
	same(get(mpi.AllreduceValue(world, holder, mpi.Min)), 0)
	got := make([]int64, 3)
	wait(win.RgetAccumulate(nil, got, 0, 0, mpi.NoOp))
	same([]int64{got[0], got[2]}, []int64{ranks, 5 * ranks})
	ok(win.UnlockAll())
	ok(world.Barrier())

	ok(win.WithLock(mpi.Exclusive, right, func() error {
		wait(win.Rput([]int64{7, 8}, right, 0))
		ok(win.Flush(right))
		ok(win.GetAccumulate([]int64{1}, got[:1], right, 0, mpi.Replace))
		wait(win.Rget(got[1:2], right, 1))
		return win.FlushLocal(right)
	}))
	same(got[:2], []int64{7, 8})
	ok(win.Free())
}

func sharedAndDynamic() {
	node := get(world.SplitShared(rank))
	shared := get(mpi.WinAllocateShared[float32](node, node.Rank(), nil))
	last := get(shared.Shared(node.Size() - 1))
	ok(shared.Fence())
	if node.Rank() == 0 {
		last[0] = 1.5
	}
	ok(shared.Fence())
	same([]any{len(last), last[0]}, []any{node.Size() - 1, float32(1.5)})
	ok(shared.Free())

	dynamic, cells := get(mpi.WinCreateDynamic[int](world, nil)), make([]int, 2)
	ok(dynamic.Attach(cells))
	addresses := make([]int, ranks)
	ok(mpi.Allgather(world, []int{mpi.Address(&cells[1])}, addresses))
	ok(dynamic.WithLock(mpi.Shared, right, func() error { return dynamic.Put([]int{rank + 1}, right, addresses[right]) }))
	ok(world.Barrier())
	ok(dynamic.Detach(cells))
	same(cells, []int{0, left + 1})
	ok(dynamic.Free())
}

func files() {
	_, err := mpi.OpenFile(world, "absent", mpi.ReadOnly, nil)
	fails(err, mpi.ErrNoSuchFile)

	file := get(mpi.OpenFile(world, "numbers", mpi.ReadWrite|mpi.Create|mpi.DeleteOnClose, nil))
	element := mpi.TypeOf[int]()
	ok(file.SetView(int64(8*rank), element, get(element.Resized(0, 8*ranks))))
	ok(file.WriteAll(mpi.Slice([]int{rank, rank + ranks})))
	same(get(file.Position()), 2)
	ok(file.Sync())
	ok(world.Barrier())
	same(get(file.Size()), 2*8*ranks)

	ok(file.SetView(0, element, element))
	got := make([]int, 4)
	same(get(file.ReadAt(mpi.Slice(got), 5)).Count(element), 3)
	same(got, []int{5, 6, 7, 0})
	get(file.ReadOrdered(mpi.Slice(got[:1])))
	same(got[0], rank)
	ok(file.Close())
}
