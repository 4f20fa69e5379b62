package topology

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"wrun/abi"
)

// leastSpread tries every way to finish a non-increasing list of factors.
func leastSpread(chosen []int, left, more int) int {
	least := 1 << 30
	if more == 0 && left == 1 {
		return chosen[0] - chosen[len(chosen)-1]
	}
	for d := 1; more > 0 && d <= left && (chosen == nil || d <= chosen[len(chosen)-1]); d++ {
		if left%d == 0 {
			least = min(least, leastSpread(append(chosen, d), left/d, more-1))
		}
	}
	return least
}

func TestDimsAreAsBalancedAsPossible(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		nodes := product(rapid.SliceOfN(rapid.IntRange(1, 12), 0, 5).Draw(t, "factors"))
		dims := make([]int, rapid.IntRange(1, 6).Draw(t, "dimensions"))
		err := FillDims(nodes, dims)
		slices.Reverse(dims)
		if err != nil || product(dims) != nodes || !slices.IsSorted(dims) ||
			dims[len(dims)-1]-dims[0] != leastSpread(nil, nodes, len(dims)) {
			t.Fatalf("%d nodes give %v: %v", nodes, dims, err)
		}
	})
}

func TestGivenDimsStay(t *testing.T) {
	dims := []int{0, 3, 0}
	if err := FillDims(24, dims); err != nil || !slices.Equal(dims, []int{4, 3, 2}) {
		t.Errorf("got %v: %v", dims, err)
	}
	for _, bad := range [][]int{{0, 5}, {2, 3}, {-1, 0}, {}} {
		if FillDims(24, bad) == nil {
			t.Errorf("24 nodes gave %v", bad)
		}
	}
}

func TestStepsAgreeWithCoordinates(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		dims := rapid.SliceOfN(rapid.IntRange(1, 4), 1, 4).Draw(t, "dims")
		c := &Cart{dims, rapid.SliceOfN(rapid.Bool(), len(dims), len(dims)).Draw(t, "periodic")}
		rank, dim := rapid.IntRange(0, c.Size()-1).Draw(t, "rank"), rapid.IntRange(0, len(dims)-1).Draw(t, "dim")
		distance := rapid.IntRange(-9, 9).Draw(t, "distance")
		coords := c.Coords(rank)
		coords[dim] += distance
		want, err := c.Rank(coords)
		if err != nil {
			want = abi.ProcNull
		}
		if got := c.Step(rank, dim, distance); got != want {
			t.Fatalf("got %d, want %d", got, want)
		}
	})
}

func BenchmarkDimsOfTheMostDivisibleInt(b *testing.B) {
	for b.Loop() {
		for n := range 32 {
			_ = FillDims(2095133040, make([]int, n))
		}
	}
}
