package launch

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// hostWord in a launcher stands for the host's name.
const hostWord = "{host}"

// hostName admits names, IPv4 and IPv6 addresses and user@host: nothing that a shell would
// interpret or that a command would take for an option.
var hostName = regexp.MustCompile(`^[A-Za-z0-9_:][A-Za-z0-9_.:@%/+-]*$`)

// CheckHostName refuses a name that is not safe to pass to a launcher.
func CheckHostName(name string) error {
	if !hostName.MatchString(name) {
		return fmt.Errorf("%q is not a host name", name)
	}
	return nil
}

// Command says how to start one node process.
type Command struct {
	Host string
	// Launcher is the command that runs another on Host. Empty means that the node runs here.
	Launcher []string
	// Executable is wrun's path on Host. Empty means the path of this program.
	Executable string
}

func (c Command) local() bool { return len(c.Launcher) == 0 }

func (c Command) through(program string) bool {
	return !c.local() && filepath.Base(c.Launcher[0]) == program
}

// needsPulses is false for srun, which forwards no input while its output waits for a reader.
// Slurm ends its steps itself, with the allocation at the latest.
func (c Command) needsPulses() bool { return !c.local() && !c.through("srun") }

// argv returns the command line. The job's own names and arguments never appear in it.
func (c Command) argv() ([]string, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("find wrun's own path: %w", err)
	}
	serve := []string{self, "node"}
	if c.Executable != "" {
		serve[0] = c.Executable
	}
	if c.local() {
		return serve, nil
	}
	if err := CheckHostName(c.Host); err != nil {
		return nil, err
	}
	if _, err := exec.LookPath(c.Launcher[0]); err != nil {
		return nil, fmt.Errorf("cannot start a node on %s: %w", c.Host, err)
	}
	if c.Executable == "" && (c.through("ssh") || c.through("srun")) {
		serve = []string{"/bin/sh", "-c", `[ -x "$0" ] && exec "$0" node; exec wrun node`, self}
	}
	switch {
	case slices.ContainsFunc(c.Launcher, func(word string) bool { return strings.Contains(word, hostWord) }):
		words := slices.Clone(c.Launcher)
		for i, word := range words {
			words[i] = strings.ReplaceAll(word, hostWord, c.Host)
		}
		return append(words, c.forLauncher(serve)...), nil
	case c.through("ssh"):
		return slices.Concat(c.Launcher, []string{"-T", "--", c.Host}, c.forLauncher(serve)), nil
	case c.through("srun"):
		// One task that may use all of the job's cores on the host, and whose output is not held back by line.
		return slices.Concat(c.Launcher, []string{
			"--nodelist=" + c.Host, "--nodes=1", "--ntasks=1", "--ntasks-per-node=1",
			"--whole", "--overlap", "--cpu-bind=none", "--mpi=none", "--unbuffered", "--export=ALL",
		}, serve), nil
	}
	return slices.Concat(c.Launcher, []string{c.Host}, serve), nil
}

// forLauncher quotes words if the launcher hands them to a shell, as ssh does.
func (c Command) forLauncher(words []string) []string {
	if !c.through("ssh") {
		return words
	}
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return quoted
}

// slurmAccess are the variables with which srun finds its cluster and its job.
var slurmAccess = []string{
	"SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_JOB_ID", "SLURM_JOBID", "SLURM_CLUSTER_NAME", "SLURM_WORKING_CLUSTER", "SLURM_JWT",
}

// srunEnvironment leaves out every other variable of Slurm's. srun takes dozens of them for options, and each release adds
// more. They describe the user's tasks, and would give a node one task's cores, or label or cut off its channel.
func srunEnvironment(all []string) []string {
	return slices.DeleteFunc(all, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		isSlurms := strings.HasPrefix(name, "SLURM_") || strings.HasPrefix(name, "SRUN_")
		return isSlurms && !slices.Contains(slurmAccess, name)
	})
}
