package debuginfo_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"

	"wrun/host/internal/job"
	"wrun/host/internal/module/debuginfo"
	"wrun/host/internal/module/wasm"
	"wrun/host/internal/module/wasmtest"
)

const cSource, goSource = "testdata/traps.c", "testdata/gotrap/main.go"

// subject is a running module and the source that it was built from.
type subject struct {
	*wasmtest.Program
	*debuginfo.Info
	source string
}

func load(t *testing.T, source string, module []byte) subject {
	t.Helper()
	m := wasmtest.Rewrite(t, module)
	p := wasmtest.Compile(t, m.Binary)
	t.Cleanup(p.Close)
	return subject{p, debuginfo.New(module, m), source}
}

// frame is what is public of a debuginfo.Frame.
type frame struct {
	Function, Place string
	Library         bool
}

func (s subject) frames(sites ...job.Site) (all []frame) {
	for _, f := range s.Frames(sites...) {
		all = append(all, frame{f.Function, f.Place, f.Library})
	}
	return all
}

func (s subject) stack(err error) []frame { return s.frames(s.Trace(err)...) }

// line gives the place of the line that has a comment.
func (s subject) line(t *testing.T, comment string) string {
	t.Helper()
	text, err := os.ReadFile(s.source)
	before, _, found := bytes.Cut(text, []byte("/* "+comment+" */"))
	if err != nil || !found {
		t.Fatalf("no comment %q in %s: %v", comment, s.source, err)
	}
	return fmt.Sprintf("%s:%d", path.Base(s.source), 1+bytes.Count(before, []byte("\n")))
}

// checkStack compares the user's frames with pairs of a function and a line's comment.
func (s subject) checkStack(t *testing.T, r *wasmtest.Run, pairs ...string) {
	t.Helper()
	var want []frame
	for pair := range slices.Chunk(pairs, 2) {
		want = append(want, frame{Function: pair[0], Place: s.line(t, pair[1])})
	}
	if r.Err == nil {
		t.Fatalf("%v did not fail", r.Args)
	}
	all := s.stack(r.Err)
	got := slices.DeleteFunc(slices.Clone(all), func(f frame) bool { return f.Library || f.Place == "" })
	if !slices.Equal(got, want) || debuginfo.UserPlace(s.Frames(s.Trace(r.Err)...)) != want[0].Place {
		t.Errorf("%v: the stack is %v, want %v", r.Args, all, want)
	}
}

func (s subject) checkSites(t *testing.T, r *wasmtest.Run, comments ...string) {
	t.Helper()
	var want []string
	for _, comment := range comments {
		want = append(want, s.line(t, comment))
	}
	got := make([]string, len(r.Sites))
	var all sync.WaitGroup
	for i, site := range r.Sites {
		all.Go(func() { got[i] = s.Place(site) })
	}
	all.Wait()
	if !slices.Equal(got, want) {
		t.Errorf("the calls were at %v, want %v", got, want)
	}
}

func TestC(t *testing.T) {
	for _, flags := range []string{"-O0", "-O2", "-O3 -gdwarf-5"} {
		t.Run(flags, func(t *testing.T) {
			t.Parallel()
			s := load(t, cSource, wasmtest.C(t, append(strings.Fields(flags), cSource)...))
			run := func(arg string) *wasmtest.Run { return s.Run(t, &wasmtest.Run{Args: []string{arg}}) }
			s.checkSites(t, run("mpi"), "first call", "second call", "third call")
			s.checkStack(t, run("load"), "peek", "load", "main", "peek")
			s.checkStack(t, run("unreachable"), "main", "unreachable")
			s.checkStack(t, run("divide"), "main", "divide")
			s.checkStack(t, run("walk"), "walk", "walk", "main", "walker")
			s.checkStack(t, run("strlen"), "main", "strlen")
			s.checkStack(t, s.Run(t, &wasmtest.Run{Args: []string{"forever"}, MaxSteps: 1}), "main", "spin")

			// Either the C stack overflows, with a trace, or wazero's does, without one.
			overflow := run("recursion")
			stack := append(s.stack(overflow.Err), s.frames(overflow.Site())...)
			if !slices.Contains(stack, frame{Function: "descend", Place: s.line(t, "recursion")}) {
				t.Errorf("%v: the stack is %v", overflow.Err, stack)
			}
		})
	}
}

