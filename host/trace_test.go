package host_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"wrun/host"
)

type traceEvent struct {
	Ph, Name, Cat string
	Pid, Tid, ID  int
	Ts, Dur       float64
	Args          struct{ Name, Place string }
}

func (e traceEvent) start() int64 { return int64(math.Round(e.Ts * 1000)) }
func (e traceEvent) end() int64   { return e.start() + int64(math.Round(e.Dur*1000)) }

func runTraced(t *testing.T, j host.Job, want host.Verdict) *host.Result {
	t.Helper()
	j.Trace = true
	result, err := host.Run(t.Context(), j)
	if err != nil || result.Verdict != want {
		t.Fatalf("want %s, got %+v, %v", want, result, err)
	}
	return result
}

// readTrace returns a trace's slices by the name of their thread, and its arrows as text.
func readTrace(t *testing.T, result *host.Result) (threads map[string][]traceEvent, arrows []string) {
	var text bytes.Buffer
	var file struct{ TraceEvents []traceEvent }
	if err := result.WriteTrace(&text); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(text.Bytes(), &file); err != nil {
		t.Fatal(err)
	}
	names, byThread, starts := map[int]string{}, map[int][]traceEvent{}, map[int]traceEvent{}
	threads = map[string][]traceEvent{}
	// Perfetto's flow_tracker.cc binds each end of a flow to the innermost slice around it, and draws the arrow from
	// whichever of the two began first.
	bind := func(e traceEvent) (outermost, innermost traceEvent) {
		around := slices.DeleteFunc(slices.Clone(byThread[e.Tid]), func(s traceEvent) bool { return e.start() < s.start() || s.end() <= e.start() })
		if len(around) == 0 {
			t.Fatalf("no slice is around %+v", e)
		}
		byStart := func(a, b traceEvent) int { return cmp.Compare(a.start(), b.start()) }
		return around[0], slices.MaxFunc(around, byStart)
	}
	arrow := func(start, end traceEvent) string {
		from, fromSlice := bind(start)
		to, toSlice := bind(end)
		if fromSlice.start() > toSlice.start() {
			from, to = to, from
		}
		return fmt.Sprintf("%s of %s > %s of %s", from.Name, names[from.Tid], to.Name, names[to.Tid])
	}
	for _, e := range file.TraceEvents {
		switch e.Ph {
		case "M":
			names[e.Tid] += e.Args.Name
		case "X":
			if e.Cat == "arrival" { // a mark within a call
				byThread[e.Tid] = append(byThread[e.Tid], e)
				continue
			}
			if before := byThread[e.Tid]; e.Cat != "target" && len(before) > 0 && before[len(before)-1].end() > e.start() {
				t.Errorf("%+v overlaps the slice before it", e)
			}
			byThread[e.Tid], threads[names[e.Tid]] = append(byThread[e.Tid], e), append(threads[names[e.Tid]], e)
		case "s":
			starts[e.ID] = e
		case "f":
			arrows = append(arrows, arrow(starts[e.ID], e))
		}
	}
	slices.Sort(arrows)
	return threads, arrows
}

func TestTrace(t *testing.T) {
	t.Parallel()
	jobs := jobsOf(t, "testdata/traced.c")
	for name, cluster := range mpiClusters {
		t.Run(name, func(t *testing.T) {
			j := jobs(4, "")
			j.Cluster, j.Check = cluster, cluster.RoundRobin
			threads, arrows := readTrace(t, runTraced(t, j, host.OK))
			want := []string{"MPI_Get of rank 3 > get of rank 1 as target", "MPI_Put of rank 0 > put of rank 3 as target"}
			for rank := range 4 {
				want = append(want, fmt.Sprintf("MPI_Sendrecv of rank %d > MPI_Sendrecv of rank %d", rank, (rank+1)%4))
			}
			if !slices.Equal(arrows, want) {
				t.Errorf("the arrows are\n%s", strings.Join(arrows, "\n"))
			}
			var epochs []string
			for _, e := range threads["rank 3 epochs"] {
				epochs = append(epochs, e.Name)
			}
			if got := strings.Join(epochs, ", "); got != "fence epoch, exclusive lock on rank 0, shared lock on rank 1" {
				t.Errorf("rank 3's epochs are %s", got)
			}
			// No rank leaves MPI_Finalize before all have entered it, so the clocks must say so too.
			lastIn, firstOut := int64(0), int64(math.MaxInt64)
			for rank := range 4 {
				calls := threads[fmt.Sprint("rank ", rank)]
				calls = slices.DeleteFunc(calls, func(e traceEvent) bool { return e.Cat == "not running" })
				last := calls[len(calls)-1]
				if last.Name != "MPI_Finalize" || last.Args.Place != "traced.c:43" {
					t.Errorf("rank %d's last call is %+v", rank, last)
				}
				lastIn, firstOut = max(lastIn, last.start()), min(firstOut, last.end())
			}
			if lastIn > firstOut {
				t.Errorf("a rank left MPI_Finalize at %d ns, and one entered it at %d", firstOut, lastIn)
			}
		})
	}
}

func TestTraceTellsSleepFromComputing(t *testing.T) {
	t.Parallel()
	j := jobsOf(t, "testdata/seeded.c")(1, "sleeper")
	j.Seed = new(uint64(1))
	threads, _ := readTrace(t, runTraced(t, j, host.OK))
	if !slices.ContainsFunc(threads["rank 0"], func(e traceEvent) bool { return e.Name == "sleep or input" && math.Round(e.Dur/1e6) == 3600 }) {
		t.Errorf("the hour's sleep is not among %+v", threads["rank 0"])
	}
}
