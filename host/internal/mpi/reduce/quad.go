package reduce

import "math/bits"

// quad is IEEE binary128, the guest's long double. Its arithmetic is done here
// because math/big allocates, and these operations run while a window is locked.
type quad struct{ lo, hi uint64 }

const (
	quadSign     = 1 << 63
	quadInfinity = 0x7fff << 48 // in hi
	quadFraction = 112          // bits
	quadBias     = 16383
	// guardBits lie below a working significand. The lowest is sticky: it says
	// that something non-zero was shifted out.
	guardBits = 3
)

var quadNaN = quad{hi: quadInfinity | 1<<47}

func (a quad) neg() quad    { return quad{a.lo, a.hi ^ quadSign} }
func (a quad) sign() uint64 { return a.hi & quadSign }
func (a quad) abs() int128  { return int128{a.lo, a.hi &^ quadSign} }
func (a quad) isZero() bool { return a.abs() == int128{} }
func (a quad) isInf() bool  { return a.abs() == int128{hi: quadInfinity} }
func (a quad) isNaN() bool  { return int128{hi: quadInfinity}.less(a.abs()) }

func (a quad) less(b quad) bool {
	return !a.isNaN() && !b.isNaN() && a.abs().withSign(a.sign()).less(b.abs().withSign(b.sign()))
}

// split returns a finite magnitude as significand * 2^(exponent - quadBias - quadFraction).
func (a quad) split() (significand int128, exponent int) {
	exponent = max(int(a.abs().hi>>48), 1)
	return int128{a.lo, a.abs().hi - uint64(exponent-1)<<48}, exponent
}

func (a quad) add(b quad) quad {
	if a.abs().less(b.abs()) {
		a, b = b, a
	}
	switch {
	case a.isNaN() || a.isInf() && b == a.neg():
		return quadNaN
	case a.isInf():
		return a
	case b == a.neg():
		return quad{}
	}
	large, exponent := a.split()
	small, smallExponent := b.split()
	small = small.shiftLeft(guardBits).shiftRightSticky(exponent - smallExponent)
	return roundQuad(a.sign(), large.shiftLeft(guardBits).add(small.withSign(a.sign()^b.sign())), exponent)
}

func (a quad) mul(b quad) quad {
	if a.abs().less(b.abs()) {
		a, b = b, a
	}
	sign := a.sign() ^ b.sign()
	switch {
	case a.isNaN() || a.isInf() && b.isZero():
		return quadNaN
	case a.isInf():
		return quad{hi: sign | quadInfinity}
	}
	x, xExponent := a.split()
	y, yExponent := b.split()
	// With both factors filling 128 bits, the high half of the product has bits to spare.
	xShift, yShift := 128-x.bitLen(), 128-y.bitLen()
	high := x.shiftLeft(xShift).mulHighSticky(y.shiftLeft(yShift))
	return roundQuad(sign, high, xExponent-xShift+yExponent-yShift+128-quadBias-quadFraction+guardBits)
}

// roundQuad rounds a significand with guard bits, scaled as in split, to nearest even.
func roundQuad(sign uint64, significand int128, exponent int) quad {
	if significand == (int128{}) {
		return quad{hi: sign}
	}
	shift := max(significand.bitLen()-(quadFraction+1+guardBits), 1-exponent)
	exponent += shift
	if exponent >= quadInfinity>>48 {
		return quad{hi: sign | quadInfinity}
	}
	if shift < 0 {
		significand = significand.shiftLeft(-shift)
	} else {
		significand = significand.shiftRightSticky(shift)
	}
	odd := significand.lo >> guardBits & 1
	significand = significand.add(int128{lo: 1<<(guardBits-1) - 1 + odd}).shiftRight(guardBits)
	// The leading bit, and any carry from rounding, add to the exponent field.
	return quad{significand.lo, sign | (significand.hi + uint64(exponent-1)<<48)}
}

// withSign negates a if sign is not 0.
func (a int128) withSign(sign uint64) int128 {
	if sign == 0 {
		return a
	}
	return int128{^a.lo, ^a.hi}.add(int128{lo: 1})
}

// The methods below take an int128 as unsigned.

func (a int128) bitLen() int {
	if a.hi != 0 {
		return 64 + bits.Len64(a.hi)
	}
	return bits.Len64(a.lo)
}

func (a int128) shiftLeft(n int) int128 {
	if n >= 64 {
		return int128{hi: a.lo << (n - 64)}
	}
	return int128{a.lo << n, a.hi<<n | a.lo>>(64-n)}
}

func (a int128) shiftRight(n int) int128 {
	if n >= 64 {
		return int128{lo: a.hi >> (n - 64)}
	}
	return int128{a.lo>>n | a.hi<<(64-n), a.hi >> n}
}

func (a int128) shiftRightSticky(n int) int128 {
	kept := a.shiftRight(n)
	kept.lo |= truth[uint64](kept.shiftLeft(n) != a)
	return kept
}

// mulHighSticky returns the high half of a 256-bit product.
func (a int128) mulHighSticky(b int128) int128 {
	wide := func(x, y uint64) int128 { return int128{lo: x}.mul(int128{lo: y}) }
	low := wide(a.lo, b.lo)
	first := wide(a.hi, b.lo).add(int128{lo: low.hi})
	second := wide(a.lo, b.hi).add(int128{lo: first.lo})
	high := wide(a.hi, b.hi).add(int128{lo: first.hi}).add(int128{lo: second.hi})
	high.lo |= truth[uint64](low.lo|second.lo != 0)
	return high
}
