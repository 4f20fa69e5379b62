package coll

import (
	"fmt"
	"hash/crc32"
	"strings"

	"wrun/host/internal/job"
	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/mpi/group"
	"wrun/host/internal/mpi/reduce"
	"wrun/host/internal/sched"
)

// Kind is the pattern of a collective.
type Kind uint8

// The last is wrun's own: Share gives every node each rank's value.
const (
	Barrier Kind = iota
	Bcast
	Gather
	Scatter
	Allgather
	Alltoall
	Reduce
	Allreduce
	ReduceScatter
	Scan
	Exscan
	share
)

func (k Kind) hasRoot() bool { return k == Bcast || k == Gather || k == Scatter || k == Reduce }

func (k Kind) isReduction() bool { return k >= Reduce && k <= Exscan }

// NoRoot is the Root of a call that has none, or whose rank takes no part (MPI_PROC_NULL).
const NoRoot = -1

// Blocks is a buffer with a block for each peer, or a single block if both Stride and List are unset.
type Blocks struct {
	datatype.Buffer     // the first block
	Stride          int // bytes from each block to the next
	List            []datatype.Buffer
}

// At returns the block of a peer, numbered within its own group.
func (b *Blocks) At(peer int) (block datatype.Buffer) {
	b.find(peer, &block)
	return block
}

// find is At without a copy of the result.
func (b *Blocks) find(peer int, block *datatype.Buffer) {
	if b.List != nil {
		*block = b.List[peer]
		return
	}
	*block = b.Buffer
	block.Addr += peer * b.Stride
}

// size returns the bytes of all blocks, for so many peers.
func (b *Blocks) size(peers int) (bytes int) {
	for _, block := range b.List {
		bytes += block.Size()
	}
	switch {
	case b.List != nil || b.Count == 0:
		return bytes
	case b.Stride == 0:
		return b.Size()
	}
	return peers * b.Size()
}

// Label is the MPI call that a collective serves. Only calls with the same label match.
type Label struct {
	Name string
	hash uint32
}

// NewLabel returns the label of a call. A large-count form matches the plain one.
func NewLabel(name string) Label {
	return Label{name, crc32.ChecksumIEEE([]byte(strings.TrimSuffix(name, "_c")))}
}

// Call is one rank's arguments to a collective, checked against its memory.
type Call struct {
	Kind    Kind
	InPlace bool        // Send lies in Recv
	Ordered bool        // Combine does not commute
	Guest   bool        // Combine enters the guest, so only the rank's own task may call it
	Op      int32       // the handle of Combine
	Root    int         // a joint rank
	Combine reduce.Func // nil if the rank has no data
	Unit    int         // the bytes of what it takes one at a time
	Send    Blocks
	Recv    Blocks
	Offset  int // ReduceScatter: where this rank's part starts in the packed result
	Label
	Site job.Site

	share   *shareCall
	keptFor keptFor
	done    sched.Flag // of a started call
	err     error
}

// shareCall is a rank's part in Share.
type shareCall struct {
	value  []byte
	build  func(values [][]byte) any
	result any
}

// identity is equal in calls that can match.
type identity struct {
	hash   uint32
	kind   Kind
	detail int // the root, or the bytes of an allreduce
}

func (c *Call) identity(inter bool) identity {
	id := identity{hash: c.hash, kind: c.Kind}
	switch {
	case inter: // its ranks name a root in different ways
	case c.Kind == Allreduce:
		id.detail = c.Send.Count * c.Send.Type.Size()
	default:
		id.detail = c.Root
	}
	return id
}

// signature is a hash of the identity, so sizes of 1, 2 and 3 do not add up to three times 2.
func (c *Call) signature(t *communicator) uint32 {
	id := c.identity(t.inter())
	number := (uint64(id.hash)<<8|uint64(id.kind))<<24 ^ uint64(id.detail)
	if c.Kind.isReduction() && t.isAlone() { // staged data must have one size
		number += uint64(c.Send.Size()) << 21
	}
	return uint32(group.Mix(number))
}

func (c *Call) String() string {
	if c.Kind == Allreduce {
		return fmt.Sprintf("%s on %d bytes", c.Name, c.Send.Size())
	} else if c.Root == NoRoot {
		return c.Name
	}
	return fmt.Sprintf("%s with root %d", c.Name, c.Root)
}
