package grade

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"sync"
	"time"

	"wrun/grade/exercise"
	"wrun/grade/internal/compare"
	"wrun/grade/internal/worker"
	"wrun/grade/submission"
	"wrun/host"
	"wrun/internal/cache"
)

// checkerLimits are far above what judging one run takes.
var checkerLimits = host.Limits{Steps: 1e10, Memory: 512 << 20, Output: 1 << 20, Timeout: 10 * time.Minute}

// checkers are the modules of those that have been built, by their sources.
type checkers struct {
	mu      sync.Mutex
	modules map[cache.Key][]byte
}

func (g *Grader) checkerModule(ctx context.Context, checker *exercise.Checker) ([]byte, error) {
	g.checkers.mu.Lock()
	defer g.checkers.mu.Unlock()
	key := digest(checker)
	if module := g.checkers.modules[key]; module != nil {
		return module, nil
	}
	program, err := checker.Program()
	if err != nil {
		return nil, err
	}
	_, built, err := g.builder.build(ctx, program, false)
	if err != nil {
		return nil, err
	}
	if built.Module == nil {
		return nil, fmt.Errorf("the exercise's checker does not build:\n%s", built.Said)
	}
	if g.checkers.modules == nil {
		g.checkers.modules = map[cache.Key][]byte{}
	}
	g.checkers.modules[key] = built.Module
	return built.Module, nil
}

// askChecker runs the case's checker in the sandbox, on what a run has printed and left. docs/grading.md has the protocol.
// A checker that fails gives no score: that is the exercise's fault.
func (t *trial) askChecker(ctx context.Context, c *exercise.Case, ran *worker.Ran, f *folder) (outcome, error) {
	module, err := t.checkerModule(ctx, c.Checker)
	if err != nil {
		return outcome{}, err
	}
	texts := submission.Files{"input.txt": []byte(c.Input), "expected.txt": []byte(c.Expected)}
	if err := errors.Join(f.write("given", givenFiles(t.exercise, c)), f.write("expected", c.ExpectedFiles), f.write(".", texts)); err != nil {
		return outcome{}, err
	}
	reply, err := t.workers.Run(ctx, worker.Run{
		Program: host.Program{Name: "checker", Module: module, Args: c.Args, Ranks: 1}, Input: join(ran.Stdout), Seed: 1,
		Dir: f.root, IsReadOnly: true, Limits: checkerLimits, Processor: checkerLimits.Timeout, Confine: !t.options.Unconfined, CacheDir: t.cacheDir,
	})
	switch {
	case err != nil:
		return outcome{}, err
	case reply.Refused != "":
		return outcome{}, errors.New("wrun cannot run the exercise's checker: " + reply.Refused)
	case reply.Ran.Result.Verdict != host.OK:
		return outcome{}, fmt.Errorf("the exercise's checker failed: %s\n%s", reply.Ran.Result.Message, reply.Ran.Stderr)
	}
	first, comment, _ := strings.Cut(join(reply.Ran.Stdout), "\n")
	part, err := strconv.ParseFloat(strings.TrimSpace(first), 64)
	if err != nil || math.IsNaN(part) || part < 0 || part > 1 {
		return outcome{}, fmt.Errorf("the exercise's checker must first print a line with a score from 0 to 1, and not %.40q", first)
	}
	comment = strings.TrimSpace(comment)
	if part == 1 {
		return failure(OK, "%s", comment), nil
	}
	o := failure(WrongOutput, "%s", cmp.Or(comment, "the exercise's checker does not accept the output"))
	o.part = part
	return o, nil
}

func join(lines []compare.Line) string {
	var text strings.Builder
	for _, l := range lines {
		text.WriteString(strings.TrimSuffix(l.Text, "\n") + "\n")
	}
	return text.String()
}
