package job

import "time"

// Machine is the cost model of a simulated run.
type Machine struct {
	Name         string
	Cores        int     // of a node; 0 means as many as are wanted
	RanksPerNode int     // unless the job says how many nodes it has; 0 means one a core
	Speed        float64 // of a core, in steps a second
	Within       Channel // between two ranks of one node
	Between      Channel // between nodes
}

// Channel says what a message costs.
type Channel struct {
	Latency   time.Duration // from one side to the other
	Overhead  time.Duration // for which it keeps each side's core busy
	Bandwidth float64       // in bytes a second; 0 means no limit
}
