// Package job holds the plain data that describes a run and its outcome.
// Every layer may import it, and all of it can travel between processes.
package job

import "fmt"

// Rank is a rank in MPI_COMM_WORLD.
type Rank int32

// Thread numbers the threads of a rank. That of main is 0.
type Thread int32

// MaxThreads is the most threads that a rank may have at a time.
const MaxThreads = 1024

// Name says "rank 3", or "rank 3 thread 1".
func (t Thread) Name(rank Rank) string { return fmt.Sprint("rank ", rank, t.Suffix()) }

// Suffix is what follows the name of the thread's rank.
func (t Thread) Suffix() string {
	if t == 0 {
		return ""
	}
	return fmt.Sprint(" thread ", t)
}

// NodeID numbers the node processes of a job from 0.
type NodeID int32

// Site is the place of a call in a rank's module: an offset in the original code section, or 0 if unknown.
type Site uint32

// Program is one module and the number of consecutive ranks that run it.
type Program struct {
	Name   string // argv[0]
	Module []byte
	Args   []string
	Ranks  int
}

// Grant gives every rank a folder of the host.
type Grant struct {
	Host     string
	Guest    string
	ReadOnly bool
}

// Spec is everything that a node needs to run its share of a job.
type Spec struct {
	Programs         []Program
	Placement        []NodeID // by rank
	Hosts            []string // by node: what MPI_Get_processor_name and gethostname return
	Env              []string // KEY=VALUE, the same for every rank
	Withheld         []string // names of variables that the user has set, and the ranks do not get
	Grants           []Grant
	Limits           Limits
	ListCalls        bool
	ShareAcrossHosts bool
	Check            bool
	Trace            bool
	Profile          bool
	Seed             *uint64  // nil in an ordinary run
	Machine          *Machine // nil unless a seeded run has a cost model
	Confine          bool     // each node has the kernel confine its process
}

// ProgramOf returns the index in Programs of the program that rank runs.
func (s *Spec) ProgramOf(rank Rank) int {
	left := int(rank)
	for i, p := range s.Programs {
		if left < p.Ranks {
			return i
		}
		left -= p.Ranks
	}
	return len(s.Programs) - 1
}

// ProcessOf returns the node whose process runs a rank. The nodes of a seeded job are simulated, all in that of node 0.
func (s *Spec) ProcessOf(rank Rank) NodeID {
	if s.Seed != nil {
		return 0
	}
	return s.Placement[rank]
}

// HostOf returns the name of a rank's node.
func (s *Spec) HostOf(rank Rank) string { return s.Hosts[s.Placement[rank]] }
