// Package grade runs submissions against an exercise's cases, and scores them.
//
// Scores depend on steps and seeds, and not on the speed or the load of the machine. Each build and each run
// has a confined process of its own, started as "EXECUTABLE grade-worker", which must call [ServeWorker].
package grade

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"wrun/grade/exercise"
	"wrun/grade/internal/worker"
	"wrun/grade/submission"
	"wrun/internal/folders"
	"wrun/internal/plain"
)

// WorkerSubcommand is the argument with which workers are started.
const WorkerSubcommand = worker.Subcommand

// ServeWorker makes this process a worker of the grader that holds the other ends of stdin and stdout.
// The process must exit when it returns.
func ServeWorker(ctx context.Context, stdin io.Reader, stdout io.Writer) error {
	return worker.Serve(ctx, stdin, stdout)
}

// Options are the settings of a batch. The zero value is ready to use.
type Options struct {
	Executable string // wrun; by default this program
	CacheDir   string // for results and the compiled SDK; by default in the user's cache folder
	Jobs       int    // submissions at once; by default one for each core
	Fresh      bool   // grade even what has been graded before
	// BuildTime is the most processor time for each of a build's processes; by default 30 seconds.
	BuildTime time.Duration
	// Unconfined leaves out Landlock and seccomp.
	Unconfined bool
	// BuildUser names a user to run compilers as, which stands in for Landlock where there is none.
	BuildUser string
	// Timelines gives each case that fails the report of its run.
	Timelines bool
	// GivesWay lowers the priority of builds and runs as they age, for a grader that people wait for.
	GivesWay bool
	// Finished, if set, is called for each submission once it has a result, by one goroutine at a time.
	Finished func(*Result)
}

// Grader builds, runs and grades programs. Its methods may be called from several goroutines.
type Grader struct {
	options  Options
	workers  worker.Launcher
	builder  *builder
	store    *store
	checkers checkers
}

// Batch returns a result for each submission, in order. If ctx ends, those that were not finished are NotGraded,
// and the same call later does only them.
func Batch(ctx context.Context, e *exercise.Exercise, submissions []*submission.Submission, o Options) ([]*Result, error) {
	g, err := New(o, e.Dir)
	if err != nil {
		return nil, err
	}
	results := make([]*Result, len(submissions))
	var group errgroup.Group
	var reporting sync.Mutex
	group.SetLimit(cmp.Or(o.Jobs, runtime.GOMAXPROCS(0)))
	for i, s := range submissions {
		group.Go(func() error {
			r := g.Grade(ctx, e, s)
			results[i] = r
			if o.Finished != nil && ctx.Err() == nil {
				reporting.Lock()
				defer reporting.Unlock()
				o.Finished(r)
			}
			return nil
		})
	}
	return results, group.Wait()
}

// New returns a grader that keeps compilers from some private folders, besides its own.
func New(o Options, private ...string) (g *Grader, err error) {
	if o.Executable == "" {
		if o.Executable, err = os.Executable(); err != nil {
			return nil, fmt.Errorf("find wrun's own path: %w", err)
		}
	}
	if o.CacheDir == "" {
		if o.CacheDir, err = folders.Cache(); err != nil {
			return nil, fmt.Errorf("no folder to keep results in: %w", err)
		}
		o.CacheDir = filepath.Join(o.CacheDir, "grade")
	}
	o.BuildTime = cmp.Or(o.BuildTime, 30*time.Second)
	g = &Grader{options: o, workers: worker.Launcher{Executable: o.Executable, GivesWay: o.GivesWay}}
	if g.store, err = openStore(o); err != nil {
		return nil, err
	}
	g.builder, err = newBuilder(o, private)
	return g, err
}

// Grade returns a submission's result. That is NotGraded after a fault that is not known to be the submission's.
func (g *Grader) Grade(ctx context.Context, e *exercise.Exercise, s *submission.Submission) *Result {
	r, err := g.grade(ctx, e, s)
	if ctx.Err() != nil && err != nil {
		err = errors.New("interrupted")
	}
	if err != nil {
		const lines = 10
		r = &Result{Verdict: NotGraded, Message: plain.Excerpt(err.Error(), lines)}
	}
	r.Name = s.Name
	r.ID = s.ID
	r.Origin = s.Origin
	return r
}

func (g *Grader) grade(ctx context.Context, e *exercise.Exercise, s *submission.Submission) (*Result, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	program, err := s.Program(e.Rules)
	if rejection, ok := errors.AsType[submission.Rejection](err); ok {
		return unrun(e, Unreadable, "the submission cannot be used: "+rejection.Error()), nil
	}
	if err != nil {
		return nil, err
	}
	compiler, err := g.builder.compilerFor(ctx, program.Language, s.Origin)
	if err != nil {
		return nil, err
	}
	key := g.store.key(e, program, compiler.Identity)
	if r := g.store.load(key); r != nil && !g.options.Fresh {
		return r, nil
	}
	r, err := g.buildAndRun(ctx, e, program)
	if err != nil && ctx.Err() == nil {
		r, err = g.buildAndRun(ctx, e, program) // a shortage of memory, say, may have passed
	}
	if err != nil {
		return nil, err
	}
	return r, g.store.save(key, r)
}

// The most lines that a result has of what a compiler said.
const (
	errorLines   = 30
	warningLines = 24
)

func (g *Grader) buildAndRun(ctx context.Context, e *exercise.Exercise, program *submission.Program) (*Result, error) {
	program, built, err := g.builder.build(ctx, program, e.IsChecked())
	if err != nil {
		return nil, err
	}
	if built.Module == nil {
		return unrun(e, Build, built.Said), nil
	}
	cacheDir, err := worker.TempDir()
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(cacheDir)
	t := &trial{Grader: g, exercise: e, program: program, module: built.Module, cacheDir: cacheDir}
	r := new(Result)
	for _, c := range e.Cases {
		o, err := t.judge(ctx, c)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.Name, err)
		}
		if o.verdict == Build {
			return unrun(e, Build, o.Message), nil
		}
		r.Cases = append(r.Cases, newCaseResult(c, o))
	}
	r.conclude()
	if r.Verdict != OK {
		r.Warnings = plain.Excerpt(built.Said, warningLines)
	}
	return r, nil
}

// unrun is the result of a submission that no case could be run on.
func unrun(e *exercise.Exercise, verdict Verdict, why string) *Result {
	r := &Result{Verdict: verdict, Message: plain.Excerpt(why, errorLines)}
	for _, c := range e.Cases {
		r.Cases = append(r.Cases, newCaseResult(c, outcome{verdict: verdict}))
	}
	return r
}

func newCaseResult(c *exercise.Case, o outcome) CaseResult {
	return CaseResult{Name: plain.Line(c.Name), Hidden: c.Hidden, Points: c.Points, Part: o.part, Verdict: o.verdict, Feedback: o.safe()}
}
