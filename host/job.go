package host

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"wrun/host/internal/job"
	"wrun/host/internal/tools/check"
	"wrun/internal/folders"
	"wrun/internal/prelude"
)

// MaxRanks is the most ranks that a job may have.
const MaxRanks = 1 << 20

// seededHost is the name of the host in a seeded job.
const seededHost = "localhost"

// Job describes one run.
type Job struct {
	// Programs are numbered into MPI_COMM_WORLD in order. Most jobs have one.
	Programs []Program
	// Env holds KEY=VALUE for every rank. wrun adds HOSTNAME, PWD, PMI_RANK and their kin.
	Env []string
	// Withheld names the variables that the user has set and the ranks do not get. A rank that looks for one causes a notice.
	Withheld []string
	// Grants never reach CacheDir, wrun's own caches and toolchain, or this executable.
	Grants []Grant
	Limits Limits
	// Cluster says where the ranks run: by default, in this process.
	Cluster Cluster

	// Stdin goes to rank 0, and is read only when that rank asks. Nil is empty. A Read that is still
	// blocked when the job ends is left behind, and what it returns is dropped.
	Stdin io.Reader
	// Stdout and Stderr receive the ranks' lines from one goroutine. Nil discards them.
	// A terminal gets only those escape sequences that draw.
	Stdout, Stderr io.Writer
	// Notices has wrun name on Stderr, at once, each file or variable that a rank is refused.
	// Otherwise they are named in the message of a job that fails. They are findings either way.
	Notices bool
	// Label, if set, gives the text to put before each line of a rank's stdout (fd 1) or stderr (fd 2).
	Label func(rank, fd int) string

	// CacheDir keeps compiled modules between runs: see [DefaultCacheDir]. Empty means no cache.
	CacheDir string
	// Cores is how many ranks of a node may compute at once. Zero means GOMAXPROCS.
	Cores int
	// ShareAcrossHosts lets a shared window span nodes.
	ShareAcrossHosts bool

	// ListCalls fills in RankResult.Calls. One-sided calls then always go through the host.
	ListCalls bool

	// Check looks for races and other faults, and gives the verdict Check if it finds any.
	// Standard sends then wait for their receives.
	Check bool
	// Seed, if set, makes the run repeatable: it fixes the schedule, clocks and random numbers, and delays one-sided
	// operations as far as MPI allows. The job uses one core, and its nodes are simulated in this process.
	Seed *uint64
	// Machine, if set, puts a price on communication, and has things happen in the order of simulated time.
	// It implies a Seed of 1, and says how many nodes the job has unless Cluster does.
	Machine *Machine
	// Profile records where the ranks take their steps and where they wait, for [Result.WriteProfile] and the report.
	// A seeded job then has a [Result.CriticalPath].
	Profile bool
	// Trace records what the ranks do and when, for [Result.WriteTrace] and [Result.WriteReport].
	Trace bool
	// Confine has Linux confine each process that runs ranks to the job's grants, with Landlock and seccomp.
	// On one node that is the caller's process, and for good: it keeps the files that it has open, but can
	// open no others, make no socket and start no program. The wrun command sets this.
	Confine bool
}

// Program is a module and the ranks that run it.
type Program struct {
	Name   string // argv[0], and the module's name in messages
	Module []byte // a WASI command, as built by `wrun cc` or GOOS=wasip1
	Args   []string
	Ranks  int
}

// Grant gives every rank a folder of the host, and all that is below it.
type Grant struct {
	Host string
	// Guest is where the ranks find the folder. Empty means under the same names as on the host,
	// whether absolute or relative to the working directory.
	Guest    string
	ReadOnly bool
}

// Limits end a runaway job, each with its own verdict. Zero means no limit.
type Limits struct {
	Timeout time.Duration // from the call of Run
	Memory  uint64        // bytes a rank: its linear memory and what the host holds for it
	Steps   uint64        // a rank; a step is about one WebAssembly instruction
	Output  uint64        // bytes of stdout and stderr, for the whole job
	Write   uint64        // bytes that a rank may write to files; a new file or folder counts 4 KiB
}

// DefaultCacheDir returns the folder that the wrun command keeps compiled modules in,
// or "" if the user has no cache directory.
func DefaultCacheDir() string {
	dir, err := folders.Cache()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "modules")
}

// spec checks the job and describes it for the nodes, with every rank on node 0.
func (j *Job) spec() (*job.Spec, error) {
	if len(j.Programs) == 0 {
		return nil, errors.New("the job has no program")
	}
	l := j.Limits
	spec := &job.Spec{
		Env:              j.Env,
		Withheld:         j.Withheld,
		ListCalls:        j.ListCalls,
		ShareAcrossHosts: j.ShareAcrossHosts,
		Check:            j.Check,
		Trace:            j.Trace,
		Profile:          j.Profile,
		Seed:             j.Seed,
		Machine:          j.Machine,
		Confine:          j.Confine,
		Limits:           job.Limits{Memory: l.Memory, Steps: l.Steps, Output: l.Output, Write: l.Write},
	}
	ranks := 0
	for _, p := range j.Programs {
		if p.Ranks < 1 {
			return nil, fmt.Errorf("%s needs at least one rank, not %d", p.Name, p.Ranks)
		}
		if p.Ranks > MaxRanks-ranks {
			return nil, fmt.Errorf("a job can have at most %d ranks", MaxRanks)
		}
		ranks += p.Ranks
		p.Module = prelude.Skip(p.Module)
		spec.Programs = append(spec.Programs, job.Program(p))
	}
	if j.Check && ranks > check.MaxRanks {
		return nil, fmt.Errorf("a checked job can have at most %d ranks, not %d", check.MaxRanks, ranks)
	}
	for _, entry := range j.Env {
		if strings.Index(entry, "=") < 1 {
			return nil, fmt.Errorf("the environment entry %q is not KEY=VALUE", entry)
		}
	}
	for _, g := range j.Grants {
		spec.Grants = append(spec.Grants, job.Grant(g))
	}
	spec.Placement = make([]job.NodeID, ranks)
	if j.Machine != nil {
		if err := checkMachine(j.Machine); err != nil {
			return nil, err
		}
		spec.Seed = cmp.Or(j.Seed, new(uint64(1)))
	}
	if spec.Seed != nil {
		spec.Hosts = []string{seededHost}
		return spec, nil
	}
	name, err := os.Hostname()
	if err != nil {
		return nil, fmt.Errorf("find this host's name: %w", err)
	}
	spec.Hosts = []string{name}
	return spec, nil
}
