package node

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"wrun/host/internal/job"
)

const (
	maxRows   = 24
	maxRanges = 6
)

// position is where a thread is and what it does there.
type position struct {
	thread       job.Thread
	place, doing string
}

// roster collects ranks, in order, by position.
type roster struct {
	order []position
	ranks map[position][]job.Rank
}

func (r *roster) add(rank job.Rank, p position) {
	if r.ranks == nil {
		r.ranks = map[position][]job.Rank{}
	}
	if r.ranks[p] == nil {
		r.order = append(r.order, p)
	}
	r.ranks[p] = append(r.ranks[p], rank)
}

// table has a row for each position. If they are too many, it keeps the first few at each line of the program,
// so that the odd rank out is not lost among thousands that differ only in whom they wait for.
func (r *roster) table() string {
	perPlace := len(r.order)
	if perPlace > maxRows {
		perPlace = 4
	}
	var rows [][]string
	shown, left := map[string]int{}, 0
	for _, p := range r.order {
		shown[p.place]++
		if shown[p.place] > perPlace || len(rows) == maxRows {
			left += len(r.ranks[p])
			continue
		}
		rows = append(rows, []string{NameRanks(r.ranks[p]) + p.thread.Suffix(), p.place, p.doing})
	}
	if left > 0 {
		return fmt.Sprintf("%s\n  and %d more; --summary lists every rank", job.Table(rows), left)
	}
	return job.Table(rows)
}

// NameRanks gives sorted ranks as "rank 3" or "ranks 0-2,5".
func NameRanks(ranks []job.Rank) string {
	if len(ranks) == 1 {
		return fmt.Sprintf("rank %d", ranks[0])
	}
	var ranges []string
	for len(ranks) > 0 && len(ranges) < maxRanges {
		n := 1
		for n < len(ranks) && ranks[n] == ranks[n-1]+1 {
			n++
		}
		text := fmt.Sprint(ranks[0])
		if n > 1 {
			text += fmt.Sprintf("-%d", ranks[n-1])
		}
		ranges = append(ranges, text)
		ranks = ranks[n:]
	}
	text := "ranks " + strings.Join(ranges, ",")
	if len(ranks) > 0 {
		text += fmt.Sprintf(" and %d more", len(ranks))
	}
	return text
}

// DeadlockMessage says where each rank waits and for whom, given the Waits of all nodes.
func DeadlockMessage(waits []job.Wait) string {
	// The node that has the lock which a rank waits for knows who holds it.
	elsewhere := map[job.Rank]string{}
	waits = slices.DeleteFunc(slices.Clone(waits), func(w job.Wait) bool {
		remote := w.IsRemote
		if remote {
			elsewhere[w.Rank] = w.For
		}
		return remote
	})
	slices.SortStableFunc(waits, func(a, b job.Wait) int { return cmp.Compare(a.Rank, b.Rank) })
	missing := missingFromGroups(waits)
	isOver := map[job.Rank]bool{}
	for _, w := range waits {
		isOver[w.Rank] = w.Ended || w.Finishing
	}
	var r roster
	notes := ""
	for _, w := range waits {
		if w.Receiver != nil && isOver[*w.Receiver] {
			w.For += ", which it never will"
		} else {
			for line := range strings.SplitSeq(w.Note, "\n") {
				if !strings.Contains(notes, line) {
					notes += "\n" + line
				}
			}
		}
		if strings.HasPrefix(w.Call, "MPI_Win_lock") {
			w.For = cmp.Or(elsewhere[w.Rank], w.For)
		}
		doing := strings.TrimSpace(w.Call + " " + cmp.Or(w.For, missing[w.Group]))
		if w.Ended {
			doing = "ended"
		}
		r.add(w.Rank, position{w.Thread, w.Place, doing})
	}
	return "deadlock: no rank can go on" + r.table() + notes
}

// missingFromGroups says, for each collective operation, which members have not joined it.
func missingFromGroups(waits []job.Wait) map[string]string {
	type membership struct {
		rank  job.Rank
		group string
	}
	hasJoined := make(map[membership]bool, len(waits))
	for _, w := range waits {
		hasJoined[membership{w.Rank, w.Group}] = true
	}
	missing := map[string]string{}
	for _, w := range waits {
		if w.Group == "" || missing[w.Group] != "" {
			continue
		}
		absent := slices.DeleteFunc(slices.Clone(w.Members), func(m job.Rank) bool { return hasJoined[membership{m, w.Group}] })
		slices.Sort(absent)
		if len(absent) > 0 {
			missing[w.Group] = "waits for " + NameRanks(absent)
		}
	}
	return missing
}

// WhereRanksWere is a table of where the ranks were stopped, to follow a heading. They must be in order.
func WhereRanksWere(ranks []job.RankReport) string {
	var r roster
	for _, rank := range ranks {
		for _, at := range rank.Positions() {
			p := position{at.Thread, at.Place, "computing"}
			switch {
			case rank.Outcome != job.Stopped:
				p = position{doing: "ended"}
			case at.Call != "":
				p.doing = "in " + at.Call
			case rank.Steps == 0:
				p.doing = "not yet started"
			}
			r.add(rank.Rank, p)
			if rank.Outcome != job.Stopped {
				break
			}
		}
	}
	return r.table()
}
