package datatype

import "unsafe"

const (
	// A repeated record of up to maxColumns blocks is copied one block at a time
	// across columnRows records: long loops of one size beat a choice for every block.
	maxColumns = 8
	columnRows = 128
)

// mover copies between memory and packed bytes.
type mover struct {
	mem    []byte
	unpack bool
}

// move copies all of p, to or from the start of packed.
func (m *mover) move(p *piece, base int, packed []byte) {
	addr := base + p.disp
	switch {
	case p.parts == nil:
		m.blocks(addr, p.stride, packed, p.size, p.size, p.count)
	case p.count >= maxColumns && isShortRecord(p.parts):
		for row := 0; row < p.count; row += columnRows {
			m.columns(p, addr+row*p.stride, packed[row*p.size:], min(columnRows, p.count-row))
		}
	default:
		for range p.count {
			for i := range p.parts {
				part := &p.parts[i]
				m.move(part, addr, packed)
				packed = packed[part.total():]
			}
			addr += p.stride
		}
	}
}

func isShortRecord(parts []piece) bool {
	blocks := 0
	for i := range parts {
		blocks += parts[i].count
		if blocks > maxColumns || parts[i].parts != nil {
			return false
		}
	}
	return true
}

func (m *mover) columns(p *piece, addr int, packed []byte, rows int) {
	for i := range p.parts {
		part := &p.parts[i]
		for k := range part.count {
			m.blocks(addr+part.disp+k*part.stride, p.stride, packed, p.size, part.size, rows)
			packed = packed[part.size:]
		}
	}
}

// blocks copies count blocks of size bytes. Checking the first and the last
// against both slices makes the unchecked loops safe for all between.
func (m *mover) blocks(addr, stride int, packed []byte, packedStride, size, count int) {
	last := addr + (count-1)*stride
	_, _, _ = m.mem[min(addr, last)], m.mem[max(addr, last)+size-1], packed[(count-1)*packedStride+size-1]
	inMemory := unsafe.Pointer(&m.mem[addr])
	inStream := unsafe.Pointer(&packed[0])
	if m.unpack {
		strided(inMemory, stride, inStream, packedStride, size, count)
	} else {
		strided(inStream, packedStride, inMemory, stride, size, count)
	}
}

func strided(dst unsafe.Pointer, dstStride int, src unsafe.Pointer, srcStride, size, count int) {
	switch {
	case size == 8:
		copyWords[uint64](dst, dstStride, src, srcStride, count)
	case size == 4:
		copyWords[uint32](dst, dstStride, src, srcStride, count)
	case size == 16:
		copyWords[[16]byte](dst, dstStride, src, srcStride, count)
	case size == 2:
		copyWords[uint16](dst, dstStride, src, srcStride, count)
	case size == 1:
		copyWords[uint8](dst, dstStride, src, srcStride, count)
	case size > 8 && size < 16:
		copyEnds[uint64](dst, dstStride, src, srcStride, size-8, count)
	case size > 16 && size <= 32:
		copyEnds[[16]byte](dst, dstStride, src, srcStride, size-16, count)
	default:
		for i := range count {
			copy(unsafe.Slice((*byte)(unsafe.Add(dst, i*dstStride)), size),
				unsafe.Slice((*byte)(unsafe.Add(src, i*srcStride)), size))
		}
	}
}

func copyWords[W any](dst unsafe.Pointer, dstStride int, src unsafe.Pointer, srcStride, count int) {
	for to, from := 0, 0; count > 0; count-- {
		*(*W)(unsafe.Add(dst, to)) = *(*W)(unsafe.Add(src, from))
		to = to + dstStride
		from = from + srcStride
	}
}

// copyEnds copies blocks of between one and two words as two words that overlap.
func copyEnds[W any](dst unsafe.Pointer, dstStride int, src unsafe.Pointer, srcStride, second, count int) {
	for to, from := 0, 0; count > 0; count-- {
		*(*W)(unsafe.Add(dst, to)) = *(*W)(unsafe.Add(src, from))
		*(*W)(unsafe.Add(dst, to+second)) = *(*W)(unsafe.Add(src, from+second))
		to = to + dstStride
		from = from + srcStride
	}
}
