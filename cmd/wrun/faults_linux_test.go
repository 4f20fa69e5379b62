package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"wrun/host"
)

// transcript is output that may be read while it is written.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *transcript) Write(b []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(b)
}

func (o *transcript) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// launched is a command that runs on a network's hub.
type launched struct {
	t      *testing.T
	cmd    *exec.Cmd
	output transcript
	ended  chan struct{}
}

func (n *network) launch(argv ...string) *launched {
	ctx, cancel := context.WithTimeout(n.t.Context(), 90*time.Second)
	argv = inNamespace(n.hub, argv...)
	l := &launched{t: n.t, cmd: exec.CommandContext(ctx, argv[0], argv[1:]...), ended: make(chan struct{})}
	l.cmd.Stdout, l.cmd.Stderr, l.cmd.WaitDelay = &l.output, &l.output, time.Second
	l.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := l.cmd.Start(); err != nil {
		n.t.Fatal(err)
	}
	go func() {
		defer cancel()
		defer close(l.ended)
		_ = l.cmd.Wait() // expect looks at the status
	}()
	return l
}

// running waits until traffic.c is under way on every rank.
func (l *launched) running() *launched {
	l.t.Helper()
	for !strings.Contains(l.output.String(), "running\n") {
		select {
		case <-l.ended:
			l.t.Fatalf("the job ended too soon:\n%s", &l.output)
		case <-time.After(20 * time.Millisecond):
		}
	}
	return l
}

// expect waits for the command's end, and checks its status and what it printed.
func (l *launched) expect(status int, phrases ...string) {
	l.t.Helper()
	<-l.ended
	if got := l.cmd.ProcessState.ExitCode(); got != status {
		l.t.Errorf("exit status %d, want %d:\n%s", got, status, &l.output)
	}
	for _, phrase := range phrases {
		if !strings.Contains(l.output.String(), phrase) {
			l.t.Errorf("no %q in:\n%s", phrase, &l.output)
		}
	}
}

// expectLost waits for a job whose node has just been struck.
func (l *launched) expectLost(name, ranks string) {
	l.t.Helper()
	struck := time.Now()
	l.expect(1, fmt.Sprintf("wrun: node lost: %s, with ranks %s: ", name, ranks))
	if took := time.Since(struck); took > 10*time.Second {
		l.t.Errorf("the job ended %v after the fault, and the promise is 10 s", took)
	}
}

// TestHosts runs testdata/cluster/traffic.c on hosts that are network namespaces. It needs root.
func TestHosts(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	traffic := filepath.Join(t.TempDir(), "traffic.wasm")
	// The first run leaves the machine code in the cache, for all the others.
	for _, args := range [][]string{{"cc", "-O2", "testdata/cluster/traffic.c", "-o", traffic}, {"-n", "2", traffic, "0"}} {
		if out, err := exec.Command("wrun", args...).CombinedOutput(); err != nil {
			t.Fatalf("wrun %v: %v: %s", args, err, out)
		}
	}
	t.Run("LostNodesEndTheJob", func(t *testing.T) { testLostNodesEndTheJob(t, traffic) })
	t.Run("PoorNetworksChangeNoResult", func(t *testing.T) { testPoorNetworksChangeNoResult(t, traffic) })
	t.Run("BusyNodesAreNotTakenForDead", func(t *testing.T) { testBusyNodesAreNotTakenForDead(t, traffic) })
	t.Run("NodesOfOneMachineListenOnLoopbackOnly", func(t *testing.T) { testNodesOfOneMachineListenOnLoopbackOnly(t, traffic) })
	t.Run("SSH", func(t *testing.T) { testSSH(t, traffic) })
	t.Run("Slurm", func(t *testing.T) { testSlurm(t, traffic) })
	t.Run("PBS", func(t *testing.T) { testPBS(t, traffic) })
}

// together runs scenarios at once, each on a network of its own, however few cores there are: they mostly wait.
func together(t *testing.T, scenarios map[string]func(*testing.T, *network)) {
	var all sync.WaitGroup
	for name, scenario := range scenarios {
		all.Go(func() {
			t.Run(name, func(t *testing.T) {
				n := newNetwork(t)
				scenario(t, n)
				n.expectNoNodes()
			})
		})
	}
	all.Wait()
}

// sixRanks runs two ranks on each host.
func (n *network) sixRanks(args ...string) *launched {
	return n.launch(append([]string{"wrun", "-n", "6", "--launcher", "ip netns exec", "-H", strings.Join(n.hosts, ",")}, args...)...)
}

