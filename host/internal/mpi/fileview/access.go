package fileview

import (
	"bufio"
	"errors"
	"io"
	"os"

	"wrun/abi"
	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/mpi/mpierr"
)

const (
	// step is the most that is staged in host memory, or moved between two pauses.
	step = 1 << 20
	// Blocks up to smallBlock are read through a window of the file, to save system calls.
	smallBlock = 2 << 10
	windowSize = 32 << 10
)

// Access is one read or write through a view.
type Access struct {
	View View
	File *os.File
	// Mappable is what the function of that name says of File.
	Mappable bool
	Offset   int // in etypes
	Buffer   datatype.Buffer
	// Pause is called between the steps of a long access, so that the rank can give way or be stopped.
	Pause func()
}

// Write stores the buffer in the file. It touches no byte outside the view.
func (a Access) Write() error {
	s, err := a.stream()
	switch {
	case err != nil || a.Buffer.Size() == 0:
		return err
	case s.left == 0:
		return mpierr.New(abi.ErrIo, "the view is empty, so it has no room for %d bytes", a.Buffer.Size())
	case a.View.External:
		buffered := bufio.NewWriterSize(s, min(s.left, step))
		_ = a.Buffer.PackExternal(buffered) // Flush repeats the error
		return buffered.Flush()
	}
	if bytes, ok := a.Buffer.Bytes(); ok {
		_, err = s.Write(bytes)
		return err
	}
	stage := make([]byte, min(s.left, step))
	for err == nil && s.left > 0 {
		stage = stage[:min(s.left, step)]
		a.Buffer.Pack(stage, a.Buffer.Size()-s.left)
		_, err = s.Write(stage)
	}
	return err
}

// Read fills the buffer as far as the file goes. It returns the bytes stored.
func (a Access) Read() (stored int, err error) {
	s, err := a.stream()
	if err != nil {
		return 0, err
	}
	if bytes, ok := a.Buffer.Bytes(); a.View.External {
		stored, err = a.Buffer.UnpackExternal(bufio.NewReaderSize(s, min(s.left, step)))
	} else if ok {
		stored, err = io.ReadFull(s, bytes)
	} else {
		stage := make([]byte, min(s.left, step))
		for err == nil {
			var n int
			n, err = s.Read(stage)
			a.Buffer.Unpack(stage[:n], stored)
			stored += n
		}
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil
	}
	return stored, err
}

// stream is the part of a view's stream that one access covers.
type stream struct {
	Access
	tiles    datatype.Buffer
	at, left int
	started  bool

	window   []byte
	windowAt int
	lastRead int // where the block before was: a window is wasted on blocks that are far apart
}

func (a Access) stream() (*stream, error) {
	etypes, err := a.View.Etypes(a.Buffer)
	if err != nil {
		return nil, err
	}
	tiles, err := a.View.tiles(a.Offset, etypes)
	size := a.View.Etype.Size()
	if a.View.Filetype.Size() == 0 {
		etypes = 0
	}
	return &stream{Access: a, tiles: tiles, at: a.Offset * size, left: etypes * size}, err
}

func (s *stream) Read(p []byte) (int, error) {
	if s.left == 0 {
		return 0, io.EOF
	}
	return s.step(s.next(p), s.readBlock)
}

func (s *stream) Write(p []byte) (written int, err error) {
	for err == nil && written < len(p) {
		var n int
		if next := s.next(p[written:]); s.Mappable && s.writeMapped(next) {
			n = s.advance(len(next))
		} else {
			n, err = s.step(next, s.File.WriteAt)
		}
		written += n
	}
	return written, err
}

// next returns as much of p as one step moves, after a pause if there was a step before.
func (s *stream) next(p []byte) []byte {
	if s.started {
		s.Pause()
	}
	s.started = true
	return p[:min(len(p), s.left, step)]
}

func (s *stream) advance(n int) int {
	s.at = s.at + n
	s.left = s.left - n
	return n
}

// step moves p, calling move for each stretch of adjacent bytes in the file.
func (s *stream) step(p []byte, move func(block []byte, at int64) (int, error)) (done int, err error) {
	var start, length int
	flush := func() {
		if err == nil && length > 0 {
			var n int
			n, err = move(p[done:done+length], int64(start))
			done += n
		}
	}
	s.tiles.Runs(s.at, len(p), func(r datatype.Run) {
		for i := range r.Count {
			if at := r.Addr + i*r.Stride; at != start+length {
				flush()
				start = at
				length = 0
			}
			length += r.Len
		}
	})
	flush()
	return s.advance(done), err
}

func (s *stream) readBlock(block []byte, at int64) (int, error) {
	gap := int(at) - s.lastRead
	s.lastRead = int(at)
	if len(block) > smallBlock || gap > windowSize/4 || len(block) == s.left {
		return s.File.ReadAt(block, at)
	}
	if within := int(at) - s.windowAt; within < 0 || within+len(block) > len(s.window) {
		if s.window == nil {
			s.window = make([]byte, windowSize)
		}
		n, err := s.File.ReadAt(s.window[:windowSize], at)
		s.window = s.window[:n]
		s.windowAt = int(at)
		if n < len(block) {
			return copy(block, s.window), err
		}
	}
	return copy(block, s.window[int(at)-s.windowAt:]), nil
}
