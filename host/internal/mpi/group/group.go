// Package group is MPI's ordered set of ranks. A Group never changes, so the ranks of a node share it.
package group

import (
	"sync"

	"wrun/abi"
	"wrun/host/internal/job"
)

// Group lists world ranks. Evenly spaced ones, such as the world itself, take constant room.
type Group struct {
	size          int
	first, stride int
	list          []job.Rank // nil if evenly spaced

	once  sync.Once
	index map[job.Rank]int
	hash  uint64
}

// Empty is MPI_GROUP_EMPTY.
var Empty = Range(0, 0)

// Range returns the group of size consecutive ranks.
func Range(first job.Rank, size int) *Group { return &Group{size: size, first: int(first), stride: 1} }

// Of returns the group of these ranks, which must differ from each other. It keeps the slice.
func Of(ranks []job.Rank) *Group {
	switch len(ranks) {
	case 0:
		return Empty
	case 1:
		return Range(ranks[0], 1)
	}
	stride := ranks[1] - ranks[0]
	for i := 2; i < len(ranks); i++ {
		if ranks[i]-ranks[i-1] != stride {
			return &Group{size: len(ranks), list: ranks}
		}
	}
	return &Group{size: len(ranks), first: int(ranks[0]), stride: int(stride)}
}

// Concat returns the ranks of a followed by those of b, which has none of them.
func Concat(a, b *Group) *Group { return Of(append(a.Ranks(), b.Ranks()...)) }

// Size returns the number of members.
func (g *Group) Size() int { return g.size }

// At returns the world rank of member i.
func (g *Group) At(i int) job.Rank {
	if g.list != nil {
		return g.list[i]
	}
	return job.Rank(g.first + i*g.stride)
}

// Ranks returns the members in a new slice.
func (g *Group) Ranks() []job.Rank {
	ranks := make([]job.Rank, g.size)
	for i := range ranks {
		ranks[i] = g.At(i)
	}
	return ranks
}

// Find returns the position of a world rank in the group, or -1.
func (g *Group) Find(rank job.Rank) int {
	if g.list == nil {
		offset := int(rank) - g.first
		if i := offset / g.stride; offset%g.stride == 0 && i >= 0 && i < g.size {
			return i
		}
		return -1
	}
	g.once.Do(g.digest)
	if i, ok := g.index[rank]; ok {
		return i
	}
	return -1
}

// Hash is the same on every node for groups with the same members in the same order.
func (g *Group) Hash() uint64 {
	if g.list == nil {
		return Mix(uint64(g.size), uint64(g.first), uint64(g.stride))
	}
	g.once.Do(g.digest)
	return g.hash
}

func (g *Group) digest() {
	g.index = make(map[job.Rank]int, g.size)
	for i, rank := range g.list {
		g.index[rank] = i
		g.hash = Mix(g.hash, uint64(rank))
	}
}

// Mix hashes numbers, the same way in every process.
func Mix(values ...uint64) uint64 {
	var h uint64
	for _, v := range values {
		h = (h + 0x9e3779b97f4a7c15) ^ v
		h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
		h = (h ^ h>>27) * 0x94d049bb133111eb
		h ^= h >> 31
	}
	return h
}

// Compare returns MPI_IDENT, MPI_SIMILAR or MPI_UNEQUAL.
func Compare(a, b *Group) int {
	if a.size != b.size {
		return abi.Unequal
	}
	result := abi.Ident
	for i := range a.size {
		if at := b.Find(a.At(i)); at < 0 {
			return abi.Unequal
		} else if at != i {
			result = abi.Similar
		}
	}
	return result
}

// Footprint returns about how many bytes the group's list and its index take.
func (g *Group) Footprint() int { return 32 * len(g.list) }
