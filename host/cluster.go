package host

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"wrun/host/internal/cluster/launch"
	"wrun/host/internal/job"
	"wrun/host/internal/transport/mesh"
)

// MaxNodes is the most node processes that a job may have. Each is connected to all the others.
const MaxNodes = 1024

// Cluster says where a job's ranks run. The zero value runs them all in the calling process.
//
// Any other node is a process started as "EXECUTABLE node", which must call [ServeNode].
type Cluster struct {
	// Nodes runs this many node processes on this machine, which listen on loopback only. A seeded job simulates them.
	Nodes int
	// Hosts runs one node on each host that gets a rank. Entries with the same name add up.
	Hosts []Host
	// MaxSlots gives, by name, the most ranks that a host gets, however many the job has.
	MaxSlots map[string]int
	// RanksPerNode, if not zero, replaces the slots of every node.
	RanksPerNode int
	// RoundRobin deals ranks to the nodes in turn, instead of in blocks.
	RoundRobin bool

	// Launcher runs a command on a host. It is followed by the host's name, unless a word has
	// "{host}" in it, and then by the command. ssh and srun get the arguments that they need.
	// Nil means ssh for other hosts, and no launcher for this one.
	Launcher []string
	// LauncherOptions gives, by name, one more word of Launcher for a host.
	LauncherOptions map[string]string
	// Executable is the path of wrun on the hosts. Empty means the path that this program has here or,
	// through ssh and srun, "wrun" on the host's PATH if there is nothing at that path.
	Executable string

	// Interface is the name of the network interface to use, or a subnet such as 10.1.0.0/16.
	// Empty means whichever works.
	Interface string
	// FirstPort and LastPort bound each node's one UDP port. Zero means any.
	FirstPort, LastPort uint16
}

// Host is a machine and the number of ranks that it takes.
//
// Ranks fill each host's slots in order, and start again from the first host if there are more.
// If no host has slots, ranks are spread evenly; if only some have, the others have one.
type Host struct {
	Name  string
	Slots int
}

func (c *Cluster) most(h Host) int {
	return min(cmp.Or(max(c.MaxSlots[h.Name], 0), MaxRanks), MaxRanks)
}

// Slots returns the number of ranks that fill the cluster once.
func (c *Cluster) Slots() (int, error) {
	hosts, err := c.hosts()
	if err != nil {
		return 0, err
	}
	total := 0
	for _, h := range hosts {
		total += min(max(h.Slots, 1), c.most(h))
	}
	return total, nil
}

// hosts checks the cluster and returns one entry for each node that it could have. This machine has no name.
func (c *Cluster) hosts() ([]Host, error) {
	switch {
	case c.Nodes != 0 && len(c.Hosts) > 0:
		return nil, errors.New("a job runs either on nodes of this machine (--nodes) or on hosts, not both")
	case c.Nodes < 0 || c.Nodes > MaxRanks:
		return nil, c.tooManyNodes()
	case c.FirstPort > c.LastPort || c.FirstPort == 0 && c.LastPort != 0:
		return nil, fmt.Errorf("%d-%d is not a range of ports", c.FirstPort, c.LastPort)
	}
	var hosts []Host
	if len(c.Hosts) == 0 {
		hosts = make([]Host, max(c.Nodes, 1))
	}
	index := map[string]int{}
	for _, h := range c.Hosts {
		if err := launch.CheckHostName(h.Name); err != nil {
			return nil, err
		}
		if h.Slots < 0 || h.Slots > MaxRanks {
			return nil, fmt.Errorf("%s cannot have %d slots", h.Name, h.Slots)
		}
		if i, seen := index[strings.ToLower(h.Name)]; seen {
			hosts[i].Slots = max(hosts[i].Slots, 1) + max(h.Slots, 1)
			continue
		}
		index[strings.ToLower(h.Name)] = len(hosts)
		hosts = append(hosts, h)
	}
	if c.RanksPerNode > 0 {
		for i := range hosts {
			hosts[i].Slots = c.RanksPerNode
		}
	}
	return hosts, nil
}

func (c *Cluster) tooManyNodes() error {
	return fmt.Errorf("a job can have from 1 to %d nodes, or %d simulated ones, not %d", MaxNodes, MaxRanks, c.Nodes)
}

