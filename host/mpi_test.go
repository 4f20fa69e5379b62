package host_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"wrun/host"
	"wrun/host/internal/guesttest"
)

// mpiRanks is odd, so that nodes and halves come out uneven.
const mpiRanks = 7

var mpiClusters = map[string]host.Cluster{
	"one node":          {},
	"two nodes":         {Nodes: 2},
	"three interleaved": {Nodes: 3, RoundRobin: true},
}

// wantsOneArray lists the programs that make a shared window on MPI_COMM_WORLD.
var wantsOneArray = map[string]bool{"windows.c": true, "one_array.c": true, "errors.c": true}

// onEveryCluster runs a program on each and under two seeds, and gives check what it printed.
func onEveryCluster(t *testing.T, source string, check func(t *testing.T, stdout string)) {
	module, cache := guesttest.Build(t, source), t.TempDir()
	clusters, seeds := maps.Clone(mpiClusters), map[string]*uint64{"seed 1": new(uint64(1)), "seed 2": new(uint64(2))}
	for name := range seeds {
		clusters[name] = host.Cluster{}
	}
	for name, cluster := range clusters {
		t.Run(name, func(t *testing.T) {
			var stdout, stderr bytes.Buffer
			result, err := host.Run(t.Context(), host.Job{
				Programs: []host.Program{{Name: source, Module: module, Ranks: mpiRanks}},
				Cluster:  cluster, Seed: seeds[name], CacheDir: cache, Stdout: &stdout, Stderr: &stderr,
				Limits:           host.Limits{Timeout: 5 * time.Minute},
				ShareAcrossHosts: wantsOneArray[filepath.Base(source)],
				Grants:           []host.Grant{{Host: t.TempDir(), Guest: "/scratch"}},
			})
			if err != nil {
				t.Fatal(err)
			}
			if result.Verdict != host.OK {
				t.Fatalf("%s: %s\n%s%s", result.Verdict, result.Message, &stdout, &stderr)
			}
			check(t, stdout.String())
		})
	}
}

// TestMPI runs each program of testdata/mpi, which checks itself.
func TestMPI(t *testing.T) {
	sources, err := filepath.Glob("testdata/mpi/*.c")
	if err != nil || len(sources) == 0 {
		t.Fatal("no test programs", err)
	}
	for _, source := range sources {
		t.Run(filepath.Base(source), func(t *testing.T) {
			t.Parallel()
			onEveryCluster(t, source, func(t *testing.T, stdout string) {
				if stdout != "passed\n" {
					t.Errorf("printed %q", stdout)
				}
			})
		})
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
	onEveryCluster(t, "testdata/history.c", func(t *testing.T, stdout string) {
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
