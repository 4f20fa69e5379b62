package host

import (
	"context"
	"fmt"
	"time"

	"wrun/host/internal/cluster/node"
	"wrun/host/internal/job"
	"wrun/host/internal/tools/report"
	"wrun/host/internal/tools/trace"
)

// Run runs a job to its end. Cancelling ctx stops every rank at once, and still gives a Result.
// When Run returns, all output has been written and nothing of the job is left running. But after a timeout or
// a cancellation it waits only about a second, and may leave behind a Write that blocks or one long copy.
// If the output cannot be written, there is both an error and a Result.
func Run(ctx context.Context, j Job) (*Result, error) {
	var kept *transcript
	if j.Trace {
		kept = newTranscript(report.MaxOutput)
	}
	return run(ctx, j, nil, kept)
}

// run is Run, perhaps as one of a series, and perhaps with a transcript of the output.
func run(ctx context.Context, j Job, series *node.Series, kept *transcript) (*Result, error) {
	started := time.Now()
	spec, err := j.spec()
	if err != nil {
		return nil, err
	}
	// patient ends when the user will wait no longer. ctx also ends when the output stops the job.
	patient := ctx
	if limit := j.Limits.Timeout; limit > 0 {
		var release context.CancelFunc
		patient, release = context.WithTimeoutCause(ctx, limit, timeExceeded{limit})
		defer release()
	}
	ctx, cancel := context.WithCancelCause(patient)
	defer cancel(nil)
	out := newOutput(ctx, &j, cancel)
	out.kept = kept
	reports, failure, err := runOnNodes(ctx, &j, spec, out, series)
	var result *Result
	if err == nil {
		result, err = conclude(spec, reports, failure, context.Cause(ctx))
	}
	if err != nil {
		_, _ = out.close(patient, true) // err says more
		return nil, err
	}
	notices := out.allNotices()
	if kept != nil {
		kept.notices = notices
	}
	result.addNotices(notices, j.Notices)
	unread, writeErr := out.close(patient, result.Verdict != OK)
	result.addLostOutput(unread, context.Cause(patient), writeErr)
	result.Seconds = time.Since(started).Seconds()
	if j.Trace {
		result.traced = &traced{spec, trace.Join(spec, reports), kept}
	}
	if j.Profile {
		result.addProfile(spec, reports)
	}
	return result, writeErr
}

type timeExceeded struct{ limit time.Duration }

func (e timeExceeded) Error() string {
	return fmt.Sprintf("timeout: the job was still running after %v (--timeout)", e.limit)
}

// runHere runs a job of one node in this process. The failure is nil if ctx ended the job.
func runHere(ctx context.Context, j *Job, spec *job.Spec, out *output, series *node.Series) ([]job.Report, *job.Failure, error) {
	var n *node.Node
	var deadlock *job.Failure
	n, err := prepare(ctx, spec, node.Config{
		CacheDir: j.CacheDir, Cores: j.Cores, Stdin: j.Stdin, Output: out.write, Notify: out.notify, Series: series,
		// With no other node to hear from, idle is the end of the job, one way or the other.
		Idle: func() {
			if n.State().Live > 0 {
				deadlock = &job.Failure{Verdict: job.Deadlock, Waits: n.Waits()}
			}
			n.Stop()
		},
		Failed: func(*job.Failure) {},
	})
	if n == nil {
		return nil, nil, err
	}
	defer n.Close()
	defer context.AfterFunc(ctx, n.Hurry)()
	report := n.Run()
	return []job.Report{report}, deadlock, nil
}

// prepare is node.New, but returns nil at once if ctx ends: compiling a large module cannot be interrupted.
func prepare(ctx context.Context, spec *job.Spec, cfg node.Config) (*node.Node, error) {
	type prepared struct {
		node *node.Node
		err  error
	}
	ready := make(chan prepared)
	go func() {
		n, err := node.New(spec, 0, cfg)
		select {
		case ready <- prepared{n, err}:
		case <-ctx.Done():
			if n != nil {
				n.Close()
			}
		}
	}()
	select {
	case p := <-ready:
		return p.node, p.err
	case <-ctx.Done():
		return nil, nil
	}
}
