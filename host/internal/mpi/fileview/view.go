// Package fileview reads and writes files through MPI's file views.
//
// A view tiles a file with a filetype from a displacement on. The bytes that the
// tiles cover form one stream, and offsets count etypes in that stream.
package fileview

import (
	"math"
	"sort"

	"wrun/abi"
	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/mpi/mpierr"
)

// View is one rank's view of a file. Its types have the sizes of the file's representation.
type View struct {
	Disp            int
	Etype, Filetype *datatype.Type
	External        bool // the file holds external32
}

// Whole returns the view of a newly opened file: all its bytes.
func Whole() View {
	bytes := datatype.Predefined(abi.TypeByte)
	return View{Etype: bytes, Filetype: bytes}
}

// Check refuses a view that the standard forbids. Blocks may overlap only in a file that is not writable.
func (v View) Check(writable bool) error {
	switch {
	case v.Disp < 0:
		return mpierr.New(abi.ErrArg, "the displacement %d is negative", v.Disp)
	case v.Etype.Size() == 0:
		return mpierr.New(abi.ErrType, "the etype is empty")
	case v.Filetype.Size()%v.Etype.Size() != 0:
		return mpierr.New(abi.ErrType, "a filetype of %d bytes is not made of etypes of %d", v.Filetype.Size(), v.Etype.Size())
	case v.Filetype.Size() > 0 && v.Filetype.Extent() <= 0:
		return mpierr.New(abi.ErrType, "a filetype with the extent %d cannot tile a file", v.Filetype.Extent())
	}
	for _, t := range []*datatype.Type{v.Etype, v.Filetype} {
		switch {
		case t.TrueLB() < 0 || t.Order() == datatype.Unordered:
			return mpierr.New(abi.ErrIo, "%v in a view has negative or decreasing displacements", t)
		case t.Order() == datatype.Overlapping && writable:
			return mpierr.New(abi.ErrIo, "%v in the view of a writable file has blocks that overlap", t)
		}
	}
	return nil
}

// Etypes returns how far an access with a buffer moves a file pointer.
func (v View) Etypes(b datatype.Buffer) (int, error) {
	size := b.Type.Size()
	if v.External {
		size = b.Type.ExternalSize()
	}
	switch {
	case size > 0 && b.Count > math.MaxInt/size:
		return 0, errTooFar
	case b.Count*size%v.Etype.Size() != 0:
		return 0, mpierr.New(abi.ErrType, "%d bytes are not a whole number of etypes of %d", b.Count*size, v.Etype.Size())
	}
	return b.Count * size / v.Etype.Size(), nil
}

var errTooFar = mpierr.New(abi.ErrArg, "the place in the file does not fit in 64 bits")

// tiles returns enough of the view, as a buffer without memory, to hold some etypes from an offset on.
func (v View) tiles(offset, etypes int) (datatype.Buffer, error) {
	end := offset + etypes
	switch {
	case offset < 0:
		return datatype.Buffer{}, mpierr.New(abi.ErrArg, "the offset %d is negative", offset)
	case end < 0 || end > math.MaxInt/v.Etype.Size():
		return datatype.Buffer{}, errTooFar
	}
	count := (end*v.Etype.Size()-1)/max(v.Filetype.Size(), 1) + 1
	if _, hi, ok := v.Filetype.Span(count); !ok || hi > math.MaxInt-v.Disp {
		return datatype.Buffer{}, errTooFar
	}
	return datatype.Buffer{Addr: v.Disp, Count: count, Type: v.Filetype}, nil
}

// ByteOffset returns where in the file the etype at an offset starts.
func (v View) ByteOffset(offset int) (int, error) {
	tiles, err := v.tiles(offset, 1)
	at := v.Disp
	if err == nil && tiles.Size() > 0 {
		tiles.Runs(offset*v.Etype.Size(), 1, func(r datatype.Run) { at = r.Addr })
	}
	return at, err
}

// End returns the offset of the first etype that starts at or after the end of a file.
func (v View) End(fileSize int) int {
	if v.Filetype.Size() == 0 {
		return 0
	}
	return sort.Search(math.MaxInt, func(offset int) bool {
		at, err := v.ByteOffset(offset)
		return err != nil || at >= fileSize
	})
}
