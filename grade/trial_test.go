package grade

import (
	"testing"

	"wrun/host"
)

func TestSleepingIsToldFromStarving(t *testing.T) {
	stoppedIn := func(call string) host.RankResult { return host.RankResult{Outcome: host.Stopped, Call: call} }
	for _, c := range []struct {
		ranks []host.RankResult
		want  bool
	}{
		{[]host.RankResult{stoppedIn("MPI_Barrier"), stoppedIn("sleep"), {Outcome: host.OK}}, true},
		{[]host.RankResult{stoppedIn(""), stoppedIn("sleep")}, false},
		{[]host.RankResult{stoppedIn("MPI_Barrier"), stoppedIn("MPI_Recv")}, false},
	} {
		if got := isAsleep(&host.Result{Ranks: c.ranks}); got != c.want {
			t.Errorf("%+v: got %v", c.ranks, got)
		}
	}
}
