package reduce

import (
	"bytes"
	"math/big"
	"testing"

	"pgregory.net/rapid"

	"wrun/abi"
	"wrun/host/internal/mpi/datatype"
)

// format models an IEEE 754 format with exact arithmetic. A nil value is a NaN.
// That the hardware's two formats agree with it vouches for the model.
type format struct{ size, fraction int }

var formats = map[int]format{2: {2, 10}, 4: {4, 23}, 8: {8, 52}, 16: {16, 112}}

func (f format) topExponent() int { return 1<<(8*f.size-1-f.fraction) - 1 }

// lowest is the exponent of the least subnormal.
func (f format) lowest() int { return 1 - f.topExponent()/2 - f.fraction }

func (f format) assemble(negative bool, exponent int, fraction *big.Int) []byte {
	if negative {
		exponent += f.topExponent() + 1
	}
	n := new(big.Int).Lsh(big.NewInt(int64(exponent)), uint(f.fraction))
	return fromBig(n.Add(n, fraction), f.size)
}

func (f format) decode(b []byte) *big.Float {
	head, fraction := new(big.Int).DivMod(toBig(b, false), powerOfTwo(f.fraction), new(big.Int))
	exponent, negative := int(head.Int64())&f.topExponent(), b[f.size-1] >= 0x80
	switch {
	case exponent == f.topExponent() && fraction.Sign() != 0:
		return nil
	case exponent == f.topExponent():
		return new(big.Float).SetInf(negative)
	case exponent > 0:
		fraction.SetBit(fraction, f.fraction, 1)
	}
	x := new(big.Float).SetInt(fraction)
	if negative {
		x.Neg(x)
	}
	return x.SetMantExp(x, max(exponent-1, 0)+f.lowest())
}

func (f format) encode(x *big.Float) []byte {
	scale := max(x.MantExp(nil)-1-f.fraction-f.lowest(), 0)
	if x.IsInf() || scale >= f.topExponent()-1 {
		return f.assemble(x.Signbit(), f.topExponent(), new(big.Int))
	}
	if x.Sign() == 0 {
		scale = 0
	}
	// Adding 2^200 at a precision of 201 bits rounds to the nearest even integer.
	units := new(big.Float).Abs(x)
	units.SetMantExp(units, -scale-f.lowest())
	rounded, _ := new(big.Float).SetPrec(201).Add(units, new(big.Float).SetInt(powerOfTwo(200))).Int(nil)
	return f.assemble(x.Signbit(), scale, rounded.Sub(rounded, powerOfTwo(200)))
}

// draw favours what is hard to round: runs of ones and zeros, neighbouring
// exponents, and the ends of the range.
func (f format) draw(t *rapid.T) []byte {
	top := f.topExponent()
	around := rapid.SampledFrom([]int{top / 2, 0, top, top / 4, top * 3 / 4}).Draw(t, "region")
	exponent := min(max(around+rapid.IntRange(-f.fraction-3, f.fraction+3).Draw(t, "offset"), 0), top)
	fraction := new(big.Int)
	for _, n := range rapid.SliceOfN(rapid.IntRange(0, f.fraction), 0, 12).Draw(t, "flips") {
		fraction.Xor(fraction, new(big.Int).Sub(powerOfTwo(f.fraction), powerOfTwo(f.fraction-n)))
	}
	return f.assemble(rapid.Bool().Draw(t, "negative"), exponent, fraction)
}

func realModel(op int32, in, inout *big.Float) *big.Float {
	exact := new(big.Float).SetPrec(1 << 16)
	unordered := in == nil || inout == nil
	switch {
	case op == abi.OpMin && !unordered && in.Cmp(inout) < 0, op == abi.OpMax && !unordered && in.Cmp(inout) > 0:
		return in
	case op == abi.OpMin || op == abi.OpMax:
		return inout
	case unordered:
		return nil
	case op == abi.OpSum && (!in.IsInf() || !inout.IsInf() || in.Sign() == inout.Sign()):
		return exact.Add(in, inout)
	case op == abi.OpProd && (in.Sign()*inout.Sign() != 0 || !in.IsInf() && !inout.IsInf()):
		return exact.Mul(in, inout)
	}
	return nil
}

func TestRealsAreCorrectlyRounded(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for _, typ := range typesOf(datatype.Real) {
			f := formats[typ.Size()]
			in, inout := f.draw(t), f.draw(t)
			for _, op := range []int32{abi.OpSum, abi.OpProd, abi.OpMin, abi.OpMax} {
				got, want := apply(Lookup(op, typ), inout, in), realModel(op, f.decode(in), f.decode(inout))
				if want == nil && f.decode(got) != nil || want != nil && !bytes.Equal(got, f.encode(want)) {
					t.Fatalf("%s on %v of %x and %x gives %x, want %.40g", OpName(op), typ, in, inout, got, want)
				}
			}
		}
	})
}
