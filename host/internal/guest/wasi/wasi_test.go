package wasi

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"
	"testing/iotest"
	"time"

	"pgregory.net/rapid"

	"wrun/host/internal/job"
)

// plainThread is a rank with nothing to share its core with.
type plainThread []byte

func (t plainThread) Memory() []byte           { return t }
func (plainThread) Spend(int)                  {}
func (plainThread) RunningTime() time.Duration { return 0 }
func (plainThread) Outbox() []byte             { return nil }
func (plainThread) Place() string              { return "" }
func (plainThread) LeftLineOpen()              {}
func (plainThread) Yield()                     {}
func (plainThread) Sleep(time.Duration)        {}
func (plainThread) Block(wait func())          { wait() }

func TestLinesComeOutWholeHoweverTheyGoIn(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		writes := rapid.SliceOf(rapid.StringOf(rapid.RuneFrom([]rune("ab\r\n")))).Draw(t, "writes")
		var got []string
		p := NewProcess(Config{LongestLine: chunk, Output: func(printed job.Printed) {
			got = append(got, string(printed.Text))
		}}, plainThread{})
		for _, w := range writes {
			p.print(1, []byte(w))
		}
		if slices.ContainsFunc(got, func(text string) bool { return !strings.HasSuffix(text, "\n") }) {
			t.Fatalf("part of a line came out: %q", got)
		}
		p.Close()
		if strings.Join(got, "") != strings.Join(writes, "") {
			t.Fatalf("got %q", got)
		}
	})
}

func TestPromptIsShownWhileInputIsAwaited(t *testing.T) {
	stdin, typist := io.Pipe()
	p := NewProcess(Config{LongestLine: chunk, Stdin: NewStdin(stdin, nil), Output: func(job.Printed) {
		go func() { _, _ = io.WriteString(typist, "answer") }()
	}}, plainThread{})
	p.print(1, []byte("question? "))
	if line := make([]byte, 9); string(line[:p.readStdin([][]byte{line})]) != "answer" {
		t.Errorf("read %q", line)
	}
}

func snapshot(t *testing.T, dirs ...string) map[string]string {
	files := map[string]string{}
	for _, dir := range dirs {
		err := filepath.WalkDir(dir, func(name string, e fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			info, err := e.Info()
			text, _ := os.ReadFile(name)
			files[name] = string(text) + info.ModTime().String()
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return files
}

// FuzzCalls makes random calls whose arguments are mostly plausible. None may panic, change anything outside
// the writable grant, or read the secret.
func FuzzCalls(f *testing.F) {
	for seed := range uint64(4) {
		f.Add(seed)
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(imports)), func(name string) bool {
		return strings.HasPrefix(name, "proc_") || strings.HasSuffix(name, "sync")
	})
	paths := []string{
		"w", "w/a", "w/b", "w/d", "w/d/a", "w/out", "w/up/private/secret", "w/../private/secret", "w/ro", "w/ro/file",
		"r", "r/file", "r/new", "..", ".", "a", "dev/null", "dev/stdin", "private/secret", "w/a\x00",
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		const secret = "the secret"
		dir, random := t.TempDir(), rand.New(rand.NewPCG(seed, 0))
		link := func(to string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(to), Mode: fs.ModeSymlink} }
		if err := os.CopyFS(dir, fstest.MapFS{
			"private/secret": {Data: []byte(secret)}, "r/file": {Data: []byte("r")}, "w/ro/file": {Data: []byte("ro")},
			"w/a": {Data: []byte("a")}, "w/out": link("../private/secret"), "w/up": link(".."),
		}); err != nil {
			t.Fatal(err)
		}
		guarded := []string{dir + "/private", dir + "/r", dir + "/w/ro"}
		before := snapshot(t, guarded...)
		files, err := OpenFiles([]job.Grant{
			{Host: dir + "/w", Guest: "/w"}, {Host: dir + "/r", Guest: "/r", ReadOnly: true},
			{Host: dir + "/w/ro", Guest: "/w/ro", ReadOnly: true},
		}, nil)
		if err != nil {
			t.Fatal(err)
		}
		defer files.Close()
		mem, opened := make(plainThread, 4096), 0
		p := NewProcess(Config{
			Args: []string{"a"}, Env: func() []string { return nil }, Files: files, MaxWrite: 1 << 30,
			Stdin: NewStdin(iotest.OneByteReader(strings.NewReader("input")), nil), Output: func(job.Printed) {},
		}, mem)
		defer p.Close()
		edges := []uint64{4095, 4096, 1 << 31, 1<<32 - 1, 1<<63 - 1, 1 << 63, 1<<64 - 1, allRights}
		for range 5000 {
			name := names[random.IntN(len(names))]
			stack := make([]uint64, max(len(imports[name].Params), 1))
			for i := range stack {
				stack[i] = [...]uint64{random.Uint64N(4), random.Uint64N(16), 8 * random.Uint64N(32), edges[random.IntN(len(edges))]}[random.IntN(4)]
			}
			for at := 0; at < 256; at += 4 { // vectors and subscriptions
				le.PutUint32(mem[at:], random.Uint32N(3)*random.Uint32N(200))
			}
			for n, at := range pathParameters[name] {
				text := paths[random.IntN(len(paths))]
				stack[at[0]], stack[at[1]], stack[at[1]+1] = 3, uint64(1024*(n+1)), uint64(copy(mem[1024*(n+1):], text))
			}
			if name == "fd_close" || name == "fd_renumber" {
				stack[0], stack[len(stack)-1] = 4+random.Uint64N(16), 4+random.Uint64N(16)
			}
			callUnlessLimited(name, p, stack)
			if name == "path_open" && stack[0] == 0 {
				opened++
			}
			if strings.Contains(string(mem), secret) {
				t.Fatalf("%s read the secret", name)
			}
		}
		if after := snapshot(t, guarded...); !maps.Equal(before, after) || opened == 0 {
			t.Errorf("after %d opens, %q became %q", opened, before, after)
		}
	})
}

// pathParameters says where a call has each directory and path.
var pathParameters = map[string][][2]int{
	"path_open": {{0, 2}}, "path_filestat_get": {{0, 2}}, "path_filestat_set_times": {{0, 2}}, "path_readlink": {{0, 1}},
	"path_create_directory": {{0, 1}}, "path_remove_directory": {{0, 1}}, "path_unlink_file": {{0, 1}},
	"path_rename": {{0, 1}, {3, 4}}, "path_link": {{0, 2}, {4, 5}},
}

func callUnlessLimited(name string, p *Process, stack []uint64) {
	defer func() {
		if cause := recover(); cause != nil && cause != any(WriteLimit{p.MaxWrite}) {
			panic(cause)
		}
	}()
	imports[name].Call(p, stack)
}

func TestMPIFilesAreLimitedWhileOpen(t *testing.T) {
	files, err := OpenFiles([]job.Grant{{Host: t.TempDir(), Guest: "."}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer files.Close()
	p := NewProcess(Config{Files: files}, plainThread{})
	var last *os.File
	for range MaxOpenFiles {
		if last, err = p.OpenFile("f", os.O_CREATE); err != nil {
			t.Fatal(err)
		}
		defer last.Close()
	}
	if _, err := p.OpenFile("f", 0); !errors.Is(err, syscall.EMFILE) {
		t.Errorf("one too many: %v", err)
	}
	last.Close()
	if last, err = p.OpenFile("f", 0); err != nil {
		t.Fatalf("after closing one: %v", err)
	}
	last.Close()
}
