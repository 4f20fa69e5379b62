package binding

import (
	"cmp"
	"errors"
	"math/bits"
	"os"
	"syscall"

	"wrun/abi"
	"wrun/host/internal/mpi/fileview"
	"wrun/host/internal/mpi/info"
	"wrun/host/internal/mpi/mpierr"
	"wrun/host/internal/mpi/rma"
)

// file is a rank's view of an open file. Every rank opens the file itself, so
// ranks on several hosts need a file system that the hosts share.
type file struct {
	object
	comm *comm // the file's own, for its collective calls
	path string
	mode int
	disk *os.File

	mappable        bool
	view            fileview.View
	etype, filetype *dataType
	representation  string
	position        int // the individual pointer, in etypes
	atomic          bool
	split           *splitAccess
	// shared is a window in the host's memory. Rank 0's part is the shared pointer, and its lock makes accesses atomic.
	shared *rma.Handle
}

// fileOrNull looks up a file or MPI_FILE_NULL, whose handler hears of errors that have no open file.
func (r *Rank) fileOrNull(h handle) *object {
	if h != abi.FileNull {
		return &r.file(h).object
	}
	r.own(&r.nullFile)
	return &r.nullFile
}

func (r *Rank) file(h handle) *file {
	r.own(&r.nullFile)
	f := r.files.get(r, h)
	r.own(&f.object)
	return f
}

func (f *file) has(mode int) bool { return f.mode&mode != 0 }

// errorClasses maps the system's errors to MPI's. Any other is MPI_ERR_IO.
var errorClasses = map[syscall.Errno]int{
	syscall.ENOENT: abi.ErrNoSuchFile, syscall.EEXIST: abi.ErrFileExists, syscall.EACCES: abi.ErrAccess,
	syscall.EPERM: abi.ErrAccess, syscall.EROFS: abi.ErrReadOnly, syscall.ENOSPC: abi.ErrNoSpace,
	syscall.EDQUOT: abi.ErrQuota, syscall.ETXTBSY: abi.ErrFileInUse, syscall.ENAMETOOLONG: abi.ErrBadFile,
	syscall.ENOTDIR: abi.ErrBadFile, syscall.EISDIR: abi.ErrBadFile, syscall.ELOOP: abi.ErrBadFile,
}

// fileError makes an MPI error of one from the system. It names the file as the guest does, never as the host does.
func fileError(path string, err error) error {
	if _, already := errors.AsType[*mpierr.Error](err); already || err == nil {
		return err
	}
	errno, _ := errors.AsType[syscall.Errno](err)
	return mpierr.New(cmp.Or(errorClasses[errno], abi.ErrIo), "%q: %v", path, cmp.Or(errno, syscall.EIO))
}

// agree is a barrier that fails on all of c's ranks if one has an error, or if their values differ.
func (r *Rank) agree(c *comm, err error, what string, value int) {
	class := abi.Success
	if e, ok := errors.AsType[*mpierr.Error](err); ok {
		class = e.Class
	}
	others := share(r, c, []int{class, value}, func(all []numbers) error {
		for rank, theirs := range all {
			if theirs.at(0) != abi.Success {
				return mpierr.New(theirs.at(0), "the call failed on rank %d of the communicator", rank)
			} else if theirs.at(1) != all[0].at(1) {
				return mpierr.New(abi.ErrNotSame, "rank 0 gives the %s %d, and rank %d gives %d", what, all[0].at(1), rank, theirs.at(1))
			}
		}
		return nil
	})
	r.must(cmp.Or(err, others))
}

// once has rank 0 do something to the file for all ranks, which wait for its outcome.
func (r *Rank) once(f *file, do func() error) {
	var err error
	if f.comm.rank == 0 {
		err = fileError(f.path, do())
	}
	r.agree(f.comm, err, "", 0)
}

