package main

import (
	"encoding/json"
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

// TestHosts runs testdata/cluster/traffic.c on hosts that are network namespaces. It needs root.
func TestHosts(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	traffic := filepath.Join(t.TempDir(), "traffic.wasm")
	// The first run leaves the machine code in the cache, for all the others.
	for _, args := range [][]string{{"cc", "-O2", "testdata/cluster/traffic.c", "-o", traffic}, {"-n", "2", traffic}} {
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
			job := n.sixRanks("--summary", summary, traffic).running()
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
			job := n.sixRanks(traffic).running()
			n.signal(n.hosts[0], syscall.SIGSTOP)
			job.expectLost(n.hosts[0], "0-1")
		},
		"cut off": func(_ *testing.T, n *network) {
			job := n.sixRanks(traffic).running()
			n.drop(n.hosts[1], "")
			job.expectLost(n.hosts[1], "2-3")
		},
		"MTU dropped on the way": func(_ *testing.T, n *network) {
			job := n.sixRanks(traffic).running()
			n.drop(n.hosts[1], "meta length > 1000")
			job.expect(1, "node lost", "MTU has dropped")
		},
		"MTU dropped on a host": func(_ *testing.T, n *network) {
			job := n.sixRanks("--iface", "10.77.0.0/16", traffic).running()
			n.ip(n.hosts[1], "link set eth0 mtu 1100")
			job.expect(1, "node lost", "MTU has dropped")
		},
		"MTU too small on the way": func(_ *testing.T, n *network) {
			n.drop(n.hosts[1], "meta length > 1000")
			n.sixRanks(traffic).expect(1, "MTU is too small for QUIC")
		},
		"MTU too small on a host": func(_ *testing.T, n *network) {
			n.ip(n.hosts[1], "link set eth0 mtu 1100")
			n.sixRanks("--iface", "10.77.0.0/16", traffic).expect(1, "MTU is too small for QUIC")
		},
		"launcher killed": func(_ *testing.T, n *network) {
			job := n.sixRanks(traffic).running()
			n.signal(n.hub, syscall.SIGKILL)
			job.expect(-1)
		},
		"UDP blocked": func(_ *testing.T, n *network) {
			n.drop(n.hosts[0], "meta l4proto udp")
			n.sixRanks(traffic).expect(1, "cannot reach "+n.hosts[0]+": UDP seems to be blocked", "10.77.0.2:", "--ports")
		},
	})
}

func testPoorNetworksChangeNoResult(t *testing.T, traffic string) {
	outage := func(begin func(*network) (end func())) func(*testing.T, *network) {
		return func(_ *testing.T, n *network) {
			job := n.sixRanks(traffic).running()
			over := time.After(3 * time.Second) // from before the commands, which take a while on a busy machine
			end := begin(n)
			<-over
			end()
			job.finish()
		}
	}
	together(t, map[string]func(*testing.T, *network){
		"3 s outage": outage(func(n *network) func() {
			n.drop(n.hosts[1], "")
			return func() { n.in(n.hosts[1], "", "nft", "flush", "ruleset") }
		}),
		"3 s without a route": outage(func(n *network) func() {
			n.ip(n.hosts[1], "route add unreachable 10.77.0.0/17\nroute add unreachable fd77::/24")
			return func() { n.ip(n.hosts[1], "route del 10.77.0.0/17\nroute del fd77::/24") }
		}),
		"5% loss": func(t *testing.T, n *network) {
			for _, host := range n.hosts {
				n.drop(host, "meta l4proto udp numgen random mod 100 < 5")
			}
			job := n.sixRanks(traffic).running()
			for _, host := range n.hosts {
				eventually(t, "packets to be lost both ways", func() bool {
					return !strings.Contains(n.in(host, "", "nft", "list", "ruleset"), "packets 0 ")
				})
			}
			job.finish()
		},
		"launcher suspended": func(_ *testing.T, n *network) {
			job := n.sixRanks(traffic).running()
			_ = job.cmd.Process.Signal(syscall.SIGSTOP)
			time.Sleep(9 * time.Second) // longer than any node may be silent
			_ = job.cmd.Process.Signal(syscall.SIGCONT)
			job.finish()
		},
		// Every rank then spends most of its time waiting for a record in flight, which is no deadlock.
		"20 ms delay": func(t *testing.T, n *network) {
			delayed := n.delay(20 * time.Millisecond)
			job := n.sixRanks("--iface", "eth0", traffic).running()
			eventually(t, "packets to be delayed", func() bool { return delayed.Load() > 1000 })
			job.finish()
		},
		"only IPv6": func(_ *testing.T, n *network) {
			for _, host := range n.hosts {
				n.drop(host, "meta nfproto ipv4")
			}
			n.sixRanks(traffic).finish("rank 5 of 6 on " + n.hosts[2])
		},
		"IPv6's least MTU": func(_ *testing.T, n *network) {
			n.ip(n.hosts[1], "link set eth0 mtu 1280")
			n.sixRanks("--iface", "fd77::/16", traffic).finish()
		},
		"only some ports": func(_ *testing.T, n *network) {
			n.drop(n.hosts[0], "udp dport != 50000-50009")
			n.sixRanks("--ports", "50000-50009", "--iface", "10.77.0.0/16", traffic).finish()
		},
	})
}

func testBusyNodesAreNotTakenForDead(t *testing.T, traffic string) {
	newNetwork(t).sixRanks("-n", "24", traffic, "10").finish()
}

func testNodesOfOneMachineListenOnLoopbackOnly(t *testing.T, traffic string) {
	n := newNetwork(t)
	for nodes, want := range map[string]int{"1": 0, "3": 3} {
		job := n.launch("wrun", "-n", "3", "--nodes", nodes, traffic).running()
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
