package reduce

import "math"

// half is IEEE binary16. A float64 holds the exact sum or product of two, so
// each operation rounds once.
type half uint16

const (
	halfSign     = 0x8000
	halfInfinity = 0x7c00
	halfNaN      = 0x7e00
	halfFraction = 10  // bits
	halfLowest   = -24 // the exponent of the least subnormal
)

func (a half) add(b half) half  { return toHalf(a.float() + b.float()) }
func (a half) mul(b half) half  { return toHalf(a.float() * b.float()) }
func (a half) neg() half        { return a ^ halfSign }
func (a half) less(b half) bool { return a.float() < b.float() }

func (a half) float() float64 {
	var f float64
	switch magnitude := int(a &^ halfSign); {
	case magnitude > halfInfinity:
		return math.NaN()
	case magnitude == halfInfinity:
		f = math.Inf(1)
	default:
		scale := max(magnitude>>halfFraction-1, 0)
		f = math.Ldexp(float64(magnitude-scale<<halfFraction), scale+halfLowest)
	}
	if a&halfSign != 0 {
		return -f
	}
	return f
}

func toHalf(f float64) half {
	sign := half(math.Float64bits(f)>>48) & halfSign
	switch {
	case math.IsNaN(f):
		return halfNaN
	case math.IsInf(f, 0):
		return sign | halfInfinity
	case f == 0:
		return sign
	}
	scale := max(math.Ilogb(f)-halfFraction-halfLowest, 0)
	units := int(math.RoundToEven(math.Ldexp(math.Abs(f), -scale-halfLowest)))
	// The leading bit of units, and any carry from rounding, add to the exponent field.
	return sign | half(min(scale<<halfFraction+units, halfInfinity))
}
