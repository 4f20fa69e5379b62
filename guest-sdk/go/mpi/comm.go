package mpi

import "wrun/guest-sdk/go/mpi/raw"

// A Comm is a communicator.
type Comm struct{ handle int32 }

// The predefined communicators. Null is what a rank gets from a constructor
// that leaves it out.
var (
	World = Comm{raw.CommWorld}
	Self  = Comm{raw.CommSelf}
	Null  = Comm{raw.CommNull}
)

// Handle returns the communicator as package raw knows it.
func (c Comm) Handle() int32 { return c.handle }

// Rank returns the caller's rank.
func (c Comm) Rank() int { return mustInt(raw.CommRank, c.handle) }

// Size returns the number of ranks, in the local group if there are two.
func (c Comm) Size() int { return mustInt(raw.CommSize, c.handle) }

// Group returns the ranks, of the local group if there are two.
func (c Comm) Group() Group { return Group{int32(mustInt(raw.CommGroup, c.handle))} }

// Abort ends every rank, and makes code the job's exit status.
func (c Comm) Abort(code int) { raw.Abort(c.handle, narrow(code)) }

// Name returns the name by which wrun's messages call the communicator.
func (c Comm) Name() string {
	return mustText(raw.MaxObjectName, func(text *byte, length *int32) int32 { return raw.CommGetName(c.handle, text, length) })
}

// SetName names the communicator on this rank.
func (c Comm) SetName(name string) error { return check(raw.CommSetName(c.handle, cString(name))) }

// Compare compares two communicators.
func (c Comm) Compare(other Comm) (result Comparison) {
	must(raw.CommCompare(c.handle, other.handle, (*int32)(&result)))
	return result
}

func newComm(create func(out *int32) int32) (Comm, error) {
	c := Null
	err := check(create(&c.handle))
	return c, err
}

// Dup returns a communicator of the same ranks whose traffic is apart from c's.
func (c Comm) Dup() (Comm, error) {
	return newComm(func(out *int32) int32 { return raw.CommDup(c.handle, out) })
}

// Split groups the ranks by color and orders them by key. The color [Undefined]
// gives [Null].
func (c Comm) Split(color, key int) (Comm, error) {
	return newComm(func(out *int32) int32 { return raw.CommSplit(c.handle, narrow(color), narrow(key), out) })
}

// SplitShared groups the ranks that can share memory.
func (c Comm) SplitShared(key int) (Comm, error) {
	return newComm(func(out *int32) int32 {
		return raw.CommSplitType(c.handle, raw.CommTypeShared, narrow(key), raw.InfoNull, out)
	})
}

// Create returns a communicator of a group. All of c's ranks call it.
func (c Comm) Create(g Group) (Comm, error) {
	return newComm(func(out *int32) int32 { return raw.CommCreate(c.handle, g.handle, out) })
}

// CreateGroup is like Create, but only the group's members call it.
func (c Comm) CreateGroup(g Group, tag int) (Comm, error) {
	return newComm(func(out *int32) int32 { return raw.CommCreateGroup(c.handle, g.handle, narrow(tag), out) })
}

// Join returns an intercommunicator between c and another group, whose leader
// is the rank remoteLeader of peer.
func (c Comm) Join(leader int, peer Comm, remoteLeader, tag int) (Comm, error) {
	return newComm(func(out *int32) int32 {
		return raw.IntercommCreate(c.handle, narrow(leader), peer.handle, narrow(remoteLeader), narrow(tag), out)
	})
}

// Merge makes one group of an intercommunicator's two. The high one comes last.
func (c Comm) Merge(high bool) (Comm, error) {
	return newComm(func(out *int32) int32 { return raw.IntercommMerge(c.handle, flag(high), out) })
}

// IsInter reports whether c joins two groups.
func (c Comm) IsInter() bool { return mustInt(raw.CommTestInter, c.handle) != 0 }

// Peers returns how many ranks c can address: its size, or that of its remote
// group if it has one.
func (c Comm) Peers() int {
	if c.IsInter() {
		return mustInt(raw.CommRemoteSize, c.handle)
	}
	return c.Size()
}

// Free releases the communicator.
func (c *Comm) Free() error { return check(raw.CommFree(&c.handle)) }
