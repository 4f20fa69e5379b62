package main

import (
	"fmt"
	"os"
	"strings"

	"wrun/host"
	"wrun/internal/quantity"
)

// flag is one flag, under all its spellings. Each may be typed with one dash or two.
type flag struct {
	names      string // the first is wrun's own
	values     string // their names in the help; two reach set as FIRST=SECOND
	help       string // empty leaves the flag out of the help
	perProgram bool   // it may first be given after a colon
	instead    string // advice for one who gives a program its own, if there is more to say than to move it
	set        func(o *options, value string) error
}

func (f *flag) name() string { return strings.Fields(f.names)[0] }

const (
	ownVariables = "put it before the first, or give this program an argument"
	ownHosts     = "before the first, list all hosts in the order of their ranks, as in -H a:1,b:4"
)

// sections are the flags, as the help groups them.
var sections = []struct {
	title string
	flags []flag
}{
	{"Ranks", []flag{
		{names: "n np c", values: "N", help: "run N ranks (default: one a slot, or 1)", perProgram: true,
			set: func(o *options, v string) error { return o.setRanks(v) }},
		{names: "dir", values: "HOST[:GUEST][:ro]", help: "grant a folder; with none, a rank has no files",
			set: func(o *options, v string) error { return parseGrant(&o.job.Grants, v) }},
		{names: "x", values: "NAME[=VALUE]", help: "pass on or set an environment variable", instead: ownVariables, set: exportVariable},
		{names: "genv env", values: "NAME VALUE", instead: ownVariables, set: exportVariable},
		{names: "genvlist envlist", values: "NAMES", set: exportVariables},
		{names: "genvall envall", set: func(o *options, _ string) error {
			o.job.Env = append(os.Environ(), o.job.Env...)
			return nil
		}},
		{names: "wdir wd", values: "DIR", help: "run in this working directory",
			set: func(o *options, v string) error { o.workDir = v; return nil }},
	}},
	{"Limits", []flag{
		{names: "timeout", values: "10s", help: "end the job after this long",
			set: func(o *options, v string) error { return quantity.ParseDuration(&o.job.Limits.Timeout, v) }},
		{names: "memory", values: "256M", help: "most memory for a rank",
			set: func(o *options, v string) error { return quantity.ParseSize(&o.job.Limits.Memory, v) }},
		{names: "max-steps", values: "N", help: "most steps for a rank, about one an instruction",
			set: func(o *options, v string) error { return quantity.ParseSteps(&o.job.Limits.Steps, v) }},
		{names: "max-output", values: "1M", help: "most output for the job",
			set: func(o *options, v string) error { return quantity.ParseSize(&o.job.Limits.Output, v) }},
		{names: "max-write", values: "1G", help: "most bytes that a rank may write to files",
			set: func(o *options, v string) error { return quantity.ParseSize(&o.job.Limits.Write, v) }},
		{names: "no-confine", help: "leave Landlock and seccomp off",
			set: func(o *options, _ string) error { o.unconfined = true; return nil }},
	}},
	{"Output", []flag{
		{names: "l prepend-rank", help: "start each line with [RANK]",
			set: label(func(rank, _ int) string { return fmt.Sprintf("[%d] ", rank) })},
		{names: "tag-output", help: "start each line with [1,RANK]<stdout>: or <stderr>:",
			set: label(func(rank, fd int) string { return fmt.Sprintf("[1,%d]<%s>:", rank, streamNames[fd]) })},
		{names: "summary", values: "FILE", help: "write the verdict and each rank's outcome as JSON",
			set: func(o *options, v string) error { o.summary = v; return nil }},
	}},
	{"Debugging", []flag{
		{names: "check", help: "look for races, memory errors, wrong buffers and mismatched calls",
			set: func(o *options, _ string) error { o.job.Check = true; return nil }},
		{names: "seed", values: "N", help: "run repeatably: N fixes the schedule, clocks and random numbers",
			set: func(o *options, v string) error { return parseSeed(&o.job.Seed, v) }},
		{names: "explore", values: "K", help: "try K seeds, and stop at the first that fails",
			set: func(o *options, v string) error { return parseCount(&o.explore, v) }},
	}},
	{"Performance", []flag{
		{names: "simulate", values: "MACHINE", help: "keep the time of a cluster: " + host.MachineNames + " or a TOML file",
			set: func(o *options, v string) error { return readMachine(&o.job.Machine, v) }},
		{names: "report", values: "FILE", help: "write an HTML page of the timeline, findings and profile",
			set: func(o *options, v string) error { o.report = v; return nil }},
		{names: "source", values: "PATH", help: "let the report quote this source file or folder",
			set: func(o *options, v string) error { o.sources = append(o.sources, v); return nil }},
		{names: "trace", values: "FILE", help: "write a timeline as JSON for Perfetto",
			set: func(o *options, v string) error { o.trace = v; return nil }},
		{names: "profile", values: "FILE", help: "write steps and waiting by line and rank, for go tool pprof",
			set: func(o *options, v string) error { o.profile = v; return nil }},
		{names: "csv", values: "FILE", set: setCSV},
	}},
	{"Nodes", []flag{
		{names: "nodes", values: "K", help: "run K nodes on this machine: processes, or simulated under a seed",
			set: func(o *options, v string) error { return parseCount(&o.job.Cluster.Nodes, v) }},
		{names: "hosts host H", values: "a:2,b", help: "run on these hosts, with so many slots, through ssh", instead: ownHosts,
			set: func(o *options, v string) error { return parseHostList(&o.listed, v) }},
		{names: "hostfile machinefile f", values: "FILE", help: "read the hosts from a file", instead: ownHosts,
			set: func(o *options, v string) error { return readHostfile(&o.filed, v) }},
		{names: "ppn N npernode perhost", values: "N", help: "give every node N slots",
			set: func(o *options, v string) error { return parseCount(&o.job.Cluster.RanksPerNode, v) }},
		{names: "pernode", set: func(o *options, _ string) error { o.job.Cluster.RanksPerNode = 1; return nil }},
		{names: "map-by", values: "node", help: "deal ranks to nodes in turn, instead of in blocks",
			set: func(o *options, v string) error { return parseMapping(&o.job.Cluster, v) }},
		{names: "bynode rr", set: func(o *options, _ string) error { o.job.Cluster.RoundRobin = true; return nil }},
		{names: "launcher", values: "CMD", help: "start nodes with CMD HOST wrun node; {host} moves the name",
			set: func(o *options, v string) error { return parseLauncher(&o.job.Cluster.Launcher, v) }},
		{names: "wrun-path", values: "PATH", help: "where wrun is on the hosts",
			set: func(o *options, v string) error { o.job.Cluster.Executable = v; return nil }},
		{names: "iface", values: "NAME|SUBNET", help: "use this network between hosts",
			set: func(o *options, v string) error { o.job.Cluster.Interface = v; return nil }},
		{names: "ports", values: "FIRST-LAST", help: "listen on a UDP port in this range",
			set: func(o *options, v string) error { return parsePorts(&o.job.Cluster, v) }},
		{names: "share-across-hosts", help: "let a shared window span nodes",
			set: func(o *options, _ string) error { o.job.ShareAcrossHosts = true; return nil }},
	}},
	{"Other", []flag{
		{names: "help h", help: "print this", perProgram: true, set: func(o *options, _ string) error { o.help = true; return nil }},
		{names: "version V", help: "print wrun's version", set: func(o *options, _ string) error { o.version = true; return nil }},

		// These tune things that wrun does not have, or ask for what it does anyway.
		{names: "oversubscribe allow-run-as-root use-hwthread-cpus report-bindings bind-to-core bind-to-socket " +
			"bind-to-none bycore byslot bysocket genvnone envnone q quiet"},
		{names: "bind-to binding rank-by prefix cpus-per-proc cpus-per-rank", values: "VALUE"},
		{names: "mca gmca omca pmixmca prtemca", values: "NAME VALUE"},
	}},
}

