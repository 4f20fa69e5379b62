package mpi

import (
	"unsafe"

	"wrun/guest-sdk/go/mpi/raw"
)

// A File is a file that the ranks of a communicator have opened together, in a
// folder granted with --dir. Offsets and positions count the elements of its
// view, which are bytes until SetView. Reads return a status whose count is
// short at the end of the file.
type File struct{ handle int32 }

// A Mode says how to open a file. Combine them with |.
type Mode int32

// The standard's modes.
const (
	ReadOnly      Mode = raw.ModeRdonly
	WriteOnly     Mode = raw.ModeWronly
	ReadWrite     Mode = raw.ModeRdwr
	Create        Mode = raw.ModeCreate
	MustNotExist  Mode = raw.ModeExcl
	Append        Mode = raw.ModeAppend
	DeleteOnClose Mode = raw.ModeDeleteOnClose
)

// OpenFile opens a file on every rank of c.
func OpenFile(c Comm, name string, mode Mode, hints Info) (*File, error) {
	f := &File{}
	if err := hints.with(func(info int32) int32 { return raw.FileOpen(c.handle, cString(name), int32(mode), info, &f.handle) }); err != nil {
		return nil, err
	}
	return f, nil
}

// DeleteFile removes a file that no rank has open.
func DeleteFile(name string) error { return check(raw.FileDelete(cString(name), raw.InfoNull)) }

// Close closes the file. Every rank calls it.
func (f *File) Close() error { return check(raw.FileClose(&f.handle)) }

// Sync writes the file to its disk. Every rank calls it.
func (f *File) Sync() error { return check(raw.FileSync(f.handle)) }

// Size returns the file's length in bytes.
func (f *File) Size() (size int64, err error) {
	err = check(raw.FileGetSize(f.handle, &size))
	return size, err
}

// SetSize cuts or extends the file to a length in bytes. Every rank calls it.
func (f *File) SetSize(size int64) error { return check(raw.FileSetSize(f.handle, size)) }

// SetView shows the caller only the elements that layout covers, repeated from a
// byte offset. Every rank calls it.
func (f *File) SetView(offset int64, element, layout Datatype) error {
	return check(raw.FileSetView(f.handle, offset, element.handle, layout.handle, cString("native"), raw.InfoNull))
}

// SetPosition moves the caller's own position.
func (f *File) SetPosition(position int64) error {
	return check(raw.FileSeek(f.handle, position, raw.SeekSet))
}

// Position returns the caller's own position.
func (f *File) Position() (position int64, err error) {
	err = check(raw.FileGetPosition(f.handle, &position))
	return position, err
}

func (f *File) transfer(call func(file int32, start unsafe.Pointer, count, datatype int32, s *raw.Status) int32, b Buffer) (Status, error) {
	return withStatus(func(s *raw.Status) int32 { return call(f.handle, b.start, b.count, b.datatype, s) })
}

func (f *File) transferAt(call func(file int32, offset int64, start unsafe.Pointer, count, datatype int32, s *raw.Status) int32, b Buffer, offset int64) (Status, error) {
	return withStatus(func(s *raw.Status) int32 { return call(f.handle, offset, b.start, b.count, b.datatype, s) })
}

func onlyError(_ Status, err error) error { return err }

// Read reads at the caller's own position, and moves it.
func (f *File) Read(b Buffer) (Status, error) { return f.transfer(raw.FileRead, b) }

// Write writes at the caller's own position, and moves it.
func (f *File) Write(b Buffer) error { return onlyError(f.transfer(raw.FileWrite, b)) }

// ReadAll is a Read that every rank calls.
func (f *File) ReadAll(b Buffer) (Status, error) { return f.transfer(raw.FileReadAll, b) }

// WriteAll is a Write that every rank calls.
func (f *File) WriteAll(b Buffer) error { return onlyError(f.transfer(raw.FileWriteAll, b)) }

// ReadAt reads at an offset.
func (f *File) ReadAt(b Buffer, offset int64) (Status, error) {
	return f.transferAt(raw.FileReadAt, b, offset)
}

// WriteAt writes at an offset.
func (f *File) WriteAt(b Buffer, offset int64) error {
	return onlyError(f.transferAt(raw.FileWriteAt, b, offset))
}

// ReadAtAll is a ReadAt that every rank calls.
func (f *File) ReadAtAll(b Buffer, offset int64) (Status, error) {
	return f.transferAt(raw.FileReadAtAll, b, offset)
}

// WriteAtAll is a WriteAt that every rank calls.
func (f *File) WriteAtAll(b Buffer, offset int64) error {
	return onlyError(f.transferAt(raw.FileWriteAtAll, b, offset))
}

// ReadShared reads at the position that all ranks share, and moves it.
func (f *File) ReadShared(b Buffer) (Status, error) { return f.transfer(raw.FileReadShared, b) }

// WriteShared writes at the position that all ranks share, and moves it.
func (f *File) WriteShared(b Buffer) error { return onlyError(f.transfer(raw.FileWriteShared, b)) }

// ReadOrdered is a ReadShared by every rank, in rank order.
func (f *File) ReadOrdered(b Buffer) (Status, error) { return f.transfer(raw.FileReadOrdered, b) }

// WriteOrdered is a WriteShared by every rank, in rank order.
func (f *File) WriteOrdered(b Buffer) error { return onlyError(f.transfer(raw.FileWriteOrdered, b)) }

// IreadAt starts a ReadAt.
func (f *File) IreadAt(b Buffer, offset int64) (*Request, error) {
	return start(b, func(r *int32) int32 { return raw.FileIreadAt(f.handle, offset, b.start, b.count, b.datatype, r) })
}

// IwriteAt starts a WriteAt.
func (f *File) IwriteAt(b Buffer, offset int64) (*Request, error) {
	return start(b, func(r *int32) int32 { return raw.FileIwriteAt(f.handle, offset, b.start, b.count, b.datatype, r) })
}
