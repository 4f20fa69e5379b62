//go:build !amd64

package reduce

var (
	sumInt32   Func = sum[int32]
	sumInt64   Func = sum[int64]
	sumFloat32 Func = sum[float32]
	sumFloat64 Func = sum[float64]
)
