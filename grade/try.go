package grade

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"time"

	"wrun/grade/internal/worker"
	"wrun/grade/submission"
	"wrun/host"
)

// Attempt is one run of a program that is not graded, as its author chooses it.
type Attempt struct {
	Files submission.Files // those that are no code go in the run's folder
	Rules submission.Rules
	Given submission.Files // more for that folder

	Ranks, Nodes int
	Args         []string
	Input        string
	Check        bool
	Seed         uint64 // 0 means a run in real time, unless it has several nodes or a machine
	Machine      *host.Machine
	Explore      int   // seeds
	Scale        []int // numbers of ranks, instead of Ranks

	Limits    host.Limits
	Processor time.Duration
}

// Printed is some whole lines of an attempt's output.
type Printed = worker.Printed

// Tried is what came of an attempt.
type Tried struct {
	// Refused says why the program was not run. All else is then empty.
	Refused string
	worker.Tried
	// Written has the start of the first few files that the run has made or changed.
	Written submission.Files
}

// Try builds and runs an attempt, in the workers that grading uses. It calls onBuilt with what the compiler has said,
// and then onPrinted. An error is no fault of the program's.
func (g *Grader) Try(ctx context.Context, a Attempt, onBuilt func(said string), onPrinted func(Printed)) (*Tried, error) {
	program, err := submission.FromFiles("", a.Files).Program(a.Rules)
	if rejection, ok := errors.AsType[submission.Rejection](err); ok {
		return &Tried{Refused: "the files make no program: " + rejection.Error()}, nil
	}
	if err != nil {
		return nil, err
	}
	built, err := g.buildCached(ctx, program, a.Check)
	if err != nil {
		return nil, err
	}
	if built.Module == nil {
		return &Tried{Refused: built.Said}, nil
	}
	onBuilt(built.Said)
	given := submission.Files{}
	for _, files := range []submission.Files{a.Given, dataFiles(a.Files), dataFiles(a.Rules.Provided)} {
		maps.Copy(given, files)
	}
	f, err := newFolder(given)
	if err != nil {
		return nil, err
	}
	defer f.remove()
	if a.Nodes > 1 {
		a.Seed = max(a.Seed, 1) // or each would be a process
	}
	reply, err := g.workers.Try(ctx, worker.Try{Explore: a.Explore, Scale: a.Scale, Run: worker.Run{
		Program: host.Program{Name: programName, Module: built.Module, Args: a.Args, Ranks: a.Ranks},
		Input:   a.Input, Nodes: a.Nodes, Machine: a.Machine, Check: a.Check, Seed: a.Seed, Limits: a.Limits, Processor: a.Processor,
		Confine: !g.options.Unconfined, Dir: f.left(), Sources: program.Files.ByBaseName(),
		// A worker has written its machine code, and is confined, before any of that runs. So all may share the folder.
		CacheDir: g.store.codeDir,
	}}, onPrinted)
	switch {
	case err != nil:
		return nil, err
	case reply.Refused != "":
		return &Tried{Refused: "wrun cannot run the module: " + reply.Refused}, nil
	}
	return &Tried{Tried: *reply.Tried, Written: f.changed(given)}, nil
}

// buildCached spares the build of a program that is run again as it was.
func (g *Grader) buildCached(ctx context.Context, program *submission.Program, exact bool) (built worker.Built, err error) {
	compiler, err := g.builder.compilerFor(ctx, program.Language, "")
	if err != nil {
		return built, err
	}
	key := digest("build", g.store.setting, program, compiler.Identity, exact)
	if saved, ok := g.store.Load(key); ok && json.Unmarshal(saved, &built) == nil {
		return built, nil
	}
	if _, built, err = g.builder.build(ctx, program, exact); err == nil && built.Module != nil {
		err = g.store.save(key, built)
	}
	return built, err
}

// Prepare readies the compiler of a language, which would otherwise delay the first build.
func (g *Grader) Prepare(ctx context.Context, language submission.Language) error {
	compiler, err := g.builder.compilerFor(ctx, language, "")
	if err != nil {
		return err
	}
	return compiler.prepare(ctx)
}