func checkMode(mode int) error {
	const access = abi.ModeRdonly | abi.ModeRdwr | abi.ModeWronly
	const all = access | abi.ModeAppend | abi.ModeCreate | abi.ModeDeleteOnClose | abi.ModeExcl | abi.ModeSequential | abi.ModeUniqueOpen
	switch {
	case mode&^all != 0:
		return mpierr.New(abi.ErrAmode, "%d is not a set of the MPI_MODE_ values for files", mode)
	case bits.OnesCount(uint(mode&access)) != 1:
		return mpierr.New(abi.ErrAmode, "the mode must have just one of MPI_MODE_RDONLY, MPI_MODE_RDWR and MPI_MODE_WRONLY")
	case mode&abi.ModeRdonly != 0 && mode&(abi.ModeCreate|abi.ModeExcl) != 0:
		return mpierr.New(abi.ErrAmode, "MPI_MODE_RDONLY cannot go with MPI_MODE_CREATE or MPI_MODE_EXCL")
	case mode&abi.ModeRdwr != 0 && mode&abi.ModeSequential != 0:
		return mpierr.New(abi.ErrAmode, "MPI_MODE_RDWR cannot go with MPI_MODE_SEQUENTIAL")
	}
	return nil
}

// openOnDisk opens the rank's own descriptor. Only rank 0 creates the file.
func (r *Rank) openOnDisk(f *file, create bool) (err error) {
	flags := os.O_RDWR // even to write only: a file must be readable to be mapped
	if f.has(abi.ModeRdonly) {
		flags = os.O_RDONLY
	}
	if create && f.has(abi.ModeCreate) {
		flags |= os.O_CREATE
		if f.has(abi.ModeExcl) {
			flags |= os.O_EXCL
		}
	}
	f.disk, err = r.guest.OpenFile(f.path, flags)
	if errors.Is(err, syscall.EACCES) && f.has(abi.ModeWronly) {
		f.disk, err = r.guest.OpenFile(f.path, flags&^os.O_RDWR|os.O_WRONLY)
	}
	if err != nil {
		return fileError(f.path, err)
	}
	f.mappable = fileview.Mappable(f.disk)
	if f.has(abi.ModeAppend) {
		f.position, err = f.size()
	}
	return err
}

func (r *Rank) mpiFileOpen(c *comm, path string, mode int, infoHandle handle, result out) {
	r.own(&r.nullFile)
	r.checkIntra(c)
	r.hints(infoHandle)
	result.set(abi.FileNull)
	r.agree(c, checkMode(mode), "mode", mode)
	bytes := r.dataType(abi.TypeByte)
	f := &file{comm: c, path: path, mode: mode, view: fileview.Whole(), etype: bytes, filetype: bytes, representation: "native"}
	defer func() {
		if f.handle == 0 && f.disk != nil {
			_ = f.disk.Close() // nothing was written, and the call has an error already
		}
	}()
	r.once(f, func() error { return r.openOnDisk(f, true) })
	var err error
	if c.rank != 0 {
		err = r.openOnDisk(f, false)
	}
	r.agree(c, err, "", 0)
	f.comm = r.join(c.childContext(), c.group, nil)
	r.openSharedPointer(f)
	f.errhandler = r.nullFile.errhandler
	f.session = c.session
	f.handle = r.files.add(r, f)
	result.setHandle(f.handle)
}

func (r *Rank) mpiFileClose(variable out) {
	f := r.file(variable.handle())
	r.checkNoSplit(f)
	err := fileError(f.path, f.disk.Close())
	r.barrier(f.comm)
	r.checkUnused(&f.object)
	f.shared.Close()
	r.releaseView(f)
	defer r.leave(f.comm)
	r.files.remove(f.handle)
	variable.set(abi.FileNull)
	if f.has(abi.ModeDeleteOnClose) {
		r.once(f, func() error { return r.guest.RemoveFile(f.path) })
	}
	r.must(err)
}

func (r *Rank) mpiFileDelete(path string, hints handle) {
	r.own(&r.nullFile)
	r.hints(hints)
	r.must(fileError(path, r.guest.RemoveFile(path)))
}

func (r *Rank) mpiFileGetAmode(f *file, mode out) { mode.set(f.mode) }

func (r *Rank) mpiFileGetGroup(f *file, g out) { g.setHandle(r.addGroup(f.comm.group, f.session)) }

// mpiFileSetInfo keeps no hint, since none changes how wrun reaches a file.
func (r *Rank) mpiFileSetInfo(_ *file, hints handle) { r.hints(hints) }

func (r *Rank) mpiFileGetInfo(f *file, result out) {
	r.reportHints(&f.object, info.Of("filename", f.path[:min(len(f.path), abi.MaxInfoVal-1)]), result)
}
