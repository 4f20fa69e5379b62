package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// timeLimit ends a run. MPICH needs it with more ranks than cores.
const timeLimit = 60 * time.Second

var errTooSlow = errors.New("over the time limit")

var peerEnv = []string{"OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1", "UCX_NET_DEVICES=lo", "OMPI_MCA_btl_tcp_if_include=lo"}

type bench struct {
	wrun, folder string
	runs         int
}

// system is a way to build and run a program. Native code has no launcher.
type system struct {
	name               string
	compiler, launcher []string
}

func (b *bench) systems(s suite) []system {
	all := []system{
		{"wrun", []string{b.wrun, "cc"}, []string{b.wrun, "--dir", "."}},
		{"Open MPI", []string{"mpicc.openmpi"}, strings.Fields("mpirun.openmpi --oversubscribe")},
		{"MPICH", []string{"mpicc.mpich"}, strings.Fields("mpiexec.mpich -iface lo")},
	}
	switch s.name {
	case "network":
		for i, flags := range []string{"--nodes 2", "--mca pml ob1 --mca btl tcp,self --mca osc pt2pt", "-genv MPIR_CVAR_NOLOCAL 1 -genv UCX_TLS tcp -bind-to core"} {
			all[i].launcher = append(all[i].launcher, strings.Fields(flags)...)
		}
	case "from-fortran":
		all[0].compiler = []string{b.wrun, "fc"}
		all[1].compiler = []string{"mpif90.openmpi"}
		all[2].compiler = []string{"mpif90.mpich"}
	case "crowded":
		return all[:2] // MPICH does not finish
	case "threads", "crowded-threads":
		all[0].compiler = append(all[0].compiler, "-fopenmp")
		all[1].compiler = append(all[1].compiler, "-fopenmp")
		all[1].launcher = append(all[1].launcher, "--bind-to", "none")
		return all[:2]
	case "compute":
		return b.serialSystems("cc", "clang-19")
	case "ordinary", "text":
		return b.serialSystems("c++", "clang++-19")
	case "fortran":
		return b.serialSystems("fc", "gfortran")
	}
	return all
}

func (b *bench) serialSystems(driver, native string) []system {
	return []system{{"wrun", []string{b.wrun, driver}, []string{b.wrun, "--dir", "."}}, {"native", []string{native}, nil}}
}

// outcome is what one job printed and took.
type outcome struct {
	stdout  string
	elapsed time.Duration
	peak    int64 // of its first process, in the units of getrusage
}

func execute(dir string, command ...string) (outcome, error) {
	ctx, cancel := context.WithTimeout(context.Background(), timeLimit)
	defer cancel()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Dir = dir
	cmd.Env, cmd.Stderr = append(os.Environ(), peerEnv...), os.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) } // so that a launcher ends its ranks
	start := time.Now()
	stdout, err := cmd.Output()
	if ctx.Err() != nil {
		return outcome{}, errTooSlow
	} else if err != nil {
		return outcome{}, fmt.Errorf("%s: %w", strings.Join(command, " "), err)
	}
	return outcome{string(stdout), time.Since(start), cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss}, nil
}

// job builds a source file under examples/, unless that has been done, and runs it.
func (b *bench) job(s system, source string, ranks int, args ...string) (outcome, error) {
	program := filepath.Join(b.folder, filepath.Base(source)+"-"+s.name)
	if _, err := os.Stat(program); err != nil {
		level := "-O3"
		if filepath.Ext(source) == ".f90" {
			level = "-O2" // as Fortran is usually built
		}
		if _, err := execute(".", slices.Concat(s.compiler, []string{level, filepath.Join("examples", source), "-o", program})...); err != nil {
			return outcome{}, err
		}
	}
	command := append([]string{program}, args...)
	if s.launcher != nil {
		command = slices.Concat(s.launcher, []string{"-n", strconv.Itoa(ranks)}, command)
	}
	return execute(b.folder, command...)
}
