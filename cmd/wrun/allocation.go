package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"

	"wrun/host"
)

// useAllocation takes from Slurm or PBS whatever the command line left open.
func useAllocation(ctx context.Context, c *host.Cluster) error {
	slurmNodes, pbsFile := os.Getenv("SLURM_JOB_NODELIST"), os.Getenv("PBS_NODEFILE")
	switch {
	case c.Nodes > 0:
	case slurmNodes != "":
		return useSlurm(ctx, c, slurmNodes)
	case pbsFile != "" && len(c.Hosts) == 0:
		if err := readHostfile(&c.Hosts, pbsFile); err != nil {
			return fmt.Errorf("PBS_NODEFILE: %w", err)
		}
	}
	return nil
}

func useSlurm(ctx context.Context, c *host.Cluster, nodeList string) error {
	if len(c.Hosts) == 0 {
		var complaint bytes.Buffer
		expand := exec.CommandContext(ctx, "scontrol", "show", "hostnames", nodeList)
		expand.Stderr = &complaint
		names, err := expand.Output()
		if err != nil {
			return fmt.Errorf("list the hosts of the Slurm job (--nodes 1 stays on this one): %w %s", err, bytes.TrimSpace(complaint.Bytes()))
		}
		if c.Hosts, err = slurmHosts(strings.Fields(string(names)), os.Getenv("SLURM_TASKS_PER_NODE")); err != nil {
			return err
		}
	}
	switch {
	case c.Launcher != nil:
	case len(c.Hosts) == 1 && c.Hosts[0].Name == os.Getenv("SLURMD_NODENAME"):
		c.Hosts[0].Name = "localhost" // a batch script already runs there
	default:
		c.Launcher = []string{"srun"}
	}
	return nil
}

var slurmCount = regexp.MustCompile(`^(\d+)(?:\(x(\d+)\))?$`)

// slurmHosts pairs names with counts in Slurm's form, where "2(x3),1" means 2, 2, 2 and 1.
func slurmHosts(names []string, counts string) ([]host.Host, error) {
	mismatch := fmt.Errorf("SLURM_TASKS_PER_NODE=%s does not fit the job's %d hosts", counts, len(names))
	var hosts []host.Host
	for item := range strings.SplitSeq(counts, ",") {
		match := slurmCount.FindStringSubmatch(item)
		if match == nil {
			return nil, mismatch
		}
		slots, _ := strconv.Atoi(match[1])
		repeats, _ := strconv.Atoi(match[2])
		for range max(repeats, 1) {
			if len(hosts) == len(names) {
				return nil, mismatch
			}
			hosts = append(hosts, host.Host{Name: names[len(hosts)], Slots: slots})
		}
	}
	if len(hosts) < len(names) {
		return nil, mismatch
	}
	return hosts, nil
}