// on returns the cluster that so many ranks take on a machine, unless c has its own nodes.
func (c Cluster) on(m *Machine, ranks int) Cluster {
	if m == nil || c.Nodes != 0 || len(c.Hosts) > 0 {
		return c
	}
	c.RanksPerNode = cmp.Or(c.RanksPerNode, m.RanksPerNode, m.Cores, ranks)
	c.Nodes = (ranks + c.RanksPerNode - 1) / c.RanksPerNode
	return c
}

// place fills in where the spec's ranks run, and returns how to start each node.
// It returns no commands if the job can stay in this process.
func (c *Cluster) place(spec *job.Spec) ([]launch.Command, error) {
	hosts, err := c.hosts()
	if err != nil {
		return nil, err
	}
	isSimulated := spec.Seed != nil
	if c.Nodes > MaxNodes && !isSimulated {
		return nil, c.tooManyNodes()
	}
	room := 0
	for _, h := range hosts {
		room += c.most(h)
	}
	if len(spec.Placement) > room {
		return nil, fmt.Errorf("the job has %d ranks, and the hosts' max_slots allow only %d", len(spec.Placement), room)
	}
	hosts = hosts[:c.deal(spec.Placement, hosts)]
	if len(hosts) > MaxNodes && !isSimulated {
		return nil, fmt.Errorf("a job can have at most %d nodes, not %d", MaxNodes, len(hosts))
	}
	machine := spec.Hosts[0]
	commands := make([]launch.Command, len(hosts))
	names := make([]string, len(hosts))
	for id, h := range hosts {
		commands[id].Host = h.Name
		names[id] = h.Name[strings.LastIndex(h.Name, "@")+1:]
		switch {
		case h.Name == "":
			// Programs tell nodes apart by name.
			names[id] = fmt.Sprintf("%s-node%d", machine, id)
		case c.Launcher != nil:
			commands[id].Launcher = c.Launcher
			commands[id].Executable = c.Executable
			if option, ok := c.LauncherOptions[h.Name]; ok {
				commands[id].Launcher = append(slices.Clone(c.Launcher), option)
			}
		case !isThisMachine(h.Name):
			commands[id].Launcher = []string{"ssh"}
			commands[id].Executable = c.Executable
		}
	}
	if len(commands) == 1 && len(commands[0].Launcher) == 0 {
		return nil, nil
	}
	spec.Hosts = names
	if isSimulated && slices.ContainsFunc(commands, func(c launch.Command) bool { return len(c.Launcher) > 0 }) {
		return nil, errors.New("--seed, --explore and --simulate run on this machine alone: instead of hosts, give --nodes K to simulate them")
	}
	if isSimulated {
		return nil, nil
	}
	return commands, nil
}

// deal gives each rank a node, and returns how many nodes got one. They are the first so many.
func (c *Cluster) deal(placement []job.NodeID, hosts []Host) int {
	counted := false
	for _, h := range hosts {
		counted = counted || h.Slots > 0
	}
	room := make([]int, len(hosts))
	dealt := make([]int, len(hosts))
	used := 0
	for rank := 0; rank < len(placement); {
		left := 0
		for id, h := range hosts {
			room[id] = max(h.Slots, 1)
			if !counted {
				room[id] = (len(placement) + len(hosts) - 1 - id) / len(hosts)
			}
			if !counted && rank > 0 { // hosts that are full have left some over
				room[id] = 1
			}
			room[id] = min(room[id], c.most(h)-dealt[id])
			left += room[id]
		}
		for id := 0; left > 0 && rank < len(placement); {
			if room[id] > 0 {
				placement[rank], used = job.NodeID(id), max(used, id+1)
				rank = rank + 1
				left = left - 1
				room[id] = room[id] - 1
				dealt[id]++
			}
			if room[id] == 0 || c.RoundRobin {
				id = (id + 1) % len(hosts)
			}
		}
	}
	return used
}

func (c *Cluster) binding() mesh.Binding {
	binding := mesh.Binding{Interface: c.Interface, FirstPort: c.FirstPort, LastPort: c.LastPort}
	if len(c.Hosts) == 0 {
		binding.Interface = mesh.Loopback
	}
	return binding
}

func isThisMachine(name string) bool {
	machine, _ := os.Hostname()
	short, _, _ := strings.Cut(machine, ".")
	for _, own := range []string{"localhost", "127.0.0.1", "::1", machine, short} {
		if strings.EqualFold(name, own) {
			return true
		}
	}
	return false
}
