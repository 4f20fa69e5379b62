package worker

import (
	"bytes"
	"context"
	"errors"
	"os"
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
	Machine          *host.Machine
	ShareAcrossHosts bool
	Check            bool
	Seed             uint64
	Confine          bool
	// Dir is the ranks' working directory, and the only folder that they get.
	Dir        string
	IsReadOnly bool
	// CacheDir keeps this submission's machine code between its runs.
	CacheDir string
	// Sources, if not nil, asks for the run's report, which quotes them.
	Sources map[string][]byte
}

// Ran is what came of a job.
type Ran struct {
	Result *host.Result
	Stdout []compare.Line
	Stderr string
	Report []byte // an HTML page; nil if none was asked for, or it would be too large
}

const (
	// workDir is what the ranks call Run.Dir, whose own name differs between runs.
	workDir   = "/work"
	maxReport = 4 << 20
)

// Run runs a job.
func (l Launcher) Run(ctx context.Context, r Run) (Reply, error) {
	// The job's own timeout comes first, unless the worker is stuck.
	return l.do(ctx, request{Run: &r}, 2*r.Limits.Timeout+time.Minute, "HOME="+r.CacheDir)
}

func (r *Run) serve(ctx context.Context) (Reply, error) {
	var stdout bytes.Buffer
	var stderr clipped
	if err := os.Chdir(r.Dir); err != nil {
		return Reply{}, err
	}
	job := host.Job{
		Programs: []host.Program{r.Program}, Limits: r.Limits, Cluster: host.Cluster{Nodes: r.Nodes}, Machine: r.Machine, Seed: &r.Seed,
		Grants:           []host.Grant{{Host: r.Dir, Guest: workDir, ReadOnly: r.IsReadOnly}},
		ShareAcrossHosts: r.ShareAcrossHosts, Check: r.Check, Confine: r.Confine, ListCalls: true, Trace: r.Sources != nil, Profile: r.Sources != nil,
		CacheDir: host.DefaultCacheDir(), Stdin: strings.NewReader(r.Input), Stdout: &stdout, Stderr: &stderr,
		Label: func(rank, _ int) string { return "[" + strconv.Itoa(rank) + "] " },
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
	var report bytes.Buffer
	if job.Trace && result.WriteReport(&report, r.Sources) == nil && report.Len() <= maxReport {
		ran.Report = report.Bytes()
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
