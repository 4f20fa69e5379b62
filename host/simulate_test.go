package host_test

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"
	"time"

	pprof "github.com/google/pprof/profile"

	"wrun/host"
)

const modelSource = "testdata/model.c"

// runModel returns what a pattern of model.c has measured, in seconds.
func runModel(t *testing.T, j host.Job) (float64, *host.Result) {
	t.Helper()
	var stdout bytes.Buffer
	j.Stdout = &stdout
	result, err := host.Run(t.Context(), j)
	if err != nil || result.Verdict != host.OK {
		t.Fatalf("%v %+v", err, result)
	}
	seconds, err := strconv.ParseFloat(strings.TrimSpace(stdout.String()), 64)
	if err != nil {
		t.Fatal(err)
	}
	return seconds, result
}

func expectNear(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if math.Abs(got-want) > tolerance*want {
		t.Errorf("%s is %.6g, want %.6g within %g%%", what, got, want, 100*tolerance)
	}
}

func TestModelMeetsClosedForms(t *testing.T) {
	t.Parallel()
	const latency, byteTime, mega = 100e-6, 1e-9, 1 << 20
	jobs, ideal := jobsOf(t, modelSource), host.BuiltInMachine("ideal")
	cluster := &host.Machine{Name: "cluster", Cores: 4, RanksPerNode: 1, Speed: 1e9, Between: host.Channel{Latency: 100 * time.Microsecond, Bandwidth: 1e9}}
	full, slow, fast := *cluster, *cluster, *cluster
	full.RanksPerNode = 0
	slow.Between.Overhead = 30 * time.Microsecond
	fast.Speed = 4e9
	j := jobs(1, "alone 100")
	j.Machine = ideal
	hundred, _ := runModel(t, j)
	unit, hop := hundred/100, latency+mega*byteTime

	for _, test := range []struct {
		name, args   string
		ranks, nodes int
		machine      *host.Machine // nil for seeds alone, and for the ideal one too
		want         float64
	}{
		{"Amdahl", "amdahl 100", 8, 0, nil, (100 + 960/8) * unit},
		{"chain", "pipeline 1", 16, 0, nil, 16 * 10 * unit},
		{"pipeline", "pipeline 20", 8, 0, nil, (8 + 20 - 1) * 10 * unit},
		{"contended lock", "lock 2", 8, 0, nil, 8 * 20 * 2 * unit},
		{"threads", "threads 0", 2, 0, nil, 100 * unit},
		{"mutex", "threads 1", 2, 0, nil, 400 * unit},
		{"team", "team 4", 2, 0, ideal, 100 * unit},
		{"manager", "manager 400", 6, 0, ideal, 100 * unit},
		{"speed", "alone 100", 1, 0, &fast, 25 * unit},
		{"too few cores", "alone 100", 8, 1, cluster, 200 * unit},
		{"too few cores for threads", "team 8", 1, 0, cluster, 100 * unit},
		{"chain over a network", "pipeline 1", 16, 0, cluster, 16*10*unit + 15*latency},
		{"ping-pong", "ping_pong 1000", 2, 0, cluster, 200 * (latency + 1000*byteTime)},
		{"overhead", "ping_pong 0", 2, 0, &slow, 200 * (latency + 2*30e-6)},
		{"large ping-pong", "ping_pong 1048576", 2, 0, cluster, 200 * hop},
		{"shared link", "ping_pong 1048576", 8, 0, &full, 100 * 4 * mega * byteTime},
		{"link shared by four", "alltoall 1048576", 8, 0, &full, latency + 16*mega*byteTime},
		{"tree broadcast", "broadcast 1048576", 16, 0, cluster, 4*latency + 4*mega*byteTime},
		{"small broadcast", "broadcast 8", 64, 0, cluster, 6 * latency},
		{"gather", "gather 1048576", 8, 0, cluster, 3*latency + 7*mega*byteTime},
		{"allgather", "allgather 1048576", 8, 0, cluster, 3*latency + 7*mega*byteTime},
		{"small allreduce", "allreduce 8", 32, 0, cluster, 5 * latency},
		{"large allreduce", "allreduce 1048576", 8, 0, cluster, 2 * (3*latency + mega*byteTime*7/8)},
		{"overlap", "overlap 4000000", 2, 0, cluster, 100 * unit},
		{"lock over a network", "lock 2", 8, 0, cluster, 7*20*(2*unit+2*latency) + 20*2*unit},
		{"get", "get 1000", 2, 0, cluster, 100 * (2*latency + 1000*byteTime)},
		{"post and start", "post 1048576", 2, 0, cluster, 10*unit + latency + hop},
	} {
		t.Run(test.name, func(t *testing.T) {
			j := jobs(test.ranks, test.args)
			j.Cluster.Nodes = test.nodes
			j.Machine = test.machine
			for seed := uint64(1); test.machine == nil && seed <= 3; seed++ {
				j.Seed = &seed
				got, _ := runModel(t, j)
				expectNear(t, fmt.Sprint("under seed ", seed, " the time"), got, test.want, 0.03)
				j.Seed = nil
			}
			if test.machine == nil {
				j.Machine = ideal
			}
			got, _ := runModel(t, j)
			expectNear(t, "the time", got, test.want, 0.02)
		})
	}
}

