package host_test

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"wrun/abi"
	"wrun/host"
	"wrun/host/internal/guest/guesttest"
)

// mpiRanks is odd, so that nodes and halves come out uneven.
const mpiRanks = 7

var mpiClusters = map[string]host.Cluster{
	"one node":          {},
	"two nodes":         {Nodes: 2},
	"three interleaved": {Nodes: 3, RoundRobin: true},
}

// setting is one way to run a program. None may change its results.
type setting struct {
	cluster      host.Cluster
	seed         *uint64
	machine      *host.Machine
	ranks        int
	check, trace bool
	listCalls    bool
}

var settings = map[string]setting{
	"one node":          {},
	"two nodes":         {cluster: mpiClusters["two nodes"]},
	"three interleaved": {cluster: mpiClusters["three interleaved"], listCalls: true},
	"seed 1":            {seed: new(uint64(1))},
	"seed 2, two nodes": {seed: new(uint64(2)), cluster: mpiClusters["two nodes"]},
	"simulated":         {machine: host.BuiltInMachine("ethernet"), cluster: mpiClusters["three interleaved"], trace: true},
	"check":             {check: true},
	"trace, two nodes":  {cluster: mpiClusters["two nodes"], trace: true},
}

// inPairs lists the programs that also run on two ranks. Those have a core each, and then take other routes.
var inPairs = map[string]bool{"collectives.c": true, "large.c": true, "messages.c": true, "requests.c": true, "repeated.c": true}

// wantsOneArray lists the programs that make a shared window on MPI_COMM_WORLD.
var wantsOneArray = map[string]bool{"windows.c": true, "one_array.c": true, "errors.c": true}

// inEverySetting runs a program in each, and gives check what it printed.
func inEverySetting(t *testing.T, source string, check func(t *testing.T, stdout string, result *host.Result)) {
	module, cache := guesttest.Build(t, source), t.TempDir()
	all := maps.Clone(settings)
	if inPairs[filepath.Base(source)] {
		all["two ranks"] = setting{ranks: 2}
	}
	for name, s := range all {
		t.Run(name, func(t *testing.T) {
			var stdout, stderr bytes.Buffer
			job := host.Job{
				Programs: []host.Program{{Name: source, Module: module, Ranks: cmp.Or(s.ranks, mpiRanks)}},
				Cluster:  s.cluster, Seed: s.seed, Machine: s.machine,
				Check: s.check, Trace: s.trace, Profile: s.trace, ListCalls: s.listCalls,
				CacheDir: cache, Stdout: &stdout, Stderr: &stderr,
				Limits:           host.Limits{Timeout: 5 * time.Minute},
				ShareAcrossHosts: wantsOneArray[filepath.Base(source)],
				Grants:           []host.Grant{{Host: t.TempDir(), Guest: "/scratch"}},
			}
			if s.check {
				job.Env = []string{"CHECKED=1"}
			}
			result, err := host.Run(t.Context(), job)
			if err != nil {
				t.Fatal(err)
			}
			// Some programs are wrong on purpose, and the checker says so once they have run to their end.
			if result.Verdict != host.OK && result.Verdict != host.Check {
				t.Fatalf("%s: %s\n%s%s", result.Verdict, result.Message, &stdout, &stderr)
			}
			check(t, stdout.String(), result)
		})
	}
}

// TestMPI runs each program of testdata/mpi, which checks itself. Together they must make every call
// that docs/coverage.md says works.
func TestMPI(t *testing.T) {
	sources, err := filepath.Glob("testdata/mpi/*.c")
	if err != nil || len(sources) == 0 {
		t.Fatal("no test programs", err)
	}
	var made sync.Map
	var listed atomic.Int32
	t.Cleanup(func() {
		if int(listed.Load()) == len(sources) { // and not only those that -run has chosen
			expectEveryCall(t, sources, &made)
		}
	})
	for _, source := range sources {
		t.Run(filepath.Base(source), func(t *testing.T) {
			t.Parallel()
			inEverySetting(t, source, func(t *testing.T, stdout string, result *host.Result) {
				if stdout != "passed\n" {
					t.Errorf("printed %q", stdout)
				}
				if result.Ranks[0].Calls != nil {
					listed.Add(1)
				}
				for _, rank := range result.Ranks {
					for call := range rank.Calls {
						made.Store(call, true)
					}
				}
			})
		})
	}
}

func expectEveryCall(t *testing.T, sources []string, made *sync.Map) {
	made.Store("MPI_Abort", true) // it ends the job, so cmd/wrun/testdata/endings.txtar has it
	var text []byte
	for _, source := range sources {
		program, _ := os.ReadFile(source)
		text = append(text, program...)
	}
	page, err := os.ReadFile("../docs/coverage.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, call := range abi.Calls() {
		name := "MPI_" + call.Name
		_, isMade := made.Load(name)
		if call.Has(abi.Guest) { // the host never hears of it
			isMade = bytes.Contains(text, []byte(name+"("))
		}
		if !isMade && bytes.Contains(page, []byte("| `"+name+"` | works |")) {
			t.Errorf("no program of testdata/mpi calls %s", name)
		}
	}
}

func TestAtomicsAreLinearizable(t *testing.T) {
	t.Parallel()
	const exchange, swap, read = 3, 4, 5 // history.c's kinds; the lower ones add
	type input struct{ kind, operand, compare int64 }
	register := porcupine.Model{
		Init: func() any { return int64(0) },
		Step: func(state, given, fetched any) (bool, any) {
			value, in := state.(int64), given.(input)
			switch {
			case in.kind == exchange || in.kind == swap && in.compare == value:
				return fetched == state, in.operand
			case in.kind == swap || in.kind == read:
				return fetched == state, value
			}
			return fetched == state, value + in.operand
		},
	}
	inEverySetting(t, "testdata/history.c", func(t *testing.T, stdout string, _ *host.Result) {
		var history []porcupine.Operation
		for line := range strings.Lines(stdout) {
			var op porcupine.Operation
			var in input
			var fetched int64
			if _, err := fmt.Sscan(line, &op.ClientId, &in.kind, &in.operand, &in.compare, &fetched, &op.Call, &op.Return); err != nil {
				t.Fatal(err)
			}
			op.Input, op.Output = in, fetched
			history = append(history, op)
		}
		if len(history) != 120*mpiRanks || !porcupine.CheckOperations(register, history) {
			t.Errorf("this history of %d operations is not linearizable:\n%s", len(history), stdout)
		}
	})
}

// TestMain lets the test binary serve as a node.
func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == "node" {
		if err := host.ServeNode(context.Background(), os.Stdin, os.Stdout); err != nil {
			log.Fatal(err)
		}
		return
	}
	m.Run()
}
