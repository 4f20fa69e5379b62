package host

import (
	"fmt"
	"strings"
	"testing"

	"wrun/host/internal/job"
)

// placed describes where a cluster puts ranks: each rank's node, then each node's launcher and name.
func placed(c Cluster, ranks int) string {
	spec := &job.Spec{Placement: make([]job.NodeID, ranks), Hosts: []string{"here"}}
	commands, err := c.place(spec)
	if err != nil {
		return err.Error()
	}
	text := fmt.Sprint(spec.Placement)
	for id, command := range commands {
		text += " " + strings.Join(append(command.Launcher, spec.Hosts[id]), ":")
	}
	return text
}

func TestPlacement(t *testing.T) {
	for _, test := range []struct {
		cluster Cluster
		ranks   int
		want    string
	}{
		{Cluster{}, 3, "[0 0 0]"},
		{Cluster{Nodes: 2}, 1, "[0]"},
		{Cluster{Hosts: []Host{{"localhost", 2}}}, 3, "[0 0 0]"},
		{Cluster{Nodes: 3}, 7, "[0 0 0 1 1 2 2] here-node0 here-node1 here-node2"},
		{Cluster{Nodes: 5}, 2, "[0 1] here-node0 here-node1"},
		{Cluster{Nodes: 2, RoundRobin: true}, 5, "[0 1 0 1 0] here-node0 here-node1"},
		{Cluster{Hosts: []Host{{"a", 0}, {"me@b", 0}}}, 4, "[0 0 1 1] ssh:a ssh:b"},
		{Cluster{Hosts: []Host{{"a", 2}, {"localhost", 0}}}, 5, "[0 0 1 0 0] ssh:a localhost"},
		{Cluster{Hosts: []Host{{"a", 4}, {"b", 4}}}, 3, "[0 0 0] ssh:a"},
		{Cluster{Hosts: []Host{{"a", 0}, {"b", 0}, {"A", 0}}}, 3, "[0 0 1] ssh:a ssh:b"},
		{Cluster{Hosts: []Host{{"a", 9}, {"b", 9}}, RanksPerNode: 1, Launcher: []string{"srun"}}, 2, "[0 1] srun:a srun:b"},
		{Cluster{Hosts: []Host{{"a", 3}, {"b", 1}}, RoundRobin: true}, 4, "[0 1 0 0] ssh:a ssh:b"},
		{Cluster{Hosts: []Host{{"a", 1}, {"b", 1}}, MaxSlots: map[string]int{"a": 1}}, 4, "[0 1 1 1] ssh:a ssh:b"},
		{Cluster{Hosts: []Host{{"a", 0}, {"b", 0}}, MaxSlots: map[string]int{"a": 1}}, 4, "[0 1 1 1] ssh:a ssh:b"},
		{Cluster{Hosts: []Host{{"a", 1}}, MaxSlots: map[string]int{"a": 2}}, 3, "the job has 3 ranks, and the hosts' max_slots allow only 2"},
		{Cluster{Hosts: []Host{{"-oProxyCommand=x", 0}}}, 1, `"-oProxyCommand=x" is not a host name`},
		{Cluster{Hosts: []Host{{"a;b", 0}}}, 1, `"a;b" is not a host name`},
		{Cluster{Nodes: MaxNodes + 1}, 1, "a job can have from 1 to 1024 nodes, or 1048576 simulated ones, not 1025"},
	} {
		if got := placed(test.cluster, test.ranks); got != test.want {
			t.Errorf("%d ranks on %+v:\ngot  %s\nwant %s", test.ranks, test.cluster, got, test.want)
		}
	}
}
