package grade_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"wrun/grade"
)

const (
	hello     = "version = 1\n[[case]]\nranks = 1\nexpected = 'hello'\n"
	saysHello = "#include <stdio.h>\nint main(void) { puts(\"hello\"); }\n"
)

func TestInterruptedBatchResumes(t *testing.T) {
	t.Parallel()
	unseen := "// " + t.TempDir() // by the cache that all tests share
	dir := write(t, "exercise.toml", hello, "a.c", saysHello+unseen, "b.c", "int main(void) {} "+unseen)
	e, submissions := load(t, dir, dir+"/a.c", dir+"/b.c")
	ctx, interrupt := context.WithCancel(t.Context())
	o := options()
	o.Jobs, o.Finished = 1, func(*grade.Result) { interrupt() }
	first, err := grade.Batch(ctx, e, submissions, o)
	if err != nil || first[0].Verdict != grade.OK || first[1].Verdict != grade.NotGraded {
		t.Fatalf("got %+v, %+v, %v", first[0], first[1], err)
	}
	second := batch(t, options(), dir, dir+"/a.c", dir+"/b.c")
	if !second[0].Remembered || second[0].Verdict != grade.OK || second[1].Remembered || second[1].Verdict != grade.WrongOutput {
		t.Errorf("got %+v, %+v", second[0], second[1])
	}
	changed := write(t, "exercise.toml", strings.Replace(hello, "hello", "goodbye", 1))
	if r := batch(t, options(), changed, dir+"/a.c")[0]; r.Remembered || r.Verdict != grade.WrongOutput {
		t.Errorf("after the exercise changed, got %+v", r)
	}
}

// The program prints the clock, a random number, and the order in which messages came.
func TestSecondRunIsTheSame(t *testing.T) {
	t.Parallel()
	dir := write(t, "exercise.toml", "version = 1\n[[case]]\nranks = 6\nexpected = 'no'\n", "a.c", `#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
int main(void) {
  int rank, got;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank) MPI_Send(&rank, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  for (int i = 0; !rank && i < 5; i++) {
    MPI_Recv(&got, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    printf("%d %.9f %u ", got, MPI_Wtime(), arc4random());
  }
  MPI_Finalize();
}`)
	o := options()
	o.Fresh = true
	first, second := batch(t, o, dir, dir+"/a.c")[0], batch(t, o, dir, dir+"/a.c")[0]
	if first.Verdict != grade.WrongOutput || second.Remembered || !reflect.DeepEqual(first, second) {
		t.Errorf("got %+v\nthen %+v", first, second)
	}
}

func TestFaultOfWrunIsNoScore(t *testing.T) {
	t.Parallel()
	dir := write(t, "exercise.toml", hello, "a.wasm", "", "wrun", "#!/bin/sh\nkill -SEGV $$\n")
	o := options()
	o.Executable = dir + "/wrun"
	for range 2 { // nor is it remembered
		if r := batch(t, o, dir, dir+"/a.wasm")[0]; r.Verdict != grade.NotGraded || r.Cases != nil || r.Remembered {
			t.Errorf("got %+v", r)
		}
	}
}

func TestCompilerIsStopped(t *testing.T) {
	t.Parallel()
	endless := "#define M0 0\n"
	for i := 1; i <= 40; i++ {
		endless += fmt.Sprintf("#define M%d M%d + M%[2]d\n", i, i-1)
	}
	dir := write(t, "exercise.toml", hello, "a.c", endless+"#if M40\n#endif\n")
	o := options()
	o.BuildTime = time.Second
	if r := batch(t, o, dir, dir+"/a.c")[0]; r.Verdict != grade.Build || !strings.Contains(r.Message, "stopped after 1s") {
		t.Errorf("got %+v", r)
	}
}

// slowModule takes wazero about 50 microseconds for each pair of a loop and a local.
func slowModule(t *testing.T, loops, locals int) string {
	var loads, stores strings.Builder
	for i := range locals {
		fmt.Fprintf(&loads, "(local.set %d (i32.load (i32.const %d)))", i, 4*i)
		fmt.Fprintf(&stores, "(i32.store (i32.const %d) (local.get %d))", 4*i, i)
	}
	dir := write(t, "slow.wat", `(module (memory 1) (func (export "_start") (local`+strings.Repeat(" i32", locals)+")"+
		loads.String()+strings.Repeat("(loop (br_if 0 (i32.load (i32.const 0))))", loops)+stores.String()+"))")
	path := filepath.Join(dir, "slow.wasm")
	if said, err := exec.Command("wat2wasm", dir+"/slow.wat", "-o", path).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, said)
	}
	return path
}

func TestSlowModules(t *testing.T) {
	t.Parallel()
	refused, slow := slowModule(t, 1000, 1000), slowModule(t, 700, 700)
	if r := batch(t, options(), write(t, "exercise.toml", hello), refused)[0]; r.Verdict != grade.Build || !strings.Contains(r.Message, "the limit is 500000") {
		t.Errorf("past the limit, got %+v", r)
	}
	if r := batch(t, options(), write(t, "exercise.toml", hello+"timeout = '200ms'"), slow)[0]; r.Verdict != "timeout" {
		t.Errorf("below the limit, got %+v", r)
	}
	for status, args := range map[int][]string{
		124: {options().Executable, "--timeout", "100ms", slow},
		130: {"timeout", "--preserve-status", "--foreground", "-s", "INT", "1", options().Executable, slow},
	} {
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Env = append(os.Environ(), "XDG_CACHE_HOME="+t.TempDir())
		if said, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != status {
			t.Errorf("%v: %v, want status %d: %s", args, cmd.ProcessState, status, said)
		}
	}
}
