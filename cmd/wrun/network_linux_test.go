package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// network is three hosts and the router between them, each a network namespace with no way out.
// Host i is 10.77.i.2 and fd77:i::2. Like real hosts, each also has addresses that lead nowhere.
type network struct {
	t     *testing.T
	hub   string
	hosts []string
}

func newNetwork(t *testing.T) *network {
	t.Helper()
	prefix := fmt.Sprintf("wrun%08x", rand.Uint32()) // a run that was killed leaves its names taken
	n := &network{t: t, hub: prefix + "-hub", hosts: []string{prefix + "-a", prefix + "-b", prefix + "-c"}}
	for _, name := range append([]string{n.hub}, n.hosts...) {
		if out, err := exec.Command("ip", "netns", "add", name).CombinedOutput(); err != nil {
			t.Fatalf("making a network namespace needs root and iproute2: %v: %s", err, out)
		}
		t.Cleanup(func() {
			n.signal(name, syscall.SIGKILL)
			n.run("", "ip", "netns", "delete", name)
		})
	}
	n.in(n.hub, "", "sh", "-ec", `cd /proc/sys/net; echo 1 >ipv4/ip_forward; echo 1 >ipv6/conf/all/forwarding
		echo 0 >ipv4/conf/all/rp_filter; echo 0 >ipv4/conf/default/rp_filter; echo 0 >ipv6/conf/default/accept_dad`)
	n.ip(n.hub, "link set lo up\naddress add 10.77.9.1/32 dev lo\nroute add blackhole 172.16.0.0/12")
	for i, host := range n.hosts {
		numbered := strings.NewReplacer("#", strconv.Itoa(i), "HOST", host)
		n.ip(host, numbered.Replace(`link set lo up
			link add name docker0 type bridge
			address add 172.17.0.1/16 dev docker0
			address add 172.2#.0.1/16 dev docker0
			link set docker0 up`))
		n.ip(n.hub, numbered.Replace(`link add name to# type veth peer name eth0 netns HOST
			address add 10.77.#.1/24 dev to#
			address add fd77:#::1/64 dev to# nodad
			link set to# up`))
		n.ip(host, numbered.Replace(`address add 10.77.#.2/24 dev eth0
			address add fd77:#::2/64 dev eth0 nodad
			link set eth0 up
			route add default via 10.77.#.1
			route add default via fd77:#::1`))
	}
	return n
}

func (n *network) run(stdin string, argv ...string) string {
	n.t.Helper()
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdin = strings.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	if err != nil {
		n.t.Fatalf("%v: %v: %s", argv, err, out)
	}
	return string(out)
}

func inNamespace(name string, argv ...string) []string {
	return append([]string{"ip", "netns", "exec", name}, argv...)
}

func (n *network) in(name, stdin string, argv ...string) string {
	n.t.Helper()
	return n.run(stdin, inNamespace(name, argv...)...)
}

func (n *network) ip(name, commands string) {
	n.t.Helper()
	n.run(commands+"\n", "ip", "-netns", name, "-batch", "-")
}

// drop makes a host lose the packets that match, both ways.
func (n *network) drop(host, match string) {
	n.in(host, strings.ReplaceAll(`table inet fault {
		chain in { type filter hook input priority 0; iifname "eth0" MATCH counter drop; }
		chain out { type filter hook output priority 0; oifname "eth0" MATCH counter drop; }
	}`, "MATCH", match)+"\n", "nft", "-f", "-")
}

// delay sends IPv4 packets between hosts through a tunnel that holds each one back. Not every kernel has netem.
func (n *network) delay(by time.Duration) (delayed *atomic.Int64) {
	tunnel, err := openTunnel(n.hub, "slow")
	if err != nil {
		n.t.Fatal(err)
	}
	n.t.Cleanup(func() { tunnel.Close() })
	n.ip(n.hub, "link set slow up\nroute add 10.77.0.0/16 dev slow table 7\n"+
		"rule add iif to0 table 7\nrule add iif to1 table 7\nrule add iif to2 table 7")
	type packet struct {
		data []byte
		due  time.Time
	}
	delayed, queue := new(atomic.Int64), make(chan packet, 1<<14)
	go func() {
		defer close(queue)
		for {
			data := make([]byte, 1500)
			size, err := tunnel.Read(data)
			if err != nil {
				return
			}
			queue <- packet{data[:size], time.Now().Add(by)}
		}
	}()
	go func() {
		for p := range queue {
			time.Sleep(time.Until(p.due))
			if _, err := tunnel.Write(p.data); err == nil {
				delayed.Add(1)
			}
		}
	}()
	return delayed
}

func openTunnel(namespace, name string) (tunnel *os.File, err error) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread() // and never unlocked: the thread ends with this goroutine
		var handle *os.File
		if handle, err = os.Open("/run/netns/" + namespace); err != nil {
			return
		}
		defer handle.Close()
		if err = unix.Setns(int(handle.Fd()), unix.CLONE_NEWNET); err != nil {
			return
		}
		var fd int
		if fd, err = unix.Open("/dev/net/tun", unix.O_RDWR|unix.O_NONBLOCK|unix.O_CLOEXEC, 0); err != nil {
			return
		}
		request, _ := unix.NewIfreq(name)
		request.SetUint16(unix.IFF_TUN | unix.IFF_NO_PI)
		err = unix.IoctlIfreq(fd, unix.TUNSETIFF, request)
		tunnel = os.NewFile(uintptr(fd), name)
	}()
	<-done
	return tunnel, err
}

// processes lists what runs in a namespace, all of which the test has started.
func (n *network) processes(name string) (pids []int) {
	for word := range strings.FieldsSeq(n.run("", "ip", "netns", "pids", name)) {
		// This process is listed if openTunnel happened to use its first thread.
		if pid, err := strconv.Atoi(word); err == nil && pid != os.Getpid() {
			pids = append(pids, pid)
		}
	}
	return pids
}

func (n *network) signal(name string, signal syscall.Signal) {
	for _, pid := range n.processes(name) {
		_ = syscall.Kill(pid, signal) // it may have ended meanwhile
	}
}

// nodes lists the node processes on a host.
func (n *network) nodes(host string) (pids []int) {
	for _, pid := range n.processes(host) {
		if argv, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid)); strings.HasSuffix(string(argv), "wrun\x00node\x00") {
			pids = append(pids, pid)
		}
	}
	return pids
}

func (n *network) expectNoNodes() {
	n.t.Helper()
	for _, host := range n.hosts {
		eventually(n.t, "the node on "+host+" to end", func() bool { return len(n.nodes(host)) == 0 })
	}
}

// daemon starts a server that lasts as long as the test, and shows its log if the test fails.
func (n *network) daemon(name string, argv ...string) {
	argv = inNamespace(name, argv...)
	cmd := exec.Command(argv[0], argv[1:]...)
	log := &transcript{}
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = log, log, 100*time.Millisecond
	if err := cmd.Start(); err != nil {
		n.t.Fatal(err)
	}
	n.t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		if n.t.Failed() {
			n.t.Logf("%v:\n%s", argv, log)
		}
	})
}

func eventually(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !happened(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
