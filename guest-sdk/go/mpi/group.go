package mpi

import "wrun/guest-sdk/go/mpi/raw"

// A Group is an ordered set of ranks.
type Group struct{ handle int32 }

// A Comparison says how alike two groups or communicators are.
type Comparison int32

// From most alike to least.
const (
	Identical Comparison = raw.Ident
	Congruent Comparison = raw.Congruent
	Similar   Comparison = raw.Similar
	Unequal   Comparison = raw.Unequal
)

// Size returns the number of members.
func (g Group) Size() int { return mustInt(raw.GroupSize, g.handle) }

// Rank returns the caller's place in the group, or [Undefined].
func (g Group) Rank() int { return mustInt(raw.GroupRank, g.handle) }

// Include returns the given members, in the given order.
func (g Group) Include(ranks ...int) (out Group, err error) {
	err = check(raw.GroupIncl(g.handle, narrow(len(ranks)), narrowAll(ranks), &out.handle))
	return out, err
}

// Exclude returns all but the given members.
func (g Group) Exclude(ranks ...int) (out Group, err error) {
	err = check(raw.GroupExcl(g.handle, narrow(len(ranks)), narrowAll(ranks), &out.handle))
	return out, err
}

func (g Group) combine(how func(a, b int32, out *int32) int32, other Group) (out Group) {
	must(how(g.handle, other.handle, &out.handle))
	return out
}

// Union returns g's members followed by the rest of other's.
func (g Group) Union(other Group) Group { return g.combine(raw.GroupUnion, other) }

// Intersection returns g's members that are in other.
func (g Group) Intersection(other Group) Group { return g.combine(raw.GroupIntersection, other) }

// Difference returns g's members that are not in other.
func (g Group) Difference(other Group) Group { return g.combine(raw.GroupDifference, other) }

// Compare compares the members and their order.
func (g Group) Compare(other Group) (result Comparison) {
	must(raw.GroupCompare(g.handle, other.handle, (*int32)(&result)))
	return result
}

// Translate returns the ranks that some of g's members have in another group.
func (g Group) Translate(ranks []int, to Group) ([]int, error) {
	translated := make([]int32, len(ranks))
	err := check(raw.GroupTranslateRanks(g.handle, narrow(len(ranks)), narrowAll(ranks), to.handle, first(translated)))
	return widenAll(translated), err
}

// Free releases the group.
func (g *Group) Free() error { return check(raw.GroupFree(&g.handle)) }
