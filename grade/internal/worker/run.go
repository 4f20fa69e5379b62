package worker

import (
	"bytes"
	"context"
	"errors"
	"io"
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

// job enters the run's folder, and returns a job with a context that ends when the processor time is up.
func (r *Run) job(ctx context.Context) (host.Job, context.Context, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	go r.watchProcessor(ctx, cancel)
	return host.Job{
		Programs: []host.Program{r.Program}, Limits: r.Limits, Cluster: host.Cluster{Nodes: r.Nodes}, Machine: r.Machine, Seed: &r.Seed,
		Grants:           []host.Grant{{Host: r.Dir, Guest: workDir, ReadOnly: r.IsReadOnly}},
		ShareAcrossHosts: r.ShareAcrossHosts, Check: r.Check, Confine: r.Confine, Trace: r.Sources != nil, Profile: r.Sources != nil,
		CacheDir: host.DefaultCacheDir(), Stdin: strings.NewReader(r.Input),
		Label: func(rank, _ int) string { return "[" + strconv.Itoa(rank) + "] " },
	}, ctx, os.Chdir(r.Dir)
}

// unlabel takes the job's label off a line.
func unlabel(line string) compare.Line {
	label, text, _ := strings.Cut(strings.TrimPrefix(line, "["), "] ")
	rank, err := strconv.Atoi(label)
	if err != nil {
		return compare.Line{Rank: compare.NoRank, Text: line}
	}
	return compare.Line{Rank: rank, Text: text}
}

// page returns what write writes, or nil if that fails or is too large.
func (r *Run) page(write func(io.Writer, map[string][]byte) error) []byte {
	var page bytes.Buffer
	if r.Sources == nil || write(&page, r.Sources) != nil || page.Len() > maxReport {
		return nil
	}
	return page.Bytes()
}

func (r *Run) serve(ctx context.Context) (Reply, error) {
	var stdout bytes.Buffer
	var stderr clipped
	job, ctx, err := r.job(ctx)
	if err != nil {
		return Reply{}, err
	}
	job.ListCalls = true
	job.Stdout = &stdout
	job.Stderr = &stderr
	result, err := host.Run(ctx, job)
	if refusal, ok := errors.AsType[*host.Refusal](err); ok {
		return Reply{Refused: refusal.Error()}, nil
	}
	if err != nil {
		return Reply{}, err
	}
	ran := &Ran{Result: result, Stderr: string(stderr.text), Report: r.page(result.WriteReport)}
	for labelled := range strings.Lines(stdout.String()) {
		if line := unlabel(labelled); strings.TrimSpace(line.Text) != "" {
			ran.Stdout = append(ran.Stdout, line)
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
