package datatype

import "math/bits"

// checked is 64-bit arithmetic that remembers whether any step overflowed.
type checked struct{ overflow bool }

func (c *checked) add(a, b int) int {
	sum := a + b
	if (a^sum)&(b^sum) < 0 {
		c.overflow = true
	}
	return sum
}

func (c *checked) sub(a, b int) int {
	difference := a - b
	if (a^b)&(a^difference) < 0 {
		c.overflow = true
	}
	return difference
}

func (c *checked) mul(a, b int) int {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	// The signed high word, which must only repeat the sign of the low one.
	if int(hi)-(a>>63&b)-(b>>63&a) != int(lo)>>63 {
		c.overflow = true
	}
	return int(lo)
}

// reach returns the lowest and highest of the offsets 0, stride, ... (count-1)*stride.
func (c *checked) reach(count, stride int) (down, up int) {
	last := c.mul(count-1, stride)
	return min(last, 0), max(last, 0)
}

// Displace returns base + disp*unit, and reports whether that fits in 64 bits.
func Displace(base, disp, unit int) (addr int, ok bool) {
	var c checked
	addr = c.add(base, c.mul(disp, unit))
	return addr, !c.overflow
}
