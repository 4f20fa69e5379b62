package mpi

import (
	"wrun/abi"
	"wrun/host/internal/group"
	"wrun/host/internal/info"
)

func (r *Rank) group(h handle) *group.Group {
	if h == abi.GroupEmpty {
		return group.Empty
	}
	return r.groups.get(r, h)
}

func (r *Rank) addGroup(g *group.Group) handle {
	if g.Size() == 0 {
		return abi.GroupEmpty
	}
	return r.groups.add(r, g)
}

// hints returns an info argument that may be MPI_INFO_NULL, as nil.
func (r *Rank) hints(h handle) *info.Info {
	if h == abi.InfoNull || h == abi.InfoEnv {
		return nil
	}
	return r.infos.get(r, h)
}