func testLostNodesEndTheJob(t *testing.T, traffic string) {
	together(t, map[string]func(*testing.T, *network){
		"killed": func(t *testing.T, n *network) {
			summary := filepath.Join(t.TempDir(), "summary.json")
			job := n.sixRanks("--summary", summary, traffic, "60").running()
			n.signal(n.hosts[1], syscall.SIGKILL)
			job.expectLost(n.hosts[1], "2-3")
			var result host.Result
			text, _ := os.ReadFile(summary)
			if err := json.Unmarshal(text, &result); err != nil || result.Verdict != host.NodeLost ||
				result.Ranks[2].Outcome != host.NodeLost || result.Ranks[4].Outcome != host.Stopped {
				t.Errorf("%v: the summary is %s", err, text)
			}
		},
		"frozen": func(_ *testing.T, n *network) {
			job := n.sixRanks(traffic, "60").running()
			n.signal(n.hosts[0], syscall.SIGSTOP)
			job.expectLost(n.hosts[0], "0-1")
		},
		"cut off": func(_ *testing.T, n *network) {
			job := n.sixRanks(traffic, "60").running()
			n.drop(n.hosts[1], "")
			job.expectLost(n.hosts[1], "2-3")
		},
		"launcher killed": func(_ *testing.T, n *network) {
			job := n.sixRanks(traffic, "60").running()
			n.signal(n.hub, syscall.SIGKILL)
			job.expect(-1)
		},
		"UDP blocked": func(_ *testing.T, n *network) {
			n.drop(n.hosts[0], "meta l4proto udp")
			n.sixRanks(traffic, "0").expect(1, "cannot reach "+n.hosts[0]+": UDP seems to be blocked", "10.77.0.2:", "--ports")
		},
	})
}

func testPoorNetworksChangeNoResult(t *testing.T, traffic string) {
	outage := func(begin func(*network) (end func())) func(*testing.T, *network) {
		return func(_ *testing.T, n *network) {
			job := n.sixRanks(traffic, "4").running()
			end := begin(n)
			time.Sleep(3 * time.Second)
			end()
			job.expect(0, "all correct")
		}
	}
	together(t, map[string]func(*testing.T, *network){
		"3 s outage": outage(func(n *network) func() { return n.drop(n.hosts[1], "") }),
		"3 s without a route": outage(func(n *network) func() {
			n.ip(n.hosts[1], "route add unreachable 10.77.0.0/17\nroute add unreachable fd77::/24")
			return func() { n.ip(n.hosts[1], "route del 10.77.0.0/17\nroute del fd77::/24") }
		}),
		"5% loss": func(_ *testing.T, n *network) {
			for _, host := range n.hosts {
				defer n.drop(host, "meta l4proto udp numgen random mod 100 < 5")()
			}
			n.sixRanks(traffic, "3").expect(0, "all correct")
		},
		"launcher suspended": func(_ *testing.T, n *network) {
			job := n.sixRanks(traffic, "1").running()
			_ = job.cmd.Process.Signal(syscall.SIGSTOP)
			time.Sleep(9 * time.Second) // longer than any node may be silent
			_ = job.cmd.Process.Signal(syscall.SIGCONT)
			job.expect(0, "all correct")
		},
		// Every rank then spends most of its time waiting for a record in flight, which is no deadlock.
		"20 ms delay": func(t *testing.T, n *network) {
			delayed := n.delay(20 * time.Millisecond)
			n.sixRanks("--iface", "eth0", traffic, "3").expect(0, "all correct")
			if delayed.Load() < 100 {
				t.Errorf("only %d packets were delayed", delayed.Load())
			}
		},
		"only IPv6": func(_ *testing.T, n *network) {
			for _, host := range n.hosts {
				n.drop(host, "meta nfproto ipv4")
			}
			n.sixRanks(traffic, "0").expect(0, "all correct", "rank 5 of 6 on "+n.hosts[2])
		},
		"only some ports": func(_ *testing.T, n *network) {
			n.drop(n.hosts[0], "udp dport != 50000-50009")
			n.sixRanks("--ports", "50000-50009", "--iface", "10.77.0.0/16", traffic, "0").expect(0, "all correct")
		},
	})
}

func testBusyNodesAreNotTakenForDead(t *testing.T, traffic string) {
	newNetwork(t).sixRanks("-n", "24", traffic, "10", "spin").expect(0, "all correct")
}

func testNodesOfOneMachineListenOnLoopbackOnly(t *testing.T, traffic string) {
	n := newNetwork(t)
	for nodes, want := range map[string]int{"1": 0, "3": 3} {
		job := n.launch("wrun", "-n", "3", "--nodes", nodes, traffic, "60").running()
		sockets := n.in(n.hub, "", "ss", "--no-header", "--all", "--numeric", "--udp", "--tcp")
		if strings.Count(sockets, "\n") != want || strings.Count(sockets, " 127.0.0.1:") != want {
			t.Errorf("--nodes %s has these sockets:\n%s", nodes, sockets)
		}
		_ = syscall.Kill(-job.cmd.Process.Pid, syscall.SIGINT) // as a terminal sends Ctrl-C
		job.expect(130, "wrun: interrupted", "traffic.c:")
		if left := n.processes(n.hub); len(left) > 0 {
			t.Errorf("processes %v outlived the job", left)
		}
	}
}
