package binding

import (
	"wrun/abi"
	"wrun/host/internal/guest/memory"
	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/mpi/fileview"
	"wrun/host/internal/mpi/mpierr"
)

func (f *file) size() (int, error) {
	stat, err := f.disk.Stat()
	if err != nil {
		return 0, fileError(f.path, err)
	}
	return int(stat.Size()), nil
}

func (r *Rank) mpiFileGetSize(f *file, result out) {
	size, err := f.size()
	r.must(err)
	result.set(size)
}

// resize has rank 0 take the file from its size to a new one, after all ranks' earlier accesses.
func (r *Rank) resize(f *file, size int, change func(old int) error) {
	r.checkWritable(f)
	r.checkSeekable(f)
	r.agree(f.comm, nil, "size", size)
	r.length(size, "the size")
	r.once(f, func() error {
		old, err := f.size()
		if err != nil {
			return err
		}
		r.guest.CountWrite(int64(size - old))
		return change(old)
	})
}

func (r *Rank) mpiFileSetSize(f *file, size int) {
	r.resize(f, size, func(int) error { return f.disk.Truncate(int64(size)) })
}

// mpiFilePreallocate writes zeros, which takes the space on every file system.
func (r *Rank) mpiFilePreallocate(f *file, size int) {
	r.resize(f, size, func(end int) (err error) {
		zeros := make([]byte, min(size, 1<<20))
		for ; end < size && err == nil; end += len(zeros) {
			_, err = f.disk.WriteAt(zeros[:min(len(zeros), size-end)], int64(end))
			r.task.Yield()
		}
		return err
	})
}

func (r *Rank) mpiFileSync(f *file) {
	r.checkNoSplit(f)
	var err error
	if !f.has(abi.ModeRdonly) {
		r.task.Block(func() { err = f.disk.Sync() })
	}
	r.agree(f.comm, fileError(f.path, err), "", 0)
}

func (r *Rank) mpiFileSetAtomicity(f *file, atomic bool) {
	r.agree(f.comm, nil, "flag", toInt(atomic))
	f.atomic = atomic
}

func (r *Rank) mpiFileGetAtomicity(f *file, flag out) { flag.setBool(f.atomic) }

// inFile returns the layout of a type in a file.
func (r *Rank) inFile(t *dataType, external bool) *datatype.Type {
	if external {
		return r.external(t, map[*dataType]*datatype.Type{})
	}
	return t.Type
}

func (r *Rank) mpiFileSetView(f *file, disp int, etypeHandle, filetypeHandle handle, representation string, hints handle) {
	r.checkNoSplit(f)
	r.hints(hints)
	r.committed(etypeHandle)
	r.committed(filetypeHandle)
	etype := r.dataType(etypeHandle)
	filetype := r.dataType(filetypeHandle)
	external := representation == external32
	if !external && representation != "native" && representation != "internal" {
		r.fail(abi.ErrUnsupportedDatarep, "the data representation is %q, and not native, internal or external32", representation)
	}
	if f.has(abi.ModeSequential) != (disp == abi.DisplacementCurrent) {
		r.fail(abi.ErrArg, "the displacement must be MPI_DISPLACEMENT_CURRENT if, and only if, the mode has MPI_MODE_SEQUENTIAL")
	} else if f.has(abi.ModeSequential) {
		r.barrier(f.comm)
		disp = r.byteOffset(f, r.sharedPointer(f, abi.NoOp, 0))
	}
	view := fileview.View{Disp: disp, Etype: r.inFile(etype, external), Filetype: r.inFile(filetype, external), External: external}
	r.agree(f.comm, view.Check(!f.has(abi.ModeRdonly)), "", 0)
	r.retain(etype)
	r.retain(filetype)
	r.releaseView(f)
	f.view = view
	f.etype = etype
	f.filetype = filetype
	f.representation = representation
	f.position = 0
	r.once(f, func() error {
		r.sharedPointer(f, abi.OpReplace, 0)
		return nil
	})
}

func (r *Rank) releaseView(f *file) {
	r.release(f.etype)
	r.release(f.filetype)
}

func (r *Rank) mpiFileGetView(f *file, disp, etype, filetype out, representation memory.Ptr) {
	r.setString(representation, abi.MaxDatarepString, f.representation, "datarep")
	disp.set(f.view.Disp)
	etype.setHandle(r.handOut(f.etype))
	filetype.setHandle(r.handOut(f.filetype))
}

func (r *Rank) mpiFileGetTypeExtent(f *file, h handle, extent out) {
	extent.setCount(r.inFile(r.dataType(h), f.view.External).Extent())
}

func (r *Rank) byteOffset(f *file, offset int) int {
	at, err := f.view.ByteOffset(offset)
	r.must(err)
	return at
}

func (r *Rank) mpiFileGetByteOffset(f *file, offset int, result out) {
	result.set(r.byteOffset(f, offset))
}

// seek returns where a file pointer goes from current.
func (f *file) seek(current, offset, whence int) (int, error) {
	switch whence {
	case abi.SeekSet:
	case abi.SeekCur:
		offset += current
	case abi.SeekEnd:
		size, err := f.size()
		if err != nil {
			return current, err
		}
		offset += f.view.End(size)
	default:
		return current, mpierr.New(abi.ErrArg, "whence is %d, and not MPI_SEEK_SET, MPI_SEEK_CUR or MPI_SEEK_END", whence)
	}
	if offset < 0 {
		return current, mpierr.New(abi.ErrArg, "the file pointer would be %d, before the start of the view", offset)
	}
	return offset, nil
}

func (r *Rank) mpiFileSeek(f *file, offset, whence int) {
	r.checkSeekable(f)
	var err error
	f.position, err = f.seek(f.position, offset, whence)
	r.must(err)
}

func (r *Rank) mpiFileGetPosition(f *file, offset out) {
	r.checkSeekable(f)
	offset.set(f.position)
}

func (r *Rank) checkSeekable(f *file) {
	if f.has(abi.ModeSequential) {
		r.fail(abi.ErrUnsupportedOperation, "%q is open with MPI_MODE_SEQUENTIAL, which allows only shared-pointer reads and writes", f.path)
	}
}

func (r *Rank) checkWritable(f *file) {
	if f.has(abi.ModeRdonly) {
		r.fail(abi.ErrReadOnly, "%q is open with MPI_MODE_RDONLY", f.path)
	}
}
