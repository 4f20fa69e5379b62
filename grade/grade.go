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
	// Finished, if set, is called for each submission once it has a result, by one goroutine at a time.
	Finished func(*Result)
}

// grader grades submissions to one exercise.
type grader struct {
	Options
	exercise *exercise.Exercise
	workers  worker.Launcher
	builder  *builder
	store    *store
}

// Batch returns a result for each submission, in order. If ctx ends, those that were not finished are NotGraded,
// and the same call later does only them.
func Batch(ctx context.Context, e *exercise.Exercise, submissions []*submission.Submission, o Options) ([]*Result, error) {
	g, err := newGrader(e, o)
	if err != nil {
		return nil, err
	}
	results := make([]*Result, len(submissions))
	var group errgroup.Group
	var reporting sync.Mutex
	group.SetLimit(cmp.Or(o.Jobs, runtime.GOMAXPROCS(0)))
	for i, s := range submissions {
		group.Go(func() error {
			r, err := g.grade(ctx, s)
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

func newGrader(e *exercise.Exercise, o Options) (g *grader, err error) {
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
	g = &grader{Options: o, exercise: e, workers: worker.Launcher{Executable: o.Executable}}
	if g.store, err = openStore(o, e); err != nil {
		return nil, err
	}
	g.builder, err = newBuilder(o, e)
	return g, err
}

// grade returns an error only for a fault that is not known to be the submission's.
func (g *grader) grade(ctx context.Context, s *submission.Submission) (*Result, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	program, err := s.Program(g.exercise.Provided, g.exercise.Languages)
	if rejection, ok := errors.AsType[submission.Rejection](err); ok {
		return g.unrun(Unreadable, "the submission cannot be used: "+rejection.Error()), nil
	}
	if err != nil {
		return nil, err
	}
	compiler, err := g.builder.compilerFor(ctx, program.Language, s.Origin)
	if err != nil {
		return nil, err
	}
	key := g.store.key(program, compiler.Identity)
	if r := g.store.load(key); r != nil && !g.Fresh {
		return r, nil
	}
	r, err := g.buildAndRun(ctx, program, compiler)
	if err != nil && ctx.Err() == nil {
		r, err = g.buildAndRun(ctx, program, compiler) // a shortage of memory, say, may have passed
	}
	if err != nil {
		return nil, err
	}
	return r, g.store.save(key, r)
}

func (g *grader) buildAndRun(ctx context.Context, program *submission.Program, compiler *compiler) (*Result, error) {
	module, refused, err := compiler.build(ctx, program)
	if err != nil {
		return nil, err
	}
	if refused != "" {
		return g.unrun(Build, refused), nil
	}
	cacheDir, err := worker.TempDir()
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(cacheDir)
	t := &trial{grader: g, program: program, module: module, cacheDir: cacheDir}
	r := new(Result)
	for _, c := range g.exercise.Cases {
		o, err := t.judge(ctx, c)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.Name, err)
		}
		if o.verdict == Build {
			return g.unrun(Build, o.feedback), nil
		}
		r.Cases = append(r.Cases, newCaseResult(c, o))
	}
	r.conclude()
	return r, nil
}

// unrun is the result of a submission that no case could be run on.
func (g *grader) unrun(verdict Verdict, why string) *Result {
	const lines = 30
	r := &Result{Verdict: verdict, Message: plain.Excerpt(why, lines)}
	for _, c := range g.exercise.Cases {
		r.Cases = append(r.Cases, newCaseResult(c, outcome{verdict: verdict}))
	}
	return r
}

func newCaseResult(c *exercise.Case, o outcome) CaseResult {
	const lines = 80
	return CaseResult{plain.Line(c.Name), c.Hidden, c.Points, o.verdict, plain.Excerpt(o.feedback, lines)}
}
