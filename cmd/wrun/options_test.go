package main

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"wrun/host"
)

func mustParse(t *testing.T, line string) *options {
	t.Helper()
	o, err := parse(strings.Fields(line))
	if err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	o.unseeded, o.given = nil, nil // the words as typed, which differ with the spelling
	o.listed, o.filed = nil, host.Cluster{}
	return o
}

func TestFlagsFillTheJob(t *testing.T) {
	got := mustParse(t, "-n 2 --dir a --dir b:/data:ro --timeout 1.5s --memory 1.5G --max-steps 1e9 --max-output 64K "+
		"-x A=1 -H a:2,b,::1,[fe80::2]:3 --ports 5000-5010 --iface eth1 --wrun-path /opt/wrun --map-by node "+
		"--share-across-hosts a.wasm -n x : -n 3 b.wasm").job
	want := host.Job{
		Programs: []host.Program{{Name: "a.wasm", Args: []string{"-n", "x"}, Ranks: 2}, {Name: "b.wasm", Args: []string{}, Ranks: 3}},
		Env:      []string{"A=1"},
		Grants:   []host.Grant{{Host: "a"}, {Host: "b", Guest: "/data", ReadOnly: true}},
		Limits:   host.Limits{Timeout: 1500 * time.Millisecond, Memory: 3 << 29, Steps: 1e9, Output: 64 << 10},
		Cluster: host.Cluster{
			Hosts:     []host.Host{{Name: "a", Slots: 2}, {Name: "b"}, {Name: "::1"}, {Name: "fe80::2", Slots: 3}},
			FirstPort: 5000, LastPort: 5010, Interface: "eth1", Executable: "/opt/wrun", RoundRobin: true,
		},
		ShareAcrossHosts: true,
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestOtherSpellingsMeanTheSame(t *testing.T) {
	t.Setenv("A", "1")
	for ours, others := range map[string][]string{
		"-n 4":            {"-np 4", "--np 4", "-n=4", "-c 4", "-n 4 --"},
		"--hosts a:2,b":   {"-H a:2,b", "-hosts a:2,b", "--host a:2 --host b", "-hosts 2 a 2 b"},
		"-H a,[::1]:3":    {"-hosts 2 a ::1 3"},
		"--ppn 2":         {"-ppn 2", "-N 2", "-npernode 2", "--map-by ppr:2:node"},
		"-x A=1":          {"-x A", "-genv A 1", "-genv A=1", "-env A 1", "-genvlist A,NO_SUCH_VARIABLE"},
		"--timeout 10s":   {"--timeout 10", "--timeout=10000ms"},
		"--memory 256M":   {"--memory 256m", "--memory 256MB", "--memory 256MiB", "--memory 268435456"},
		"--launcher srun": {"-launcher slurm"},
		"":                {"--oversubscribe --allow-run-as-root -bind-to core --mca btl -tcp --map-by core"},
	} {
		for _, other := range others {
			if got, want := mustParse(t, other+" p"), mustParse(t, ours+" p"); !reflect.DeepEqual(got, want) {
				t.Errorf("%q gives %+v, but %q gives %+v", other, got, ours, want)
			}
		}
	}
}

func TestFlagsMayBeRepeatedAfterAColon(t *testing.T) {
	const flags = "-x A=1 -env B 2 -wdir d -host h:3 --oversubscribe"
	got, want := mustParse(t, flags+" -np 1 one : "+flags+" -np 2 two"), mustParse(t, flags+" -n 1 one : -n 2 two")
	if !reflect.DeepEqual(got, want) || want.job.Programs[1].Ranks != 2 {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestTheCommandLineWinsOverTheEnvironment(t *testing.T) {
	for _, c := range []struct{ environment, line, want string }{
		{"-n 3 --timeout=5s", "", "-n 3 --timeout 5s"},
		{"-n 3 --timeout 5s", "-np 2 --timeout 1s", "-n 2 --timeout 1s"},
		{"--dir a -x A=1", "--dir b -x A=2", "--dir a --dir b -x A=1 -x A=2"},
		{"--hosts a,b", "-H c", "-H c"},
		{"--hostfile /no/such/file", "--nodes 2", "--nodes 2"},
		{"--explore 10", "--seed 4", "--seed 4"},
		{`--dir "a" -x 'B=$HOME' -x C=\;`, "", "--dir a -x B=$HOME -x C=;"},
	} {
		t.Setenv(flagsVariable, c.environment)
		got := mustParse(t, c.line+" p")
		t.Setenv(flagsVariable, "")
		if want := mustParse(t, c.want+" p"); !reflect.DeepEqual(got, want) {
			t.Errorf("%q and %q give %+v, want %+v", c.environment, c.line, got, want)
		}
	}
}

func TestMistakesInTheEnvironmentAreNamed(t *testing.T) {
	for flags, want := range map[string]string{
		"--dir 'a":     "WRUN_FLAGS: Unterminated",
		"--dir a b":    `WRUN_FLAGS: "b" is not a flag`,
		"--frobnicate": "WRUN_FLAGS: unknown flag --frobnicate",
		"--dir":        "WRUN_FLAGS: --dir needs a value",
		"-n 0":         `WRUN_FLAGS: -n: "0" is not a whole number`,
		"--version":    "WRUN_FLAGS: --version is only for the command line",
	} {
		t.Setenv(flagsVariable, flags)
		if _, err := parse([]string{"p"}); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", flags, err, want)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for line, want := range map[string]string{
		"-n 4":                    "no program to run",
		"a :":                     "no program to run",
		"-n":                      "-n needs a value",
		"-genv A":                 "-genv needs a value",
		"-n 0 p":                  `-n: "0" is not a whole number`,
		"-n p":                    `-n: "p" is not a whole number`,
		"--frobnicate p":          "unknown flag --frobnicate",
		"- p":                     "unknown flag -",
		"--tag-output=yes p":      "--tag-output takes no value",
		"--timeout soon p":        "not a length of time",
		"--memory 1e99G p":        "not a size",
		"--memory 99999999999T p": "not a size",
		"--max-steps NaN p":       "not a number of steps",
		"--ports 9-8 p":           "not a range of ports",
		"--dir a:b:c p":           "not HOST[:GUEST][:ro]",
		"-H a:x p":                "the slots of a",
		"-H n[1-4] p":             "list each host",
		"-hosts 3 a 1 b 1 -n 2 p": "here 2 of 3 are",
		"--launcher ' p":          "Unterminated",
		"--map-by ppr:2:socket p": "by node only",

		"-host a one : -host b two":   "-host: it holds for the whole job, and cannot differ between programs: before the first, list all",
		"-env A 1 one : -env A 2 two": "-env: it holds for the whole job",
		"one : -x A=1 two":            "-x: it holds for the whole job",
		"-wdir a one : -wdir b two":   "-wdir: it holds for the whole job",
	} {
		if _, err := parse(strings.Fields(line)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}

func TestEverySpellingIsDocumentedOnce(t *testing.T) {
	page, err := os.ReadFile("../../docs/command-line.md")
	if err != nil {
		t.Fatal(err)
	}
	seen := map[string]bool{}
	for _, section := range sections {
		for _, f := range section.flags {
			for name := range strings.FieldsSeq(f.names) {
				if seen[name] {
					t.Errorf("two flags are called %s", name)
				}
				seen[name] = true
				if !strings.Contains(string(page), "-"+name+"`") && !strings.Contains(string(page), "-"+name+" ") {
					t.Errorf("docs/command-line.md lacks -%s", name)
				}
			}
		}
	}
}

func hostsOf(t *testing.T, text string) ([]host.Host, error) {
	var cluster host.Cluster
	err := readHostfile(&cluster, writeTestFile(t, t.TempDir(), "hosts", text))
	return cluster.Hosts, err
}

func TestAHostListPicksFromAHostfile(t *testing.T) {
	file := writeTestFile(t, t.TempDir(), "hosts", "a slots=2 max_slots=3\nme@b slots=4\nc\n")
	for line, want := range map[string][]host.Host{
		"-host b":     {{Name: "me@b", Slots: 4}},
		"-host c,A,c": {{Name: "c"}, {Name: "a", Slots: 2}},
		"-host a:1":   {{Name: "a", Slots: 1}},
	} {
		got := mustParse(t, line+" -hostfile "+file+" p").job.Cluster
		if !reflect.DeepEqual(got.Hosts, want) || got.MaxSlots["a"] != 3 {
			t.Errorf("%s gives %+v, want %v", line, got, want)
		}
	}
	_, err := parse([]string{"-hostfile", file, "-host", "d", "p"})
	if err == nil || !strings.Contains(err.Error(), "d, which is not in the hostfile") {
		t.Errorf("a host that the file lacks gives %v", err)
	}
}

func TestHostfileForms(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("a:4\r\nb\r\n")
	want := []host.Host{{Name: "a", Slots: 4}, {Name: "b"}}
	for _, text := range []string{
		"a slots=4\nb\n",
		"a:4\nb",
		"a:4\rb\r",
		"# the cluster\n\n  a\tslots = 4 max_slots=8 # big\n\nb\n",
		"\ufeffa SLOTS=4\r\nb\r\n\r\n",
		"a max-slots=4\nb ifhn=b-ib\n",
		utf16,
	} {
		if got, err := hostsOf(t, text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{
		"# nothing\n":           "names no host",
		"a\nb slots=two\n":      `hosts:2: "two" is not a whole number`,
		"a slots=3 max_slots=2": "more than its max_slots=2",
		"a b\n":                 `hosts:1: "b" is not understood`,
	} {
		if _, err := hostsOf(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestSlurmCounts(t *testing.T) {
	names := []string{"a", "b", "c"}
	got, err := slurmHosts(names, "12(x2),1")
	if want := []host.Host{{Name: "a", Slots: 12}, {Name: "b", Slots: 12}, {Name: "c", Slots: 1}}; err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	for _, counts := range []string{"", "1,1", "1(x4)", "1(x99999999999999999999)", "many"} {
		if got, err := slurmHosts(names, counts); err == nil {
			t.Errorf("%q gives %v", counts, got)
		}
	}
}

func writeTestFile(t *testing.T, dir, name, text string) string {
	t.Helper()
	// A process that another test forked meanwhile would hold the file open, and it could not be run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}
