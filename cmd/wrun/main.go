// Command wrun runs WebAssembly modules as the ranks of an MPI job. See docs/command-line.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"wrun/grade"
	"wrun/host"
	"wrun/internal/prelude"
	"wrun/toolchain"
)

// Exit statuses of wrun's own. Those of a job come from host.Result.
const (
	statusError       = 1
	statusUsage       = 2
	statusInterrupted = 130
)

// compilers holds both wrun's subcommands and the names that it answers to through a link.
var compilers = map[string]toolchain.Language{
	"cc": toolchain.C, "mpicc": toolchain.C,
	"c++": toolchain.CXX, "mpicxx": toolchain.CXX, "mpic++": toolchain.CXX, "mpiCC": toolchain.CXX,
	"fc": toolchain.Fortran, "mpif90": toolchain.Fortran, "mpifort": toolchain.Fortran, "mpif77": toolchain.Fortran,
}

// usageError is a mistake on the command line.
type usageError struct{ error }

func main() {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, restore := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, restore) // a second Ctrl-C kills
	status, err := dispatch(ctx, filepath.Base(os.Args[0]), os.Args[1:])
	if err != nil {
		status = complain(ctx, err)
	}
	os.Exit(status)
}

func dispatch(ctx context.Context, name string, args []string) (status int, err error) {
	// This comes first, because a copy of wrun that is named mpicc also starts the programs that it links.
	if len(args) > 0 && args[0] == prelude.Flag {
		return launch(ctx, parseDirect, args[1:])
	}
	self, _ := os.Executable() // without it, linked programs look for wrun on PATH
	tools := toolchain.Toolchain{Wrun: self, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	if language, ok := compilers[name]; ok {
		return 0, tools.Compile(ctx, language, args)
	}
	if len(args) == 0 {
		fmt.Fprint(os.Stderr, help())
		return statusUsage, nil
	}
	if language, ok := compilers[args[0]]; ok {
		return 0, tools.Compile(ctx, language, args[1:])
	}
	switch args[0] {
	case "setup":
		return 0, setup(ctx, tools, args[1:])
	case "doctor":
		return 0, doctor(ctx, tools)
	case "scale":
		return launch(ctx, parseScale, args[1:])
	case "grade":
		return gradeCommand(ctx, args[1:])
	case "serve":
		return 0, serveCommand(ctx, args[1:])
	case grade.WorkerSubcommand:
		return 0, grade.ServeWorker(ctx, os.Stdin, os.Stdout)
	case "node":
		return 0, host.ServeNode(ctx, os.Stdin, os.Stdout)
	case "help":
		args = []string{"--help"}
	}
	return launch(ctx, parse, args)
}

// launch reads a command line that names programs to run, and does what it says.
func launch(ctx context.Context, parse func([]string) (*options, error), args []string) (int, error) {
	o, err := parse(args)
	switch {
	case err != nil:
		return 0, usageError{err}
	case o.help && o.series != nil:
		_, err = fmt.Print(scaleHelp)
	case o.help:
		_, err = fmt.Print(help())
	case o.version:
		_, err = fmt.Println("wrun", host.Version())
	case o.series != nil:
		return scale(ctx, o)
	default:
		return run(ctx, o)
	}
	return 0, err
}

// complain prints an error and returns the exit status for it.
func complain(ctx context.Context, err error) int {
	if ctx.Err() != nil {
		fmt.Fprintln(os.Stderr, "wrun: interrupted")
		return statusInterrupted
	}
	fmt.Fprintln(os.Stderr, "wrun:", err)
	if _, ok := errors.AsType[usageError](err); ok {
		return statusUsage
	}
	return statusError
}
