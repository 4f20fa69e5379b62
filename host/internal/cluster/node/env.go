package node

import (
	"slices"
	"strconv"
	"strings"
)

// The names under which Open MPI and MPICH's Hydra tell a process its place in the job.
var (
	rankNames      = []string{"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK"}
	localRankNames = []string{"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_NODE_RANK", "MPI_LOCALRANKID"}
	sizeNames      = []string{"OMPI_COMM_WORLD_SIZE", "OMPI_UNIVERSE_SIZE", "PMI_SIZE"}
	localSizeNames = []string{"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS"}
)

func assign(names []string, value int) []string {
	entries := make([]string, len(names))
	for i, name := range names {
		entries[i] = name + "=" + strconv.Itoa(value)
	}
	return entries
}

// sharedEnv returns the entries that are the same for the node's ranks. Of the user's, the last for a name
// counts, and none can replace one of wrun's.
func (n *Node) sharedEnv() []string {
	taken := map[string]bool{"PWD": true, "HOSTNAME": true}
	for _, name := range slices.Concat(rankNames, localRankNames, localSizeNames) {
		taken[name] = true
	}
	all := slices.Concat(n.spec.Env, assign(sizeNames, len(n.spec.Placement)))
	var env []string
	for _, entry := range slices.Backward(all) {
		if name, _, _ := strings.Cut(entry, "="); !taken[name] {
			taken[name] = true
			env = append(env, entry)
		}
	}
	slices.Reverse(env)
	return env
}

func (r *rank) env() []string {
	return slices.Concat(r.node.env, []string{"HOSTNAME=" + r.node.spec.HostOf(r.id)},
		assign(localSizeNames, r.neighbours()), assign(rankNames, int(r.id)), assign(localRankNames, r.local))
}