var streamNames = [...]string{1: "stdout", 2: "stderr"}

func label(prefix func(rank, fd int) string) func(*options, string) error {
	return func(o *options, _ string) error {
		o.job.Label = prefix
		return nil
	}
}

// exportVariable takes NAME=VALUE, or a NAME whose value here is passed on if it has one.
func exportVariable(o *options, entry string) error {
	name, value, set := strings.Cut(entry, "=")
	if name == "" {
		return fmt.Errorf("%q names no variable", entry)
	}
	if !set {
		value, set = os.LookupEnv(name)
	}
	if set {
		o.job.Env = append(o.job.Env, name+"="+value)
	}
	return nil
}

func exportVariables(o *options, names string) error {
	for name := range strings.SplitSeq(names, ",") {
		if err := exportVariable(o, name); err != nil {
			return err
		}
	}
	return nil
}

// parseMapping takes what matters of Open MPI's --map-by. Mappings within a node mean nothing here.
func parseMapping(c *host.Cluster, text string) error {
	parts := strings.Split(strings.ToLower(text), ":")
	if parts[0] != "ppr" {
		c.RoundRobin = parts[0] == "node"
		return nil
	}
	if len(parts) < 3 || parts[2] != "node" {
		return fmt.Errorf("wrun counts ranks by node only: write ppr:N:node, not %q", text)
	}
	return parseCount(&c.RanksPerNode, parts[1])
}
