package group

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"wrun/host/internal/job"
)

func TestAGroupIsItsListOfRanks(t *testing.T) {
	ranks := rapid.SliceOfDistinct(rapid.Map(rapid.IntRange(0, 6), func(i int) job.Rank { return job.Rank(i) }), rapid.ID)
	rapid.Check(t, func(t *rapid.T) {
		list, other := ranks.Draw(t, "ranks"), ranks.Draw(t, "other")
		g := Of(slices.Clone(list))
		if !slices.Equal(g.Ranks(), list) {
			t.Fatalf("holds %v", g.Ranks())
		}
		for rank := range job.Rank(8) {
			if g.Find(rank) != slices.Index(list, rank) {
				t.Fatalf("finds %d at %d", rank, g.Find(rank))
			}
		}
		if same := g.Hash() == Of(other).Hash(); same != slices.Equal(list, other) {
			t.Fatalf("equal hashes: %v", same)
		}
	})
}
