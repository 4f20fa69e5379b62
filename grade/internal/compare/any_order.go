package compare

import (
	"cmp"
	"fmt"
	"slices"
)

func (r Rule) inAnyOrder(want, got []line) (string, []DiffLine) {
	pair := r.pair
	if r.Mode == Patterns {
		pair = r.pairPatterns
	}
	partners := pair(want, got)
	isFound := make([]bool, len(want))
	var missing, extra []line
	for i, partner := range partners {
		if partner < 0 {
			extra = append(extra, got[i])
		} else {
			isFound[partner] = true
		}
	}
	for i, l := range want {
		if !isFound[i] {
			missing = append(missing, l)
		}
	}
	diff := shorten(slices.Concat(marked(Missing, missing), marked(Extra, extra)))
	switch {
	case missing != nil && extra != nil:
		// The line that starts most like the missing one is likely to be the attempt at it.
		attempt := slices.MaxFunc(extra, func(a, b line) int {
			return commonPrefix(a.Text, missing[0].Text) - commonPrefix(b.Text, missing[0].Text)
		})
		return fmt.Sprintf("a line from rank %d is wrong\n  expected: %s\n  printed:  %s", attempt.Rank, missing[0].Text, attempt.Text), diff
	case missing != nil:
		return "no rank printed this line\n  expected: " + missing[0].Text, diff
	case extra != nil:
		return r.describeExtra(extra, len(want)), diff
	case r.Mode == Patterns: // a line may fit several, which says nothing about order
		return "", nil
	}
	return r.outOfTurn(want, got, partners), nil
}

// pairPatterns is pair for expected lines that may each fit several printed ones. It finds as many pairs as there can be.
func (r Rule) pairPatterns(want, got []line) (partners []int) {
	partners = slices.Repeat([]int{-1}, len(got))
	fitting := map[string][]int{}
	for _, w := range want {
		if _, isKnown := fitting[w.shape]; isKnown {
			continue
		}
		fitting[w.shape] = nil
		for i, l := range got {
			if r.same(w, l) {
				fitting[w.shape] = append(fitting[w.shape], i)
			}
		}
	}
	var isTried map[string]bool
	var place func(w int) bool
	place = func(w int) bool {
		isTried[want[w].shape] = true
		candidates := fitting[want[w].shape]
		at := slices.IndexFunc(candidates, func(i int) bool { return partners[i] < 0 })
		if at < 0 { // another pattern may make do with another line
			at = slices.IndexFunc(candidates, func(i int) bool { return !isTried[want[partners[i]].shape] && place(partners[i]) })
		}
		if at >= 0 {
			partners[candidates[at]] = w
		}
		return at >= 0
	}
	for w := range want {
		isTried = map[string]bool{}
		place(w)
	}
	return partners
}

// pair gives each printed line the index of an expected one, or -1.
// Lines of one shape are paired in the order of their numbers, so that a near miss cannot take another's partner.
func (r Rule) pair(want, got []line) (partners []int) {
	unpaired := map[string][]int{}
	for _, i := range byNumbers(got) {
		unpaired[got[i].shape] = append(unpaired[got[i].shape], i)
	}
	partners = slices.Repeat([]int{-1}, len(got))
	misses := 0
	for _, w := range byNumbers(want) {
		candidates := unpaired[want[w].shape]
		// Each miss searches all the candidates, and the verdict was settled by the first.
		const enoughMisses = 100
		if misses >= enoughMisses {
			candidates = candidates[:min(len(candidates), 1)]
		}
		at := slices.IndexFunc(candidates, func(i int) bool { return r.same(want[w], got[i]) })
		if at < 0 {
			misses++
			continue
		}
		partners[candidates[at]] = w
		copy(candidates[1:at+1], candidates[:at])
		unpaired[want[w].shape] = unpaired[want[w].shape][1:]
	}
	return partners
}

func byNumbers(lines []line) []int {
	order := make([]int, len(lines))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return slices.CompareFunc(lines[a].numbers, lines[b].numbers, func(x, y number) int { return cmp.Compare(x.value, y.value) })
	})
	return order
}

// outOfTurn finds two lines of one rank that the expected text has the other way round.
// A line that could stand for several expected ones says nothing about order.
func (r Rule) outOfTurn(want, got []line, partners []int) string {
	ambiguous := make([]bool, len(want))
	previous := map[string]int{}
	for _, w := range byNumbers(want) {
		near := Rule{Tolerance: 2 * r.Tolerance}
		if p, seen := previous[want[w].shape]; seen && near.same(want[p], want[w]) {
			ambiguous[p] = true
			ambiguous[w] = true
		}
		previous[want[w].shape] = w
	}
	latest := map[int]int{} // by rank
	for i, l := range got {
		if ambiguous[partners[i]] {
			continue
		}
		if before, printed := latest[l.Rank]; printed && partners[before] > partners[i] {
			return fmt.Sprintf("rank %d printed these lines the wrong way round\n  %s\n  %s", l.Rank, got[before].Text, l.Text)
		}
		latest[l.Rank] = i
	}
	return ""
}

func commonPrefix(a, b string) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}
