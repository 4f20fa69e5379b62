package binding

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"wrun/abi"
	"wrun/host/internal/guest/memory"
	"wrun/host/internal/job"
)

// LastCall describes the MPI call that the rank has ended in, if it has.
// nameOf gives an address as the program would write it, or "".
func (r *Rank) LastCall(nameOf func(addr int) string) (job.Frame, bool) {
	if r.lastCall == nil {
		return job.Frame{}, false
	}
	frame := job.Frame{Function: r.lastCall.Name, Library: true}
	for i, p := range abi.Find(r.lastCall.Name).Params {
		if i == len(r.lastArguments) {
			break
		}
		switch raw := r.lastArguments[i]; {
		case p.Type == "buffer" || p.Type == "pointer" && p.Direction == abi.ByValue:
			frame.Variables = append(frame.Variables, job.Variable{Name: p.Name, Value: showAddress(r.ptr(raw), nameOf)})
		case p.Direction == abi.ByValue && !strings.Contains(p.Type, "_function") && !strings.HasPrefix(p.Type, "argv"):
			frame.Variables = append(frame.Variables, job.Variable{Name: p.Name, Value: r.showValue(p, raw)})
		}
	}
	return frame, true
}

func showAddress(p memory.Ptr, nameOf func(addr int) string) string {
	switch p {
	case 0:
		return "NULL"
	case abi.InPlace:
		return "MPI_IN_PLACE"
	}
	return cmp.Or(nameOf(int(p)), fmt.Sprintf("%#x", uint64(p)))
}

var (
	specialRanks = map[int]string{abi.AnySource: "MPI_ANY_SOURCE", abi.ProcNull: "MPI_PROC_NULL"}
	specialTags  = map[int]string{abi.AnyTag: "MPI_ANY_TAG"}
	// specialValues has the names of some values, by the parameter's.
	specialValues = map[string]map[int]string{
		"source": specialRanks, "dest": {abi.ProcNull: "MPI_PROC_NULL"}, "target_rank": {abi.ProcNull: "MPI_PROC_NULL"},
		"tag": specialTags, "recvtag": specialTags,
		"lock_type": {abi.LockExclusive: "MPI_LOCK_EXCLUSIVE", abi.LockShared: "MPI_LOCK_SHARED"},
	}
)

func (r *Rank) showValue(p abi.Param, raw uint64) string {
	switch {
	case p.Wide():
		return strconv.Itoa(int(raw))
	case p.Type == "Aint":
		return strconv.Itoa(r.aint(raw))
	case !p.PointerSized():
		n := int(int32(raw))
		return cmp.Or(specialValues[p.Name][n], strconv.Itoa(n))
	}
	h := r.handle(raw)
	return cmp.Or(abi.ConstantName(p.Type, int(h)), r.showObject(h), fmt.Sprintf("%#x", uint64(r.ptr(raw))))
}

// showObject gives "" for a handle that is not live.
func (r *Rank) showObject(h handle) string {
	if c := r.comms.find(h); c != nil {
		return cmp.Or(c.name, fmt.Sprintf("a communicator of %d ranks", c.group.Size()))
	}
	if t := r.types.find(h); t != nil {
		return t.String()
	}
	if w := r.wins.find(h); w != nil {
		return cmp.Or(w.name, "a window")
	}
	if g := r.groups.find(h); g != nil {
		return fmt.Sprintf("a group of %d ranks", g.Size())
	}
	switch {
	case r.files.find(h) != nil:
		return "a file"
	case r.ops.find(h) != nil:
		return "an operation of the program's"
	case r.infos.find(h) != nil:
		return "an info object"
	}
	return ""
}
