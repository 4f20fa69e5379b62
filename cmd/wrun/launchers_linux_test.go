package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// withSSH starts an sshd on each host, known as alpha, beta and gamma. It returns the start of a wrun
// command line whose "ssh" is the real one with the keys for them.
func (n *network) withSSH() []string {
	t, dir := n.t, n.t.TempDir()
	key := filepath.Join(dir, "key")
	n.run("", "ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
	if err := os.MkdirAll("/run/sshd", 0o755); err != nil {
		t.Fatal(err)
	}
	// Login scripts chatter, and that must not be taken for the node's messages.
	server := writeTestFile(t, dir, "sshd_config", fmt.Sprintf(`HostKey %[1]s
		AuthorizedKeysFile %[1]s.pub
		StrictModes no
		PermitRootLogin yes
		UsePAM yes
		PidFile none
		SetEnv HOME=%[2]s XDG_CACHE_HOME=%[3]s "GORACE=%[4]s"
		ForceCommand printf 'Welcome!\nno newline'; exec sh -c "$SSH_ORIGINAL_COMMAND"
		`, key, dir, os.Getenv("XDG_CACHE_HOME"), os.Getenv("GORACE")))
	client := "IdentityFile " + key + "\nStrictHostKeyChecking no\nUserKnownHostsFile /dev/null\nBatchMode yes\nKexAlgorithms curve25519-sha256\nLogLevel ERROR\n"
	for i, name := range []string{"alpha", "beta", "gamma"} {
		client += fmt.Sprintf("Host %s\nHostName 10.77.%d.2\n", name, i)
		n.daemon(n.hosts[i], "/usr/sbin/sshd", "-D", "-e", "-f", server)
		eventually(t, "sshd", func() bool { return n.in(n.hosts[i], "", "ss", "--no-header", "--listening", "--tcp") != "" })
	}
	client += "Host closed\nHostName 10.77.0.2\nPort 23\n"
	ssh, err := exec.LookPath("ssh")
	if err != nil {
		t.Fatal(err)
	}
	writeTestFile(t, dir, "ssh", fmt.Sprintf("#!/bin/sh\nexec %s -F %s \"$@\"\n", ssh, writeTestFile(t, dir, "ssh_config", client)))
	return []string{"env", "PATH=" + dir + ":" + os.Getenv("PATH"), "wrun"}
}

func testSSH(t *testing.T, traffic string) {
	over := func(n *network) func(...string) *launched {
		wrun := n.withSSH()
		return func(args ...string) *launched { return n.launch(append(wrun, args...)...) }
	}
	together(t, map[string]func(*testing.T, *network){
		"hosts": func(t *testing.T, n *network) {
			wrun, dir := over(n), t.TempDir()
			hostfile := writeTestFile(t, dir, "hosts", "alpha slots=2\r\nbeta:1\r\ngamma\r\n")
			wrun("-f", hostfile, traffic).finish("rank 1 of 4 on alpha", "rank 2 of 4 on beta", "rank 3 of 4 on gamma")
			wrun("-H", "beta:2", traffic).finish("rank 1 of 2 on beta")

			self, _ := exec.LookPath("wrun")
			odd := filepath.Join(dir, "it's $(odd); really")
			n.run("", "mkdir", odd)
			n.run("", "ln", "-s", self, odd)
			wrun("-H", "alpha,beta", "--wrun-path", odd+"/wrun", traffic).finish()
		},
		"mistakes": func(t *testing.T, n *network) {
			wrun := over(n)
			wrun("-H", "alpha", "--wrun-path", "/no/wrun", traffic).expect(1, "cannot start a node on alpha", "/no/wrun", "--wrun-path")
			wrun("-H", "alpha,closed", traffic).expect(1, "cannot start a node on closed", "Connection refused")
			wrun("-H", "alpha,beta", "--iface", "ib0", traffic).expect(1, `no network interface matches "ib0"`, "eth0 10.77.")
			older := writeTestFile(t, t.TempDir(), "wrun", "#!/bin/sh\necho wrun node, version 0.0.1\ncat >/dev/null\n")
			wrun("-H", "alpha", "--wrun-path", older, traffic).expect(1, "cannot start a node on alpha: it has wrun 0.0.1, and this is wrun")
		},
		"Ctrl-C, then a killed launcher": func(_ *testing.T, n *network) {
			wrun := over(n)
			job := wrun("-H", "alpha,beta", traffic).running()
			_ = syscall.Kill(-job.cmd.Process.Pid, syscall.SIGINT)
			job.expect(130, "wrun: interrupted", "traffic.c:")

			job = wrun("-H", "alpha,beta", traffic).running()
			_ = job.cmd.Process.Kill()
			job.expect(-1)
			eventually(n.t, "ssh to end", func() bool { return len(n.processes(n.hub)) == 0 })
		},
		// The node can hear no more from its launcher, and must still go.
		"cut off": func(_ *testing.T, n *network) {
			job := over(n)("-H", "alpha:2,beta:2,gamma:2", traffic).running()
			n.drop(n.hosts[2], "")
			job.expectLost("gamma", "4-5")
		},
	})
}

// withSlurm starts a controller on the hub and a slurmd on two hosts, n0 and n1, and returns their SLURM_CONF.
func (n *network) withSlurm() string {
	// Not t.TempDir: sockets go here, and their paths must be short.
	dir := strings.TrimSpace(n.run("", "mktemp", "-d"))
	n.t.Cleanup(func() { os.RemoveAll(dir) })
	key := writeTestFile(n.t, dir, "munge.key", strings.Repeat("a key for this test only ", 4))
	n.daemon(n.hub, "/usr/sbin/munged", "--foreground", "--force", "--key-file", key, "--socket", dir+"/munge",
		"--pid-file", dir+"/munge.pid", "--seed-file", dir+"/munge.seed")
	eventually(n.t, "munged", func() bool { _, err := os.Stat(dir + "/munge"); return err == nil })
	machine, _ := os.Hostname()
	machine, _, _ = strings.Cut(machine, ".")
	conf := writeTestFile(n.t, dir, "slurm.conf", strings.NewReplacer("DIR", dir, "MACHINE", machine, "\t", "").Replace(`ClusterName=test
		SlurmctldHost=MACHINE(10.77.9.1)
		AuthInfo=socket=DIR/munge
		StateSaveLocation=DIR
		SlurmctldPidFile=DIR/slurmctld.pid
		SlurmdPidFile=DIR/%n.pid
		SlurmdSpoolDir=DIR/%n
		SlurmdParameters=config_overrides
		ProctrackType=proctrack/linuxproc
		TaskPlugin=task/none
		SelectType=select/cons_tres
		SchedulerParameters=batch_sched_delay=0,sched_interval=1,bf_interval=1
		MailProg=/bin/true
		NodeName=n0 NodeAddr=10.77.0.2 CPUs=3
		NodeName=n1 NodeAddr=10.77.1.2 CPUs=2
		PartitionName=all Nodes=ALL Default=YES State=UP
		`))
	writeTestFile(n.t, dir, "cgroup.conf", "CgroupPlugin=cgroup/v1\n") // unused; the default would look for systemd
	n.daemon(n.hub, "/usr/sbin/slurmctld", "-D", "-c", "-f", conf)
	eventually(n.t, "slurmctld", func() bool { return n.in(n.hub, "", "ss", "--no-header", "--listening", "--tcp") != "" })
	for i, name := range []string{"n0", "n1"} {
		n.daemon(n.hosts[i], "/usr/sbin/slurmd", "-D", "-N", name, "-f", conf)
	}
	conf = "SLURM_CONF=" + conf
	eventually(n.t, "two idle nodes", func() bool { return n.in(n.hub, "", "env", conf, "sinfo", "-h", "-o", "%D %t") == "2 idle\n" })
	return conf
}

func testSlurm(t *testing.T, traffic string) {
	n := newNetwork(t)
	conf := n.withSlurm()
	salloc := func(args ...string) *launched {
		return n.launch(append([]string{"env", conf, "salloc", "--nodes=2", "--ntasks=5", "wrun"}, args...)...)
	}
	salloc(traffic).finish("rank 2 of 5 on n0", "rank 3 of 5 on n1")
	salloc("-ppn", "1", traffic).finish("rank 1 of 2 on n1")

	job := salloc(traffic).running()
	for _, pid := range n.nodes(n.hosts[1]) {
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
	job.expectLost("n1", "3-4")
	n.expectNoNodes()

	// srun starts wrun once for each task, and that makes one job.
	slurm := func(args ...string) *launched { return n.launch(append([]string{"env", conf}, args...)...) }
	once := slurm("srun", "--nodes=2", "--ntasks=5", "wrun", traffic)
	once.finish("rank 2 of 5 on n0", "rank 4 of 5 on n1")
	if text := once.output.String(); strings.Count(text, "rank 0 of") != 1 {
		t.Errorf("the job did not run once:\n%s", text)
	}
	allocation := []string{"salloc", "--nodes=2", "--ntasks=5"}
	self, _ := exec.LookPath("wrun")
	slurm(append(allocation, "srun", "--nodelist=n1", "--nodes=1", "--ntasks=2", "--export=SLURM_CONF", self, traffic)...).finish("rank 1 of 2 on n1")
	slurm("srun", "--ntasks=3", "wrun", "-n", "2", traffic).expect(1, "srun starts 3 tasks")
	slurm("salloc", "--nodelist=n0", "--ntasks=3", ":", "--nodelist=n1", "--ntasks=2", "wrun", traffic).finish("rank 2 of 5 on n0", "rank 4 of 5 on n1")

	// These are meant for the user's own tasks. A node still gets its channel, and all of the job's cores.
	cores := writeTestFile(t, t.TempDir(), "wrun", fmt.Sprintf("#!/bin/sh\necho $SLURM_CPUS_ON_NODE >$0.$SLURMD_NODENAME\nexec %s \"$@\"\n", self))
	slurm(append(allocation, "env", "SRUN_CPUS_PER_TASK=1", "SLURM_TRES_PER_TASK=cpu=1", "SLURM_EXACT=1", "SLURM_LABELIO=1",
		"SLURM_STDINMODE=none", "SLURM_EXPORT_ENV=NONE", "wrun", "--wrun-path", cores, traffic)...).finish("rank 4 of 5 on n1")
	if got, _ := os.ReadFile(cores + ".n0"); string(got) != "3\n" {
		t.Errorf("the node on n0 has %q cores of the job's 3", got)
	}

	log := filepath.Join(t.TempDir(), "log")
	n.launch("env", conf, "sbatch", "--nodes=2", "--ntasks=5", "--export=SLURM_CONF", "--output="+log, "--wrap="+self+" "+traffic).expect(0)
	eventually(t, "the batch job's output", func() bool {
		text, _ := os.ReadFile(log)
		return strings.Contains(string(text), "rank 4 of 5 on n1") && strings.Contains(string(text), "all correct")
	})
}

func testPBS(t *testing.T, traffic string) {
	n := newNetwork(t)
	nodeFile := writeTestFile(t, t.TempDir(), "nodes", fmt.Sprintf("%[1]s\n%[1]s\n%[2]s\n", n.hosts[0], n.hosts[1]))
	n.launch("env", "PBS_NODEFILE="+nodeFile, "wrun", "--launcher", "ip netns exec {host} env", traffic).
		finish("rank 1 of 3 on "+n.hosts[0], "rank 2 of 3 on "+n.hosts[1])
}
