package reduce

import (
	"bytes"
	"encoding/binary"
	"math/big"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"wrun/abi"
	"wrun/host/internal/mpi/datatype"
)

func typesOf(classes ...datatype.Class) (types []*datatype.Type) {
	for i := range int32(datatype.PredefinedHandles) {
		if t := datatype.Predefined(abi.DatatypeNull + i); t != nil && slices.Contains(classes, t.Class()) {
			types = append(types, t)
		}
	}
	return types
}

// apply runs f on unaligned copies of its operands.
func apply(f Func, inout, in []byte) []byte {
	result := append([]byte{0}, inout...)[1:]
	f(result, append([]byte{0, 0, 0}, in...)[3:])
	return result
}

func pack(values ...any) (b []byte) {
	for _, v := range values {
		b, _ = binary.Append(b, binary.LittleEndian, v)
	}
	return b
}

func toBig(b []byte, signed bool) *big.Int {
	b = slices.Clone(b)
	slices.Reverse(b)
	n := new(big.Int).SetBytes(b)
	if signed && b[0] >= 0x80 {
		n.Sub(n, powerOfTwo(8*len(b)))
	}
	return n
}

func fromBig(n *big.Int, size int) []byte {
	b := new(big.Int).Mod(n, powerOfTwo(8*size)).FillBytes(make([]byte, size))
	slices.Reverse(b)
	return b
}

func powerOfTwo(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }

func integerModel(op int32, a, b *big.Int) *big.Int {
	arithmetic := map[int32]func(z, a, b *big.Int) *big.Int{
		abi.OpSum: (*big.Int).Add, abi.OpProd: (*big.Int).Mul,
		abi.OpBand: (*big.Int).And, abi.OpBor: (*big.Int).Or, abi.OpBxor: (*big.Int).Xor,
	}
	if f, ok := arithmetic[op]; ok {
		return f(new(big.Int), a, b)
	}
	x, y := int64(a.Sign()&1), int64(b.Sign()&1)
	return map[int32]*big.Int{
		abi.OpMin: slices.MinFunc([]*big.Int{a, b}, (*big.Int).Cmp), abi.OpMax: slices.MaxFunc([]*big.Int{a, b}, (*big.Int).Cmp),
		abi.OpLand: big.NewInt(x & y), abi.OpLor: big.NewInt(x | y), abi.OpLxor: big.NewInt(x ^ y),
		abi.OpReplace: a, abi.NoOp: b,
	}[op]
}

func TestIntegersMatchBigArithmetic(t *testing.T) {
	types := typesOf(datatype.Signed, datatype.Unsigned, datatype.Logical)
	rapid.Check(t, func(t *rapid.T) {
		typ := rapid.SampledFrom(types).Draw(t, "type")
		size, signed := typ.Size(), typ.Class() == datatype.Signed
		n := size * rapid.IntRange(0, 160).Draw(t, "count")
		operand := rapid.SliceOfN(rapid.OneOf(rapid.Just[byte](0), rapid.Byte()), n, n)
		in, inout := operand.Draw(t, "in"), operand.Draw(t, "inout")
		for op := range names {
			f := Lookup(op, typ)
			if f == nil {
				continue
			}
			var want []byte
			for at := 0; at < n; at += size {
				result := integerModel(op, toBig(in[at:at+size], signed), toBig(inout[at:at+size], signed))
				want = append(want, fromBig(result, size)...)
			}
			if got := apply(f, inout, in); !bytes.Equal(got, want) {
				t.Fatalf("%s gives %x, want %x", OpName(op), got, want)
			}
		}
	})
}

