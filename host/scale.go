package host

import (
	"cmp"
	"context"
	"errors"
	"io"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"wrun/host/internal/cluster/node"
	"wrun/host/internal/job"
	"wrun/host/internal/tools/report"
	"wrun/host/internal/tools/scaling"
)

const (
	// RanksMark, in an argument of a program that is scaled, stands for the number of ranks.
	RanksMark = "{n}"
	// maxScaledOutput is how much of each run's output is kept.
	maxScaledOutput = 16 << 10
)

// Scaling says how a program's simulated time changes with its number of ranks.
type Scaling struct{ scaling.Study }

// The parts of a Scaling.
type (
	ScaleRun   = scaling.Run
	Bottleneck = scaling.Bottleneck
)

// Scale simulates a job of one program on each of some numbers of ranks, several at once unless they could write to the
// same files. The machine is the job's, or else the ideal one. Each run has the job's limits anew and reads the same stdin.
// progress may be nil, and is called from any goroutine.
func Scale(ctx context.Context, j Job, ranks []int, progress func(done, total int)) (*Scaling, error) {
	if len(j.Programs) != 1 || len(ranks) == 0 {
		return nil, errors.New("scaling needs one program, and at least one number of ranks")
	}
	ranks = slices.Compact(slices.Sorted(slices.Values(ranks)))
	j.Machine = cmp.Or(j.Machine, BuiltInMachine("ideal"))
	j.Profile = true
	j.Stdout = nil
	j.Stderr = nil
	program := j.Programs[0]
	s := &Scaling{scaling.Study{
		Command: commandOf([]job.Program{job.Program(program)}), Machine: j.Machine.Name, Runs: make([]ScaleRun, len(ranks)),
		IsWeak: slices.ContainsFunc(program.Args, func(arg string) bool { return strings.Contains(arg, RanksMark) }),
	}}
	series := node.NewSeries()
	defer series.Close()
	input := &tape{source: j.Stdin}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(cmp.Or(j.Cores, runtime.GOMAXPROCS(0)))
	if slices.ContainsFunc(j.Grants, func(g Grant) bool { return !g.ReadOnly }) {
		group.SetLimit(1)
	}
	var done atomic.Int32
	// The largest run tends to take longest, so it starts first.
	for i, count := range slices.Backward(ranks) {
		group.Go(func() (err error) {
			s.Runs[i], err = runScaled(groupCtx, j, count, input.rewind(), series)
			if progress != nil {
				progress(int(done.Add(1)), len(ranks))
			}
			return err
		})
	}
	if err := cmp.Or(group.Wait(), ctx.Err()); err != nil {
		return nil, err
	}
	s.Conclude()
	return s, nil
}

func runScaled(ctx context.Context, j Job, ranks int, stdin io.Reader, series *node.Series) (ScaleRun, error) {
	program := j.Programs[0]
	program.Ranks = ranks
	program.Args = nil
	for _, arg := range j.Programs[0].Args {
		program.Args = append(program.Args, strings.ReplaceAll(arg, RanksMark, strconv.Itoa(ranks)))
	}
	j.Programs = []Program{program}
	j.Stdin = stdin
	kept := newTranscript(maxScaledOutput)
	result, err := run(ctx, j, series, kept)
	if err != nil {
		return ScaleRun{}, err
	}
	var output strings.Builder
	for _, w := range kept.writes {
		output.Write(w.Text)
	}
	last := slices.MaxFunc(result.Ranks, func(a, b RankResult) int { return a.Node - b.Node })
	return ScaleRun{
		Ranks: ranks, Nodes: last.Node + 1, Verdict: string(result.Verdict), Message: result.Message,
		Output: output.String(), Seconds: result.SimulatedSeconds, Lines: result.profiled.lines,
	}, nil
}

// WriteReport writes one self-contained HTML page with the plots. sources is as for [Result.WriteReport].
func (s *Scaling) WriteReport(w io.Writer, sources map[string][]byte) error {
	return report.WriteScaling(w, &s.Study, sources)
}
