package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"

	"wrun/host"
)

// firstSpecialStep is where the numbers of Slurm's own steps start, such as the shell that salloc may open.
const firstSpecialStep = 0xfffffff0

func slurmNumber(name string) int {
	number, _ := strconv.Atoi(os.Getenv(name))
	return number
}

// inStep reports whether wrun runs within a step that srun started.
func inStep() bool {
	return os.Getenv("SLURM_STEP_NODELIST") != "" && slurmNumber("SLURM_STEP_ID") < firstSpecialStep
}

// isTask reports whether srun has started wrun itself, and not a shell or a script that may have more in mind.
func isTask() bool { return inStep() && slurmNumber("SLURM_TASK_PID") == os.Getpid() }

// useSlurm takes the hosts from the step or the job. srun starts wrun once for each task, and those make one job with
// a rank for each task: the first launches it, and for the others this reports false.
func useSlurm(ctx context.Context, job *host.Job) (isLauncher bool, err error) {
	c := &job.Cluster
	tasks := slurmNumber("SLURM_STEP_NUM_TASKS")
	if inStep() && tasks > 1 && len(c.Hosts) == 0 {
		ranks := 0
		for _, p := range job.Programs {
			ranks += p.Ranks
		}
		switch isOneJob := ranks == 0 || ranks == tasks; {
		case isOneJob && slurmNumber("SLURM_PROCID") != 0:
			return false, nil
		case !isOneJob && isTask():
			return false, fmt.Errorf("srun starts %d tasks, and each is a rank, but -n asks for %d: leave out srun or -n, "+
				"or add --nodes 1 to run a job for each task", tasks, ranks)
		}
	}
	if os.Getenv("PATH") == "" { // as under srun --export=NONE
		os.Setenv("PATH", "/usr/local/bin:/usr/bin:/bin")
	}
	if len(c.Hosts) == 0 {
		if c.Hosts, err = allocatedHosts(ctx, c); err != nil {
			return false, err
		}
	}
	// A batch script or a lone task already runs there, with all its cores. One task of several has only its share.
	isHere := len(c.Hosts) == 1 && c.Hosts[0].Name == os.Getenv("SLURMD_NODENAME") && (!inStep() || tasks == 1)
	switch {
	case c.Launcher != nil:
	case isHere:
		c.Hosts[0].Name = "localhost"
	default:
		c.Launcher = []string{"srun"}
	}
	return true, nil
}

// allocatedHosts returns those of the step if there is one, and else those of every component of the job.
// It tells the cluster how to reach each component.
func allocatedHosts(ctx context.Context, c *host.Cluster) ([]host.Host, error) {
	components := slurmNumber("SLURM_HET_SIZE")
	switch {
	case inStep() && components > 1:
		return nil, errors.New("in a heterogeneous job, start wrun without srun: it then uses every component")
	case inStep():
		return hostsNamedBy(ctx, "SLURM_STEP_NODELIST", "SLURM_STEP_TASKS_PER_NODE")
	case components <= 1:
		return hostsNamedBy(ctx, "SLURM_JOB_NODELIST", "SLURM_TASKS_PER_NODE")
	}
	var all []host.Host
	c.LauncherOptions = map[string]string{}
	for component := range components {
		suffix := fmt.Sprint("_HET_GROUP_", component)
		hosts, err := hostsNamedBy(ctx, "SLURM_JOB_NODELIST"+suffix, "SLURM_TASKS_PER_NODE"+suffix)
		if err != nil {
			return nil, err
		}
		for _, h := range hosts {
			c.LauncherOptions[h.Name] = fmt.Sprint("--het-group=", component)
			all = append(all, h)
		}
	}
	return all, nil
}

// hostsNamedBy reads a list of nodes and their numbers of tasks from two variables.
func hostsNamedBy(ctx context.Context, nodes, counts string) ([]host.Host, error) {
	var complaint bytes.Buffer
	expand := exec.CommandContext(ctx, "scontrol", "show", "hostnames", os.Getenv(nodes))
	expand.Stderr = &complaint
	names, err := expand.Output()
	if err != nil {
		return nil, fmt.Errorf("list the hosts of the Slurm job (--nodes 1 stays on this one): %w %s", err, bytes.TrimSpace(complaint.Bytes()))
	}
	return slurmHosts(strings.Fields(string(names)), os.Getenv(counts))
}

var slurmCount = regexp.MustCompile(`^(\d+)(?:\(x(\d+)\))?$`)

// slurmHosts pairs names with counts in Slurm's form, where "2(x3),1" means 2, 2, 2 and 1.
func slurmHosts(names []string, counts string) ([]host.Host, error) {
	mismatch := fmt.Errorf("the tasks per node that Slurm gives, %q, do not fit its %d hosts", counts, len(names))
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
