package main

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"wrun/internal/folders"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestMain puts this test binary on the PATH as wrun, and under the names that wrun answers to.
func TestMain(m *testing.M) {
	// A race must fail the process that has it, even a node, and the detector need not linger at each exit.
	os.Setenv("GORACE", "halt_on_error=1 atexit_sleep_ms=0")
	commands := map[string]func(){}
	for _, name := range []string{"wrun", "mpicc", "mpicxx", "mpif90", "mpirun", "mpiexec"} {
		commands[name] = main
	}
	testscript.Main(m, commands)
}

// TestScripts runs testdata/*.txtar in parallel, with one build cache among them all. A script has:
//
//	$REPO, $EXAMPLES     the repository, and its examples
//	$NODES               1; a script that mentions it runs again with 2, so write "wrun --nodes $NODES ..."
//	[one-node]           a condition that tells those two runs apart
//	status N COMMAND...  like exec, for a command that must exit with status N
//
// To run one: go test ./cmd/wrun -run 'Scripts/.*/NAME'.
func TestScripts(t *testing.T) {
	scripts, err := filepath.Glob("testdata/*.txtar")
	if err != nil {
		t.Fatal(err)
	}
	var onNodes []string
	for _, script := range scripts {
		text, err := os.ReadFile(script)
		if err != nil {
			t.Fatal(err)
		}
		if bytes.Contains(text, []byte("$NODES")) {
			onNodes = append(onNodes, script)
		}
	}
	env := scriptEnv(t)
	for nodes, files := range map[string][]string{"1": scripts, "2": onNodes} {
		t.Run("nodes="+nodes, func(t *testing.T) {
			testscript.Run(t, testscript.Params{
				Files: files,
				Setup: func(e *testscript.Env) error {
					e.Vars = append(append(e.Vars, env...), "NODES="+nodes)
					return nil
				},
				Condition: func(name string) (bool, error) {
					if name != "one-node" {
						return false, errors.New("unknown condition")
					}
					return nodes == "1", nil
				},
				Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": expectStatus},
			})
		})
	}
}

// scriptEnv gives scripts a fresh cache for wrun, and the user's own caches for Go.
func scriptEnv(t *testing.T) []string {
	repo, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	env := []string{"REPO=" + repo, "EXAMPLES=" + filepath.Join(repo, "examples"), "XDG_CACHE_HOME=" + t.TempDir()}
	home, err := folders.Toolchain() // a script has no home folder to find it in
	if err != nil {
		t.Fatal(err)
	}
	env = append(env, folders.ToolchainVariable+"="+home)
	env = append(env, "CGO_ENABLED=0", "GOFLAGS=-pgo=off") // with either, go would compile most packages anew
	names := []string{"GOCACHE", "GOMODCACHE", "GOPATH"}
	values, err := exec.Command("go", append([]string{"env"}, names...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	for i, value := range strings.SplitN(strings.TrimSpace(string(values)), "\n", len(names)) {
		env = append(env, names[i]+"="+value)
	}
	return env
}

func expectStatus(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: status N COMMAND...")
	}
	got := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}
