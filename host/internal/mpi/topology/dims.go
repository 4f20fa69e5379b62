package topology

import (
	"slices"

	"wrun/abi"
	"wrun/host/internal/mpi/mpierr"
)

// FillDims replaces the zeros in dims so that the product is nodes. The new
// entries are in non-increasing order, with the least difference between the first
// and the last. Of two such choices, the one whose last entries are larger wins.
func FillDims(nodes int, dims []int) error {
	if nodes < 1 {
		return mpierr.New(abi.ErrArg, "a grid cannot have %d nodes", nodes)
	}
	var free []int
	left := nodes
	for i, n := range dims {
		switch {
		case n == 0:
			free = append(free, i)
		case n < 0 || left%n != 0:
			return mpierr.New(abi.ErrDims, "a grid of %d nodes cannot have the size %d in dimension %d", nodes, n, i)
		default:
			left /= n
		}
	}
	if len(free) == 0 && left != 1 {
		return mpierr.New(abi.ErrDims, "the dimensions give %d nodes, not %d", nodes/left, nodes)
	}
	s := search{divisors: divisors(left), want: len(free)}
	s.extend(nil, left)
	for i, dim := range free {
		dims[dim] = 1
		if i < len(s.best) {
			dims[dim] = s.best[i]
		}
	}
	return nil
}

func divisors(n int) []int {
	var all []int
	for d := 1; d*d <= n; d++ {
		if n%d == 0 {
			all = append(all, d, n/d)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// search tries factorizations into want factors, in lexicographic order. Lists leave out their ones.
type search struct {
	divisors []int
	want     int
	best     []int
	spread   int
}

func (s *search) extend(chosen []int, left int) {
	if left == 1 {
		s.consider(chosen)
		return
	}
	for _, d := range s.divisors[1:] {
		if len(chosen) > 0 && d > chosen[len(chosen)-1] {
			break
		}
		if left%d != 0 || !reaches(d, s.want-len(chosen), left) {
			continue
		}
		// The smallest factor can't exceed the root of what is left.
		next := append(chosen, d)
		if s.best == nil || len(next) == s.want || !exceeds(next[0]-s.spread, s.want-len(next), left/d) {
			s.extend(next, left/d)
		}
	}
}

func (s *search) consider(factors []int) {
	if len(factors) == 0 {
		return
	}
	spread := factors[0] - 1
	if len(factors) == s.want {
		spread = factors[0] - factors[s.want-1]
	}
	if s.best == nil || spread < s.spread || spread == s.spread && endsLarger(factors, s.best) {
		s.best = slices.Clone(factors)
		s.spread = spread
	}
}

func endsLarger(a, b []int) bool {
	if len(a) != len(b) {
		return len(a) > len(b)
	}
	i := len(a) - 1
	for i > 0 && a[i] == b[i] {
		i--
	}
	return a[i] > b[i]
}

// reaches reports whether base to the power of exponent is at least n.
func reaches(base, exponent, n int) bool { return exceeds(base, exponent, n-1) }

func exceeds(base, exponent, n int) bool {
	power := 1
	for ; base > 1 && exponent > 0 && power <= n; exponent-- {
		power *= base
	}
	return power > n
}
