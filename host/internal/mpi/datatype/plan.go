package datatype

import "sort"

// piece is a node of a copy plan: count repetitions, stride apart, of either
// size adjacent bytes or a list of parts.
type piece struct {
	disp   int
	count  int
	stride int
	size   int     // packed bytes in one repetition
	parts  []piece // nil for adjacent bytes
	start  int     // the packed offset of this piece within its list
}

func block(disp, size int) piece { return piece{disp: disp, count: 1, size: size} }

func (p *piece) total() int { return p.count * p.size }

func (p *piece) isBlock() bool { return p.parts == nil && p.count == 1 }

// repeat returns n copies of the only piece in one, in as few levels as it can.
func repeat(one []piece, n, stride int) piece {
	p := one[0]
	switch {
	case n == 1:
	case p.isBlock() && stride == p.size:
		p.size *= n
	case p.count == 1:
		p.count = n
		p.stride = stride
	case p.count*p.stride == stride:
		p.count *= n
	default:
		p = piece{count: n, stride: stride, size: p.total(), parts: one}
	}
	return p
}

// appendPiece adds p to a list. It grows the last piece instead where p adjoins
// it or continues its stride, so a regular indexed type copies like a vector.
func appendPiece(list []piece, p piece) []piece {
	if len(list) == 0 {
		return append(list, p)
	}
	last := &list[len(list)-1]
	alike := p.count == 1 && p.size == last.size && sameParts(p.parts, last.parts)
	switch {
	case last.isBlock() && p.isBlock() && p.disp == last.disp+last.size:
		last.size += p.size
	case alike && last.count == 1:
		last.count = 2
		last.stride = p.disp - last.disp
	case alike && p.disp == last.disp+last.count*last.stride:
		last.count++
	default:
		p.start = last.start + last.total()
		return append(list, p)
	}
	return list
}

func sameParts(a, b []piece) bool {
	return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0])
}

// clip yields, in packed order, pieces with absolute addresses that hold exactly
// the n > 0 bytes of p from the packed offset on.
func clip(p *piece, base, offset, n int, yield func(piece)) {
	addr := base + p.disp + offset/p.size*p.stride
	if within := offset % p.size; within > 0 {
		head := min(n, p.size-within)
		clipOne(p, addr, within, head, yield)
		addr += p.stride
		n -= head
	}
	if whole := n / p.size; whole > 0 {
		yield(piece{disp: addr, count: whole, stride: p.stride, size: p.size, parts: p.parts})
		addr += whole * p.stride
		n -= whole * p.size
	}
	if n > 0 {
		clipOne(p, addr, 0, n, yield)
	}
}

// clipOne is clip within the repetition of p that lies at addr.
func clipOne(p *piece, addr, offset, n int, yield func(piece)) {
	if p.parts == nil {
		yield(block(addr+offset, n))
		return
	}
	end := offset + n
	first := partAt(p.parts, offset)
	last := partAt(p.parts, end-1)
	head, tail := &p.parts[first], &p.parts[last]
	clip(head, addr, offset-head.start, min(end, head.start+head.total())-offset, yield)
	if between := p.parts[first+1 : max(last, first+1)]; len(between) > 0 {
		yield(piece{disp: addr, count: 1, size: tail.start - between[0].start, parts: between})
	}
	if last > first {
		clip(tail, addr, 0, end-tail.start, yield)
	}
}

// partAt finds the part that holds the byte at a packed offset.
func partAt(parts []piece, offset int) int {
	return sort.Search(len(parts), func(i int) bool { return parts[i].start > offset }) - 1
}
