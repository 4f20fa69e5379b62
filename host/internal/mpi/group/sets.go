package group

import (
	"wrun/abi"
	"wrun/host/internal/job"
	"wrun/host/internal/mpi/mpierr"
)

// filter returns the members whose positions keep accepts.
func (g *Group) filter(keep func(i int) bool) *Group {
	var ranks []job.Rank
	for i := range g.Size() {
		if keep(i) {
			ranks = append(ranks, g.At(i))
		}
	}
	return Of(ranks)
}

// Intersection returns the members of a that are in b, in a's order.
func Intersection(a, b *Group) *Group {
	return a.filter(func(i int) bool { return b.Find(a.At(i)) >= 0 })
}

// Difference returns the members of a that are not in b, in a's order.
func Difference(a, b *Group) *Group {
	return a.filter(func(i int) bool { return b.Find(a.At(i)) < 0 })
}

// Union returns the members of a, and then the others of b.
func Union(a, b *Group) *Group { return Concat(a, Difference(b, a)) }

// Include returns the members at some positions, in that order.
func (g *Group) Include(positions []int) (*Group, error) {
	ranks := make([]job.Rank, len(positions))
	seen := make(map[int]bool, len(positions))
	for i, at := range positions {
		if err := g.check(at); err != nil {
			return nil, err
		} else if seen[at] {
			return nil, mpierr.New(abi.ErrRank, "rank %d is listed twice", at)
		}
		ranks[i] = g.At(at)
		seen[at] = true
	}
	return Of(ranks), nil
}

// Exclude returns the members at all other positions.
func (g *Group) Exclude(positions []int) (*Group, error) {
	listed, err := g.Include(positions)
	if err != nil {
		return nil, err
	}
	return Difference(g, listed), nil
}

// Expand lists the positions in ranges, each of which is a first position, a last one and a stride.
func (g *Group) Expand(ranges []int) ([]int, error) {
	var positions []int
	for ; len(ranges) > 0; ranges = ranges[3:] {
		first := ranges[0]
		last := ranges[1]
		stride := ranges[2]
		if stride == 0 || (last-first)*stride < 0 {
			return nil, mpierr.New(abi.ErrArg, "the stride %d does not lead from %d to %d", stride, first, last)
		}
		for i := range (last-first)/stride + 1 {
			if err := g.check(first + i*stride); err != nil {
				return nil, err
			}
			positions = append(positions, first+i*stride)
		}
		if len(positions) > g.Size() {
			return nil, mpierr.New(abi.ErrRank, "the ranges list some rank twice")
		}
	}
	return positions, nil
}

func (g *Group) check(position int) error {
	if position < 0 || position >= g.Size() {
		return mpierr.New(abi.ErrRank, "rank %d is not in a group of %d", position, g.Size())
	}
	return nil
}
