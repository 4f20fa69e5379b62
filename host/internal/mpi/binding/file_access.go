package binding

import (
	"wrun/abi"
	"wrun/host/internal/guest/memory"
	"wrun/host/internal/mpi/fileview"
)

// Every access is done by the rank itself, before its call returns. So a nonblocking or split one is complete
// from the start, and a collective one, unless it is ordered, is the same as an independent one.

type direction bool

const reading, writing direction = false, true

// positioner says where in the view an access of some etypes goes, and moves any file pointer past them.
type positioner func(f *file, etypes int) (offset int)

func (r *Rank) atOffset(offset int) positioner {
	return func(f *file, _ int) int {
		r.checkSeekable(f)
		return offset
	}
}

func (r *Rank) atPointer(f *file, etypes int) int {
	r.checkSeekable(f)
	f.position += etypes
	return f.position - etypes
}

// accessed is a finished access to a file: the number of bytes that it moved. It is an operation.
type accessed int

func (accessed) Ready() bool { return true }

func (a accessed) finish(_ *Rank, s status) error {
	a.report(s)
	return nil
}

func (a accessed) report(s status) { s.set(abi.AnySource, abi.AnyTag, int(a), false) }

func (r *Rank) accessFile(f *file, d direction, place positioner, p memory.Ptr, count int, t handle) accessed {
	if d == writing {
		r.checkWritable(f)
	} else if f.has(abi.ModeWronly) {
		r.fail(abi.ErrAccess, "%q is open with MPI_MODE_WRONLY", f.path)
	}
	a := fileview.Access{View: f.view, File: f.disk, Mappable: f.mappable, Pause: r.task.Yield}
	a.Buffer = r.touched(r.buffer(p, count, t), d != writing)
	etypes, err := f.view.Etypes(a.Buffer)
	r.must(err)
	a.Offset = place(f, etypes)
	size := a.Buffer.Size()
	move := func() { size, err = a.Read() }
	if d == writing {
		r.guest.CountWrite(int64(etypes * f.view.Etype.Size()))
		move = func() { err = a.Write() }
	}
	if f.atomic {
		r.locked(f, d == writing, move)
	} else {
		move()
	}
	r.must(fileError(f.path, err))
	return accessed(size)
}

// splitAccess is a split collective that has begun and not ended.
type splitAccess struct {
	begin  string // the call
	result accessed
}

func (r *Rank) checkNoSplit(f *file) {
	if f.split != nil {
		r.fail(abi.ErrIo, "the file's %s has not been ended", f.split.begin)
	}
}

func (r *Rank) beginSplit(f *file, d direction, place positioner, p memory.Ptr, count int, t handle) {
	r.checkNoSplit(f)
	f.split = &splitAccess{r.call.Name, r.accessFile(f, d, place, p, count, t)}
}

func (r *Rank) mpiFileReadAllEnd(f *file, _ memory.Ptr, s status) {
	if f.split == nil {
		r.fail(abi.ErrIo, "no split collective has begun on the file")
	}
	f.split.result.report(s)
	f.split = nil
}

func (r *Rank) mpiFileReadAt(f *file, offset int, p memory.Ptr, count int, t handle, s status) {
	r.accessFile(f, reading, r.atOffset(offset), p, count, t).report(s)
}

func (r *Rank) mpiFileIreadAt(f *file, offset int, p memory.Ptr, count int, t handle, request out) {
	r.addRequest(request, &f.object, r.accessFile(f, reading, r.atOffset(offset), p, count, t))
}

func (r *Rank) mpiFileReadAtAllBegin(f *file, offset int, p memory.Ptr, count int, t handle) {
	r.beginSplit(f, reading, r.atOffset(offset), p, count, t)
}

func (r *Rank) mpiFileRead(f *file, p memory.Ptr, count int, t handle, s status) {
	r.accessFile(f, reading, r.atPointer, p, count, t).report(s)
}

func (r *Rank) mpiFileIread(f *file, p memory.Ptr, count int, t handle, request out) {
	r.addRequest(request, &f.object, r.accessFile(f, reading, r.atPointer, p, count, t))
}

func (r *Rank) mpiFileReadAllBegin(f *file, p memory.Ptr, count int, t handle) {
	r.beginSplit(f, reading, r.atPointer, p, count, t)
}

func (r *Rank) mpiFileReadShared(f *file, p memory.Ptr, count int, t handle, s status) {
	r.accessFile(f, reading, r.atShared, p, count, t).report(s)
}

func (r *Rank) mpiFileIreadShared(f *file, p memory.Ptr, count int, t handle, request out) {
	r.addRequest(request, &f.object, r.accessFile(f, reading, r.atShared, p, count, t))
}

func (r *Rank) mpiFileReadOrdered(f *file, p memory.Ptr, count int, t handle, s status) {
	r.accessFile(f, reading, r.inOrder, p, count, t).report(s)
}

func (r *Rank) mpiFileReadOrderedBegin(f *file, p memory.Ptr, count int, t handle) {
	r.beginSplit(f, reading, r.inOrder, p, count, t)
}

func (r *Rank) mpiFileWriteAt(f *file, offset int, p memory.Ptr, count int, t handle, s status) {
	r.accessFile(f, writing, r.atOffset(offset), p, count, t).report(s)
}

func (r *Rank) mpiFileIwriteAt(f *file, offset int, p memory.Ptr, count int, t handle, request out) {
	r.addRequest(request, &f.object, r.accessFile(f, writing, r.atOffset(offset), p, count, t))
}

func (r *Rank) mpiFileWriteAtAllBegin(f *file, offset int, p memory.Ptr, count int, t handle) {
	r.beginSplit(f, writing, r.atOffset(offset), p, count, t)
}

func (r *Rank) mpiFileWrite(f *file, p memory.Ptr, count int, t handle, s status) {
	r.accessFile(f, writing, r.atPointer, p, count, t).report(s)
}

func (r *Rank) mpiFileIwrite(f *file, p memory.Ptr, count int, t handle, request out) {
	r.addRequest(request, &f.object, r.accessFile(f, writing, r.atPointer, p, count, t))
}

func (r *Rank) mpiFileWriteAllBegin(f *file, p memory.Ptr, count int, t handle) {
	r.beginSplit(f, writing, r.atPointer, p, count, t)
}

func (r *Rank) mpiFileWriteShared(f *file, p memory.Ptr, count int, t handle, s status) {
	r.accessFile(f, writing, r.atShared, p, count, t).report(s)
}

func (r *Rank) mpiFileIwriteShared(f *file, p memory.Ptr, count int, t handle, request out) {
	r.addRequest(request, &f.object, r.accessFile(f, writing, r.atShared, p, count, t))
}

func (r *Rank) mpiFileWriteOrdered(f *file, p memory.Ptr, count int, t handle, s status) {
	r.accessFile(f, writing, r.inOrder, p, count, t).report(s)
}

func (r *Rank) mpiFileWriteOrderedBegin(f *file, p memory.Ptr, count int, t handle) {
	r.beginSplit(f, writing, r.inOrder, p, count, t)
}