func TestGo(t *testing.T) {
	t.Parallel()
	s := load(t, goSource, wasmtest.Go(t, path.Dir(goSource)))
	r := s.Run(t, &wasmtest.Run{})
	s.checkSites(t, r, "first call", "second call")
	s.checkStack(t, r, "main.peek", "load", "main.middle", "peek", "main.main", "middle")
}

func TestWithoutLines(t *testing.T) {
	s := load(t, "", wasmtest.Text(t, `(module (import "wrun_mpi_1" "MPI_Finalize" (func $call))
	  (func $named (call $call) (call 2)) (func unreachable) (export "_start" (func $named)))`))
	r := s.Run(t, &wasmtest.Run{})
	if got, want := s.stack(r.Err), []frame{{Function: "function 2"}, {Function: "named"}}; !slices.Equal(got, want) {
		t.Errorf("the stack is %v, want %v", got, want)
	}
	for site, want := range map[job.Site]string{r.Sites[0]: "named", 0: "", 1 << 30: ""} {
		if got := s.Place(site); got != want {
			t.Errorf("site %d is at %q, want %q", site, got, want)
		}
	}
	if got := s.stack(errors.New("not a trap")); got != nil {
		t.Errorf("an error without a trace has the stack %v", got)
	}
}

func TestDamagedDebugDataStillGivesAPlace(t *testing.T) {
	t.Parallel()
	module := wasmtest.C(t, "-O2", cSource)
	site := load(t, cSource, module).Run(t, &wasmtest.Run{Args: []string{"mpi"}}).Sites[0]
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		damaged := slices.Clone(module)
		m, _ := wasm.Decode(damaged)
		for _, section := range m.Customs {
			if strings.HasPrefix(section.Name, ".debug_") && random.IntN(3) == 0 {
				for range 1 + len(section.Data)/100 {
					section.Data[random.IntN(len(section.Data))] = byte(random.Uint32())
				}
			}
		}
		if place := debuginfo.New(damaged, nil).Place(site); place == "" || strings.ContainsAny(place, "\n\x1b") {
			t.Fatalf("the place is %q", place)
		}
	}
}

func TestLineTableThatClaimsATerabyte(t *testing.T) {
	t.Parallel()
	module := wasmtest.C(t, "-O2", "-gdwarf-5", cSource)
	site := load(t, cSource, module).Run(t, &wasmtest.Run{Args: []string{"mpi"}}).Sites[0]
	m, _ := wasm.Decode(module)
	const directoryCountAt = 33 // after 12 opcode lengths and one field
	for table := m.Custom(".debug_line"); len(table) > 0; table = table[4+binary.LittleEndian.Uint32(table):] {
		if table[4] == 5 {
			binary.PutUvarint(table[directoryCountAt:], 1<<40)
		}
	}
	if got := debuginfo.New(module, nil).Place(site); !strings.Contains(got, "main") {
		t.Errorf("the place is %q, want the function's name", got)
	}
}

// A function of the user's keeps its lines, whatever its name, and so does a folder.
func TestNamesDoNotMakeCodeTheSDKs(t *testing.T) {
	t.Parallel()
	const source = "testdata/guest-sdk/names.c"
	s := load(t, source, wasmtest.C(t, "-O0", source))
	r := s.Run(t, &wasmtest.Run{})
	s.checkSites(t, r, "in wrun_", "in mpi_", "in a profiler")
	s.checkStack(t, r, "mpi_fail_", "trap", "main", "fail")
}
