package simulate

import (
	"math/bits"
	"slices"
)

// These are the algorithms that MPI libraries commonly use: see Thakur, Rabenseifner and Gropp,
// "Optimization of Collective Communication Operations in MPICH" (2005).

const (
	// longVector is the size from which an allreduce takes twice the steps in order to move fewer bytes.
	longVector = 2 << 10
	// shortBlock is the size up to which an alltoall moves more bytes in order to take fewer steps.
	shortBlock = 256
)

func (r *round) run(pattern Pattern, root int) {
	ranks, bytes := len(r.parts), r.at(root).Bytes
	whole := func(int, int) int { return bytes }
	switch pattern {
	case Barrier:
		r.doubling(whole)
	case Broadcast:
		r.downTree(root, whole)
	case Scatter:
		r.downTree(root, r.blocks())
	case Reduce:
		r.upTree(root, whole)
	case Gather:
		r.upTree(root, r.blocks())
	case Allgather:
		r.doubling(r.blocks())
	case Allreduce:
		if bytes <= longVector {
			r.doubling(whole)
			break
		}
		r.halving(bytes)
		r.doubling(func(_, count int) int { return bytes * count / ranks })
	case ReduceScatter:
		r.halving(bytes)
	case Scan:
		r.prefix(bytes)
	case Alltoall:
		r.alltoall()
	}
}

// sizer gives the bytes of a message that stands for so many ranks, from a place on.
type sizer func(first, count int) int

// blocks is the sizer for a message that has each of those ranks' own blocks.
func (r *round) blocks() sizer {
	ranks := len(r.parts)
	sums := make([]int, 2*ranks+1)
	for place := range 2 * ranks {
		sums[place+1] = sums[place] + r.at(place).Bytes
	}
	return func(first, count int) int { return sums[first%ranks+count] - sums[first%ranks] }
}

// farthest returns the greatest power of two below the number of ranks, or 0.
func (r *round) farthest() int { return 1 << bits.Len(uint(len(r.parts)-1)) / 2 }

// downTree is a binomial tree from the root.
func (r *round) downTree(root int, size sizer) {
	ranks := len(r.parts)
	for distance := r.farthest(); distance > 0; distance /= 2 {
		for child := distance; child < ranks; child += 2 * distance {
			r.send(root+child-distance, root+child, size(root+child, min(distance, ranks-child)))
		}
		r.endStep()
	}
}

// upTree is a binomial tree towards the root.
func (r *round) upTree(root int, size sizer) {
	ranks := len(r.parts)
	for distance := 1; distance < ranks; distance *= 2 {
		for child := distance; child < ranks; child += 2 * distance {
			r.send(root+child, root+child-distance, size(root+child, min(distance, ranks-child)))
		}
		r.endStep()
	}
}

// partner returns the place that another sends to in a step. They exchange in pairs if their number allows it.
func (r *round) partner(place, distance int) int {
	if ranks := len(r.parts); bits.OnesCount(uint(ranks)) != 1 {
		return place + ranks - distance
	}
	return place ^ distance
}

// doubling doubles at each step the number of ranks that each has heard from.
func (r *round) doubling(size sizer) {
	ranks := len(r.parts)
	for distance := 1; distance < ranks; distance *= 2 {
		for place := range ranks {
			r.send(place, r.partner(place, distance), size(place, min(distance, ranks-distance)))
		}
		r.endStep()
	}
}

// halving passes on half of what is left of a vector at each step.
func (r *round) halving(bytes int) {
	for distance := 1; distance < len(r.parts); distance *= 2 {
		for place := range r.parts {
			r.send(place, r.partner(place, distance), bytes/(2*distance))
		}
		r.endStep()
	}
}

// prefix is doubling in which each rank hears only from those before it.
func (r *round) prefix(bytes int) {
	for distance := 1; distance < len(r.parts); distance *= 2 {
		for place := range len(r.parts) - distance {
			r.send(place, place+distance, bytes)
		}
		r.endStep()
	}
}

// alltoall is Bruck's algorithm for short blocks of one size. Otherwise each rank posts all its messages at once.
func (r *round) alltoall() {
	ranks, bytes := len(r.parts), r.at(0).Bytes
	isEven := !slices.ContainsFunc(r.parts, func(p *Part) bool { return p.BytesTo != nil })
	if isEven && bytes <= shortBlock {
		r.doubling(func(int, int) int { return bytes * (ranks / 2) })
		return
	}
	// Only the last message to each rank is kept, or there would be one for every pair.
	last := make([]Moment, ranks)
	for distance := 1; distance < ranks; distance++ {
		for place, sender := range r.parts {
			to := (place + distance) % ranks
			size := sender.Bytes
			if to < len(sender.BytesTo) {
				size = sender.BytesTo[to]
			}
			if size == 0 {
				continue
			}
			r.send(place, to, size)
			overhead := r.world.Channel(sender.Rank, r.at(to).Rank).Overhead
			last[to] = Later(last[to], r.arrivals[0].moment).Add(overhead)
			if len(r.arrivals) > 1 {
				last[place] = Later(last[place], r.arrivals[1].moment)
			}
			r.arrivals = r.arrivals[:0]
		}
	}
	for place, p := range r.parts {
		p.Moment = Later(p.Moment, last[place])
	}
}
