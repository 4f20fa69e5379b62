package launch

import (
	"fmt"
	"strings"

	"wrun/host/internal/job"
)

// accusations are the broken connections that nodes have reported. A node that is cut off
// accuses all the others once each, and all of them accuse it.
type accusations struct {
	against [][]accusation // by accused node
	total   int
}

type accusation struct {
	by     job.NodeID
	reason string
}

func (a *accusations) add(by job.NodeID, lost linkLost) {
	a.against[lost.Peer] = append(a.against[lost.Peer], accusation{by, lost.Reason})
	a.total++
}

// culprit returns the node that most others accuse, the later one in a tie,
// and whether further accusations could change that.
func (a *accusations) culprit() (id job.NodeID, certain bool) {
	for node, list := range a.against {
		if len(list) >= len(a.against[id]) {
			id = job.NodeID(node)
		}
	}
	return id, a.total > 1 && len(a.against[id]) == len(a.against)-1
}

// ranksOn lists a node's ranks for a message: "rank 3", or "ranks 0-1, 4-5".
func ranksOn(spec *job.Spec, id job.NodeID) string {
	const mostRanges = 8
	var ranges []string
	word := "rank "
	for first := 0; first < len(spec.Placement); first++ {
		if spec.Placement[first] != id {
			continue
		}
		if len(ranges) == mostRanges {
			ranges = append(ranges, "...")
			break
		}
		last := first
		for last+1 < len(spec.Placement) && spec.Placement[last+1] == id {
			last++
		}
		if last > first || len(ranges) > 0 {
			word = "ranks "
		}
		if last > first {
			ranges = append(ranges, fmt.Sprintf("%d-%d", first, last))
		} else {
			ranges = append(ranges, fmt.Sprint(first))
		}
		first = last
	}
	return word + strings.Join(ranges, ", ")
}
