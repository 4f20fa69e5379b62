package binding

import (
	"wrun/abi"
	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/mpi/rma"
	"wrun/host/internal/transport/wire"
)

const pointerSize = 8

// openSharedPointer makes the file's window, so that any rank on any node reaches the pointer with no help from rank 0.
func (r *Rank) openSharedPointer(f *file) {
	c := f.comm
	w := share(r, c, nil, func(all []numbers) *rma.Window {
		shapes := make([]rma.Shape, len(all))
		shapes[0] = rma.Shape{Size: pointerSize, Unit: 1}
		return r.node.windows.Create(c.context, abi.WinFlavorCreate, c.group, shapes)
	})
	var pointer []byte
	if c.rank == 0 {
		pointer = le.AppendUint64(nil, uint64(f.position))
	}
	f.shared = w.Open(c.rank, r.task, new(rma.Owner), &r.scratch, pointer)
	r.barrier(c)
}

// locked runs do with the file's lock.
func (r *Rank) locked(f *file, exclusive bool, do func()) {
	r.must(f.shared.Lock(0, exclusive, false, r.guest.Site()))
	do()
	r.must(f.shared.Unlock(0))
}

// sharedPointer applies a predefined operation to the shared pointer, and returns its old value.
func (r *Rank) sharedPointer(f *file, op int32, value int) int {
	offset := datatype.Predefined(abi.TypeOffset)
	both := make([]byte, 2*pointerSize)
	le.PutUint64(both, uint64(value))
	a := rma.Access{Action: wire.Accumulate, Op: op, There: datatype.Buffer{Count: 1, Type: offset}, Size: pointerSize}
	a.Result = datatype.Buffer{Mem: both, Addr: pointerSize, Count: 1, Type: offset}
	if op != abi.NoOp {
		a.Data = datatype.Buffer{Mem: both, Count: 1, Type: offset}
	}
	// The operation is atomic, so its epoch takes no lock, which would be two more round trips.
	r.must(f.shared.Lock(0, false, true, r.guest.Site()))
	r.must(f.shared.Check(&a))
	r.must(f.shared.Do(&a))
	r.must(f.shared.Unlock(0))
	return int(le.Uint64(both[pointerSize:]))
}

// atShared claims etypes at the shared pointer.
func (r *Rank) atShared(f *file, etypes int) int { return r.sharedPointer(f, abi.OpSum, etypes) }

// inOrder claims etypes at the shared pointer for all ranks, in the order of their ranks.
func (r *Rank) inOrder(f *file, etypes int) int {
	before := share(r, f.comm, []int{etypes}, func(all []numbers) []int {
		sums := make([]int, len(all)+1)
		for i, theirs := range all {
			sums[i+1] = sums[i] + theirs.at(0)
		}
		return sums
	})
	var start []int
	if f.comm.rank == 0 {
		start = []int{r.atShared(f, before[len(before)-1])}
	}
	return share(r, f.comm, start, func(all []numbers) int { return all[0].at(0) }) + before[f.comm.rank]
}

func (r *Rank) mpiFileSeekShared(f *file, offset, whence int) {
	r.checkSeekable(f)
	r.agree(f.comm, nil, "offset", offset)
	r.once(f, func() error {
		position, err := f.seek(r.sharedPointer(f, abi.NoOp, 0), offset, whence)
		r.sharedPointer(f, abi.OpReplace, position)
		return err
	})
}

func (r *Rank) mpiFileGetPositionShared(f *file, offset out) {
	offset.set(r.sharedPointer(f, abi.NoOp, 0))
}
