//go:build !amd64

package reduce

var (
	sumInt8    Func = sum[int8]
	sumInt16   Func = sum[int16]
	sumInt32   Func = sum[int32]
	sumInt64   Func = sum[int64]
	sumFloat32 Func = sum[float32]
	sumFloat64 Func = sum[float64]
)
