package host

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"wrun/host/internal/cluster/node"
)

// maxExploredOutput is how much of a run's output Explore holds back until it knows whether to pass it on.
const maxExploredOutput = 16 << 20

// Exploration says what came of running a job under several seeds.
type Exploration struct {
	// Result and Seed are those of the last run, which is the only one that may have failed.
	Result *Result
	Seed   uint64
	Runs   int
	// Difference is the first that a good run's output had from the first run's, or nil if each rank always
	// printed the same. Reordered says that the ranks' lines did not always come in the same order.
	Difference *Difference
	Reordered  bool
	// OutputCut says that only the first 16 MiB of the last run's output were passed on.
	OutputCut bool
	ReadStdin bool
}

// Difference is a line that one rank printed in two ways.
type Difference struct {
	Seeds    [2]uint64
	Rank, FD int
	Line     int // from 1; or 0, with no Texts, if it lies beyond the output that is kept
	Texts    [2]string
}

// Explore runs a job under up to so many seeds, counting from its own or from 1, and stops at the first failure.
// Each run has the job's limits anew and reads the same stdin. Only the last run's output is passed on, once it
// has ended. What a run does to granted files is there for the next.
func Explore(ctx context.Context, j Job, seeds int) (*Exploration, error) {
	start := *cmp.Or(j.Seed, new(uint64(1)))
	if seeds < 1 || uint64(seeds-1) > math.MaxUint64-start {
		return nil, fmt.Errorf("cannot explore %d seeds from seed %d", seeds, start)
	}
	series := node.NewSeries()
	defer series.Close()
	quiet, input := j, &tape{source: j.Stdin}
	quiet.Stdout = nil
	quiet.Stderr = nil
	e := new(Exploration)
	var first, last *transcript
	for e.Runs < seeds && (e.Runs == 0 || e.Result.Verdict == OK) {
		e.Seed = start + uint64(e.Runs)
		e.Result = nil
		last = newTranscript(maxExploredOutput)
		quiet.Seed = new(e.Seed)
		quiet.Stdin = input.rewind()
		var err error
		if e.Result, err = run(ctx, quiet, series, last); err != nil {
			return nil, err
		}
		e.Runs++
		first = cmp.Or(first, last)
		if e.Result.Verdict == OK && e.Difference == nil {
			e.Reordered = e.Reordered || last.inOrder != first.inOrder
			e.Difference = differ([2]*transcript{first, last}, [2]uint64{start, e.Seed})
		}
	}
	e.OutputCut, e.ReadStdin = last.cut, input.used.Load()
	j.Limits.Output = 0
	out := newOutput(ctx, &j, func(error) {})
	for _, w := range last.writes {
		out.write(w)
	}
	for _, n := range last.notices {
		out.notify(n)
	}
	_, err := out.close(ctx, true)
	return e, err
}

// differ compares two runs rank by rank, since any program's ranks take turns in other ways under other seeds.
func differ(runs [2]*transcript, seeds [2]uint64) *Difference {
	streams := slices.AppendSeq(slices.Collect(maps.Keys(runs[0].sums)), maps.Keys(runs[1].sums))
	streams = slices.DeleteFunc(streams, func(s rankStream) bool { return runs[0].sums[s] == runs[1].sums[s] })
	if len(streams) == 0 {
		return nil
	}
	s := slices.MinFunc(streams, func(a, b rankStream) int { return cmp.Or(a.fd-b.fd, int(a.rank-b.rank)) })
	d := &Difference{Seeds: seeds, Rank: int(s.rank), FD: s.fd}
	a, b := runs[0].lines(s), runs[1].lines(s)
	i := 0
	for i < len(a)-1 && i < len(b)-1 && bytes.Equal(a[i], b[i]) {
		i++
	}
	if unknown := runs[0].cut && i == len(a)-1 || runs[1].cut && i == len(b)-1; !unknown {
		d.Line = i + 1
		d.Texts = [2]string{string(a[i]), string(b[i])}
	}
	return d
}