func TestPollingCostsWhatWaitingDoes(t *testing.T) {
	t.Parallel()
	const ranks = 4
	jobs := jobsOf(t, modelSource)
	for _, machine := range []string{"", "ideal", "ethernet"} {
		var waiting float64
		for way, name := range []string{"wait", "test", "probe", "fetch", "sync"} {
			j := jobs(ranks, fmt.Sprint("in_turn ", way))
			j.Seed = new(uint64(way))
			j.Machine = host.BuiltInMachine(machine)
			// Polling all the way through the ranks' sleeps would take billions.
			j.Limits.Steps = 2e7
			got, _ := runModel(t, j)
			if way == 0 {
				waiting = got
			}
			// A rank's one-sided signal shows only when it has been acknowledged.
			if late := got - waiting; late < -2e-6 || late > ranks*3e-6 && (machine != "ethernet" || way < 3 || late > ranks*30e-6) {
				t.Errorf("on %q, ranks that %s take %.9f s, and those that wait %.9f s", machine, name, got, waiting)
			}
		}
	}
}

func TestCriticalPathAndProfile(t *testing.T) {
	t.Parallel()
	j := jobsOf(t, modelSource)(4, "pipeline 1")
	j.Machine = host.BuiltInMachine("ethernet")
	_, plain := runModel(t, j)
	j.Profile = true
	_, result := runModel(t, j)
	if result.SimulatedSeconds != plain.SimulatedSeconds {
		t.Errorf("a profile has changed the time from %v to %v", plain.SimulatedSeconds, result.SimulatedSeconds)
	}
	var length, received float64
	for _, line := range result.CriticalPath {
		length += line.Seconds
		if line.Call == "MPI_Recv" {
			received += line.Seconds
		}
	}
	expectNear(t, "the path's length", length, result.SimulatedSeconds, 1e-3)
	expectNear(t, "its time in MPI_Recv", received, 3*25e-6, 0.05)
	if first := result.CriticalPath[0]; first.Place != "model.c:20" || first.Function != "work" || first.Seconds < 0.8*length {
		t.Errorf("the path's first line is %+v, of %v s", first, length)
	}

	// The same holds of an ordinary run, on several nodes.
	j.Machine = nil
	j.Cluster.Nodes = 2
	_, ordinary := runModel(t, j)
	for _, result := range []*host.Result{result, ordinary} {
		var file bytes.Buffer
		if err := result.WriteProfile(&file); err != nil {
			t.Fatal(err)
		}
		p, err := pprof.Parse(&file)
		if err != nil {
			t.Fatal(err)
		}
		var steps, inWork, inReceive [4]int64
		for _, s := range p.Sample {
			rank, leaf := s.NumLabel["rank"][0], s.Location[0].Line[0]
			steps[rank] += s.Value[0]
			if leaf.Function.Name == "work" && leaf.Function.Filename == "model.c" && leaf.Line == 20 {
				inWork[rank] += s.Value[0]
			}
			if leaf.Function.Name == "MPI_Recv" && s.Location[1].Line[0].Function.Name == "hear" {
				inReceive[rank] += s.Value[1]
			}
		}
		for rank, r := range result.Ranks {
			if uint64(steps[rank]) != r.Steps || inWork[rank] < steps[rank]*9/10 || (inReceive[rank] > 0) != (rank > 0) {
				t.Errorf("rank %d took %d steps; the profile has %d, %d of them in work, and %d ns in MPI_Recv", rank, r.Steps, steps[rank], inWork[rank], inReceive[rank])
			}
		}
	}
}

func TestScaleNamesTheLimit(t *testing.T) {
	t.Parallel()
	jobs := jobsOf(t, modelSource)
	for _, test := range []struct {
		args, machine, kind, place string
		speedup, fraction          float64
	}{
		{"amdahl 240", "ideal", "serial code", "model.c:20", 1200. / 360, 0.2},
		{"alone 100", "ideal", "serial code", "model.c:20", 1, 1},
		{"uneven 640", "ideal", "imbalance", "model.c:20", 640. / 150, 0.125},
		{"allreduce 1000000", "ethernet", "communication", "model.c:55", 0, 0},
		{"alone 10{n}", "ideal", "", "", 8 * 101. / 108, 0.074},
	} {
		t.Run(test.args, func(t *testing.T) {
			j := jobs(1, test.args)
			j.Machine = host.BuiltInMachine(test.machine)
			study, err := host.Scale(t.Context(), j, []int{8, 2, 1, 2}, nil)
			if err != nil || len(study.Runs) != 3 {
				t.Fatal(err, study)
			}
			if largest := study.Runs[2]; test.speedup > 0 {
				expectNear(t, "the speed-up", largest.Speedup, test.speedup, 0.01)
				expectNear(t, "1 more than the serial fraction", 1+largest.SerialFraction, 1+test.fraction, 0.01)
			}
			if b := study.Bottlenecks; test.kind != "" && (len(b) == 0 || b[0].Kind != test.kind || b[0].Lines[0].Place != test.place) {
				t.Errorf("the bottlenecks are %+v, want %s at %s", b, test.kind, test.place)
			}
		})
	}
}
