package worker

import (
	"bytes"
	"context"
	"errors"
	"strconv"
	"strings"
	"syscall"
	"time"

	"wrun/grade/internal/compare"
	"wrun/host"
)

// Run asks for one job.
type Run struct {
	Program host.Program
	Input   string
	Limits  host.Limits
	// Processor ends the job as a timeout once this process has computed for so long.
	Processor        time.Duration
	Nodes            int
	ShareAcrossHosts bool
	Check            bool
	Seed             uint64 // 0 means none
	Confine          bool
	// CacheDir keeps this submission's machine code between its runs.
	CacheDir string
}

// Ran is what came of a job.
type Ran struct {
	Result *host.Result
	Stdout []compare.Line
	Stderr string
}

// Run runs a job.
func (l Launcher) Run(ctx context.Context, r Run) (Reply, error) {
	// The job's own timeout comes first, unless the worker is stuck. Nodes find their cache through the environment.
	return l.do(ctx, request{Run: &r}, 2*r.Limits.Timeout+time.Minute, "HOME="+r.CacheDir)
}

func (r *Run) serve(ctx context.Context) (Reply, error) {
	var stdout bytes.Buffer
	var stderr clipped
	job := host.Job{
		Programs: []host.Program{r.Program}, Limits: r.Limits, Cluster: host.Cluster{Nodes: r.Nodes},
		ShareAcrossHosts: r.ShareAcrossHosts, Check: r.Check, Confine: r.Confine, ListCalls: true,
		CacheDir: host.DefaultCacheDir(), Stdin: strings.NewReader(r.Input), Stdout: &stdout, Stderr: &stderr,
		Label: func(rank, _ int) string { return "[" + strconv.Itoa(rank) + "] " },
	}
	if r.Seed != 0 {
		job.Seed = &r.Seed
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go r.watchProcessor(ctx, cancel)
	result, err := host.Run(ctx, job)
	if refusal, ok := errors.AsType[*host.Refusal](err); ok {
		return Reply{Refused: refusal.Error()}, nil
	}
	if err != nil {
		return Reply{}, err
	}
	ran := &Ran{Result: result, Stderr: string(stderr.text)}
	for line := range strings.Lines(stdout.String()) {
		label, text, _ := strings.Cut(line[1:], "] ")
		rank, err := strconv.Atoi(label)
		if err != nil {
			return Reply{}, err
		}
		if strings.TrimSpace(text) != "" {
			ran.Stdout = append(ran.Stdout, compare.Line{Rank: rank, Text: text})
		}
	}
	return Reply{Ran: ran}, nil
}

func (r *Run) watchProcessor(ctx context.Context, cancel context.CancelCauseFunc) {
	for ctx.Err() == nil {
		time.Sleep(50 * time.Millisecond)
		var usage syscall.Rusage
		_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for bad arguments
		if time.Duration(usage.Utime.Nano()+usage.Stime.Nano()) > r.Processor {
			cancel(context.DeadlineExceeded)
		}
	}
}