func TestEachClassHasItsOperations(t *testing.T) {
	logical, ordered := []int32{abi.OpLand, abi.OpLor, abi.OpLxor}, []int32{abi.OpSum, abi.OpProd, abi.OpMin, abi.OpMax}
	integer := slices.Concat(logical, ordered, []int32{abi.OpBand, abi.OpBor, abi.OpBxor})
	for class, allowed := range map[datatype.Class][]int32{
		datatype.Opaque: nil, datatype.Signed: integer, datatype.Unsigned: integer, datatype.Logical: logical,
		datatype.Real: ordered, datatype.Complex: {abi.OpSum, abi.OpProd}, datatype.Pair: {abi.OpMinloc, abi.OpMaxloc},
	} {
		for _, typ := range typesOf(class) {
			for op := int32(abi.OpNull - 1); op <= abi.OpNull+opHandles; op++ {
				want := slices.Contains(allowed, op) || op == abi.OpReplace || op == abi.NoOp
				if got := Lookup(op, typ) != nil; got != want {
					t.Errorf("%s on %v: defined is %v", OpName(op), typ, got)
				}
			}
		}
	}
}

// small encodes an integer that every numeric type holds exactly.
func small(typ *datatype.Type, n int64) []byte {
	switch typ.Class() {
	case datatype.Real:
		return formats[typ.Size()].encode(new(big.Float).SetInt64(n))
	case datatype.Complex:
		return formats[typ.Size()/2].encode(new(big.Float).SetInt64(n))
	}
	return fromBig(big.NewInt(n), typ.Size())
}

func TestComplexArithmetic(t *testing.T) {
	for _, typ := range typesOf(datatype.Complex) {
		value := func(re, im int64) []byte { return bytes.Repeat(append(small(typ, re), small(typ, im)...), 3) }
		for op, want := range map[int32][]byte{abi.OpSum: value(7, -4), abi.OpProd: value(31, 1)} {
			if got := apply(Lookup(op, typ), value(2, 3), value(5, -7)); !bytes.Equal(got, want) {
				t.Errorf("%s on %v gives %x, want %x", OpName(op), typ, got, want)
			}
		}
	}
}

func TestLocationsBreakTiesByTheLowerIndex(t *testing.T) {
	for _, typ := range typesOf(datatype.Pair) {
		encode := func(numbers ...int64) (b []byte) {
			for field, n := range typ.Signature(len(numbers) / 2) {
				for range n {
					b, numbers = append(b, small(field, numbers[0])...), numbers[1:]
				}
			}
			return b
		}
		inout, in := encode(-1, 5, 3, 5, 2, 5, 2, 5), encode(2, 1, -4, 9, 2, 4, 2, 6)
		for op, want := range map[int32][]byte{
			abi.OpMinloc: encode(-1, 5, -4, 9, 2, 4, 2, 5), abi.OpMaxloc: encode(2, 1, 3, 5, 2, 4, 2, 5),
		} {
			if got := apply(Lookup(op, typ), inout, in); !bytes.Equal(got, want) {
				t.Errorf("%s on %v gives %x, want %x", OpName(op), typ, got, want)
			}
		}
	}
}

func TestVectorSumsMatchTheirPortableTwins(t *testing.T) {
	t.Run("int32", checkTwin(sumInt32, rapid.Int32()))
	t.Run("int64", checkTwin(sumInt64, rapid.Int64()))
	t.Run("float32", checkTwin(sumFloat32, rapid.Float32()))
	t.Run("float64", checkTwin(sumFloat64, rapid.Float64()))
}

func checkTwin[T number](fast Func, values *rapid.Generator[T]) func(*testing.T) {
	return rapid.MakeCheck(func(t *rapid.T) {
		n := rapid.IntRange(0, 100).Draw(t, "count")
		inout, in := pack(rapid.SliceOfN(values, n, n).Draw(t, "inout")), pack(rapid.SliceOfN(values, n, n).Draw(t, "in"))
		if got, want := apply(fast, inout, in), apply(sum[T], inout, in); !bytes.Equal(got, want) {
			t.Fatalf("got %x, want %x", got, want)
		}
	})
}

func BenchmarkSum(b *testing.B) {
	for name, f := range map[string]Func{"double": sumFloat64, "portable": sum[float64], "long-double": each(quad.add)} {
		b.Run(name, func(b *testing.B) {
			inout, in := make([]byte, 1<<14), bytes.Repeat([]byte{0x3f}, 1<<14)
			b.SetBytes(int64(len(in)))
			for b.Loop() {
				f(inout, in)
			}
		})
	}
}
