package worker

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"time"

	"wrun/grade/internal/compare"
	"wrun/host"
	"wrun/internal/control"
)

// Try asks for a job whose output is wanted as it comes. Its Seed may be 0, for none.
type Try struct {
	Run
	Explore int   // seeds
	Scale   []int // numbers of ranks
}

// Printed is some whole lines of a job's output.
type Printed struct {
	IsStderr bool
	Lines    []compare.Line
}

// Tried is what came of a Try.
type Tried struct {
	Result      *host.Result      // nil for a study
	Exploration *host.Exploration // nil unless it was one
	Table       string            // of a study
	Report      []byte            // as in Ran
}

// Try runs a job, and calls onPrinted from one goroutine.
func (l Launcher) Try(ctx context.Context, t Try, onPrinted func(Printed)) (Reply, error) {
	return l.do(ctx, request{Try: &t, onPrinted: onPrinted}, t.Limits.Timeout+time.Minute, "HOME="+t.CacheDir)
}

func (t *Try) serve(ctx context.Context, sender *control.Sender) (Reply, error) {
	job, ctx, err := t.job(ctx)
	if err != nil {
		return Reply{}, err
	}
	stdout, stderr := &lineSender{sender: sender}, &lineSender{sender: sender, isStderr: true}
	defer stderr.flush()
	defer stdout.flush()
	job.Stdout = stdout
	job.Stderr = stderr
	job.Cores = 1
	if t.Seed == 0 {
		job.Seed = nil
	}
	tried, err := t.try(ctx, job)
	if refusal, ok := errors.AsType[*host.Refusal](err); ok {
		return Reply{Refused: refusal.Error()}, nil
	}
	if err == nil && tried.Result != nil {
		tried.Report = t.page(tried.Result.WriteReport)
	}
	return Reply{Tried: tried}, err
}

func (t *Try) try(ctx context.Context, job host.Job) (tried *Tried, err error) {
	tried = new(Tried)
	switch {
	case t.Scale != nil:
		return t.scale(ctx, job)
	case t.Explore > 0:
		if tried.Exploration, err = host.Explore(ctx, job, t.Explore); err == nil {
			tried.Result = tried.Exploration.Result
			tried.Exploration.Result = nil
		}
	default:
		tried.Result, err = host.Run(ctx, job)
	}
	return tried, err
}

func (t *Try) scale(ctx context.Context, job host.Job) (*Tried, error) {
	job.Trace = false
	study, err := host.Scale(ctx, job, t.Scale, nil)
	if ctx.Err() != nil {
		return &Tried{Result: &host.Result{Verdict: host.Timeout, Message: "the runs took too long: try a smaller problem, or fewer ranks"}}, nil
	}
	if err != nil {
		return nil, err
	}
	var table strings.Builder
	err = study.WriteTable(&table)
	return &Tried{Table: table.String(), Report: t.page(study.WriteReport)}, err
}

// lineSender passes on each line once it is whole.
type lineSender struct {
	sender   *control.Sender
	isStderr bool
	partial  []byte
}

func (s *lineSender) Write(text []byte) (int, error) {
	s.partial = append(s.partial, text...)
	if bytes.IndexByte(text, '\n') >= 0 {
		s.send(bytes.LastIndexByte(s.partial, '\n') + 1)
	}
	return len(text), nil
}

func (s *lineSender) flush() { s.send(len(s.partial)) }

func (s *lineSender) send(length int) {
	printed := Printed{IsStderr: s.isStderr}
	for line := range strings.Lines(string(s.partial[:length])) {
		printed.Lines = append(printed.Lines, unlabel(strings.TrimRight(line, "\r\n")))
	}
	s.partial = s.partial[length:]
	if printed.Lines != nil {
		s.sender.Send(printed)
	}
}
