package host_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"wrun/host"
	"wrun/host/internal/guest/guesttest"
)

// expected is a finding that comments in a program ask for; see testdata/check/cases.h.
type expected struct {
	kind          string
	places, words []string
}

var (
	findingMark = regexp.MustCompile(`(?://|!) ([\w-]+):([\w-]+)(.*)`)
	quoted      = regexp.MustCompile(`"([^"]*)"`)
)

// expectations returns a program's marks by their names.
func expectations(t *testing.T, source string) map[string]*expected {
	text, err := os.ReadFile(source)
	if err != nil {
		t.Fatal(err)
	}
	all := map[string]*expected{}
	for i, line := range strings.Split(string(text), "\n") {
		mark := findingMark.FindStringSubmatch(line)
		if mark == nil {
			continue
		}
		if all[mark[2]] == nil {
			all[mark[2]] = &expected{kind: mark[1]}
		}
		e := all[mark[2]]
		e.places = append(e.places, filepath.Base(source)+":"+strconv.Itoa(i+1))
		for _, words := range quoted.FindAllStringSubmatch(mark[3], -1) {
			e.words = append(e.words, words[1])
		}
	}
	return all
}

func (e *expected) matches(f host.Finding) bool {
	return f.Kind == e.kind && slices.Equal(slices.Sorted(slices.Values(f.Places)), slices.Sorted(slices.Values(e.places))) &&
		!slices.ContainsFunc(e.words, func(words string) bool { return !strings.Contains(f.Message, words) })
}

// onOneNodeAndTwo runs a program under the checker. On two nodes, rank 2 is not on the checker's.
func onOneNodeAndTwo(t *testing.T, program host.Program, cache string, check func(*testing.T, *host.Result)) {
	program.Ranks = 3
	for name, cluster := range map[string]host.Cluster{"one node": {}, "two nodes": {Nodes: 2}} {
		t.Run(name, func(t *testing.T) {
			result, err := host.Run(t.Context(), host.Job{
				Programs: []host.Program{program}, Cluster: cluster, CacheDir: cache, Check: true, ShareAcrossHosts: true,
				Limits: host.Limits{Timeout: 5 * time.Minute, Steps: 50_000_000},
			})
			if err != nil {
				t.Fatal(err)
			}
			check(t, result)
		})
	}
}

// wantFindings checks that the checker found each of some things once, and nothing else.
func wantFindings(t *testing.T, result *host.Result, want map[string]*expected) {
	t.Helper()
	rest := slices.Clone(result.Findings)
	for name, e := range want {
		if i := slices.IndexFunc(rest, e.matches); i >= 0 {
			rest = slices.Delete(rest, i, i+1)
		} else {
			t.Errorf("missing: %s %v", name, *e)
		}
	}
	for _, f := range rest {
		t.Errorf("unexpected: %s", f.Message)
	}
}

func TestCheck(t *testing.T) {
	for source, verdict := range map[string]host.Verdict{
		"races.c": host.Check, "ordered.c": host.OK, "faults.c": host.Check, "leaks.c": host.OK,
		"race.cpp": host.Check, "race.f90": host.Check, "gorace/main.go": host.Check,
		"memory.c": host.Check, "unset.c": host.Check, "buffers.c": host.Check, "memory.cpp": host.Check, "memory.f90": host.Check, "threads.c": host.Check,
	} {
		t.Run(source, func(t *testing.T) {
			t.Parallel()
			source := filepath.Join("testdata", "check", source)
			program := host.Program{Name: source, Module: guesttest.BuildExact(t, source)}
			onOneNodeAndTwo(t, program, t.TempDir(), func(t *testing.T, result *host.Result) {
				wantFindings(t, result, expectations(t, source))
				if result.Verdict != verdict {
					t.Errorf("the verdict is %s, not %s: %s", result.Verdict, verdict, result.Message)
				}
			})
		})
	}
}

func TestCheckOfProgramsThatDoNotFinish(t *testing.T) {
	t.Parallel()
	const source = "testdata/check/endings.c"
	module, marks, cache := guesttest.BuildExact(t, source), expectations(t, source), t.TempDir()
	for name, ending := range map[string]string{
		"call": "", "root": "", "op": "", "count": "", "spin": "--max-steps", "trap": "out of bounds",
		"buffering": "a standard send is never buffered",
	} {
		t.Run(name, func(t *testing.T) {
			onOneNodeAndTwo(t, host.Program{Name: source, Module: module, Args: []string{name}}, cache, func(t *testing.T, result *host.Result) {
				verdict := host.Check
				if e := marks[name]; e == nil {
					verdict = host.Deadlock
				} else if !slices.ContainsFunc(result.Findings, e.matches) {
					t.Errorf("missing: %v in %s", *e, result.Message)
				}
				if result.Verdict != verdict || !strings.Contains(result.Message, ending) {
					t.Errorf("want %s and %q, got %s: %s", verdict, ending, result.Verdict, result.Message)
				}
			})
		})
	}
}
