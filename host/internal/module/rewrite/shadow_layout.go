package rewrite

import (
	"math"

	"wrun/host/internal/module/wasm"
)

// A checked module has a shadow: a byte for each byte of its memory, which is 0 if any access to that is unremarkable.
// The shadow lies in the same linear memory, ShadowAt bytes further on, and that memory ends where the shadow does:
//
//	0          the rank's own memory, of some size
//	LogAt      the log of accesses to watched bytes
//	ShadowAt   the shadow, of that size
//
// Each access first loads its shadow, which is in bounds only if the access is in the rank's own memory.
const (
	// ShadowAt is below 2 GiB, so that it fits the displacement of an x86 instruction.
	ShadowAt = 0x7000_0000
	// MaxCheckedSize is the most memory that a checked rank can have.
	MaxCheckedSize = LogLengthAt

	LogLengthAt = ShadowAt - pageSize // a u32, in bytes
	LogAt       = LogLengthAt + EntrySize
	LogSize     = 1024 * EntrySize // stays in the first-level cache
	EntrySize   = 16

	// LocalGuard is the size of the zone on each side of a local variable that is in memory.
	LocalGuard = 32

	pageSize    = 1 << 16
	shadowPages = ShadowAt / pageSize
)

// The bits of a shadow byte.
const (
	Unset     = 0x01 // nothing has been stored in the byte,
	Carried   = 0x02 // or only a copy of an unset one, whose origin the host has noted
	Dead      = 0x04 // it is in a frame that has returned, unless the stack has grown over it again
	Forbidden = 0x40 // it is in a guard zone or a freed block
	Watched   = 0x80 // MPI has a part in it, so accesses go to the log
)

// EveryByte times some bits has them in each byte of a word.
const EveryByte = 0x0101_0101_0101_0101

func inEveryByte(bits uint8) int64 { return int64(EveryByte * uint64(bits)) }

// What a checked module imports and exports besides.
const (
	CheckName    = "check"         // (Request, a, b, c, Probe) -> i64; the first is an i32, and the rest are i64
	CallerExport = "wrun.caller"   // mutable i32: the site of the user's latest call into a library
	TicksExport  = "wrun.ticks"    // mutable i32: see Walk
	ResultExport = "wrun.returned" // mutable i32: the Origin of the latest call's result, which an import may set
)

var checkType = wasm.FuncType{
	Params:  []wasm.ValueType{wasm.I32, wasm.I64, wasm.I64, wasm.I64, wasm.I64},
	Results: []wasm.ValueType{wasm.I64},
}

// Request says why a module calls CheckName. A guest can make any request with any arguments.
type Request uint32

// The first ones come from the SDK, whose check.h describes them. The arguments of the others are given here.
const (
	IsChecked Request = iota
	Allocated
	AllocatedZeros
	Freed
	BlockSize
	Forbid
	CountAsSet
	Release
	Acquire
	Rest
	Rouse
	NewStack

	LogFull
	Load    // address, width; returns an Origin
	Store   // address, width, Origin
	Copy    // to, length, from or NoSource
	Decide  // Origin: the value decides a branch
	Address // Origin: it forms an address
	Declare // address, size of a local variable
	Retire  // the lowest address, and the size, of a part of the stack that is given up
	Atomic  // address, width, and AtomicAcquires and AtomicReleases unless it is relaxed
)

// What an atomic access does to the order of threads.
const (
	AtomicAcquires = 1 << iota
	AtomicReleases
)

// NoSource is the source of a Copy that fills.
const NoSource = 1<<32 - 1

// Origin says where an unset value comes from, and is 0 for a value that is set. Each value in a checked module has one.
// Below HostOrigins it is the address of a text such as "ring.c:12 sum", which names a variable.
type Origin uint32

// HostOrigins is the first of the origins that the host gives out.
const HostOrigins Origin = 1 << 31

// Entry is one item of the log.
type Entry struct {
	Addr   uint32
	Size   uint32 // for a walk, the ticks so far
	Probe  Probe
	Caller uint32 // in a library, the value of CallerExport; else 0
}

// Probe says what made an entry or a request: an instruction of the original, or a Walk.
type Probe uint32

// The flags lie above any offset.
const (
	unloggedProbe Probe = wasm.MaxCodeSize << iota // a Walk stands for it, or it is not the program's
	leafProbe                                      // its function may use the stack below the stack pointer
	libraryProbe
	writeProbe
	walkProbe
	sharedProbe // it is logged whether or not its bytes are watched
)

// sharedProbeBit is sharedProbe as an i32.
const sharedProbeBit = math.MinInt32

// IsShared reports whether the instruction may race with those of other threads.
func (p Probe) IsShared() bool { return p&sharedProbe != 0 }

// Walk returns an index of Module.Walks, if the probe is one.
func (p Probe) Walk() (int, bool) { return int(p.Offset()), p&walkProbe != 0 }

// Offset returns the instruction's place in the original code section.
func (p Probe) Offset() uint32 { return uint32(p % unloggedProbe) }

// Writes reports whether the instruction changes the bytes.
func (p Probe) Writes() bool { return p&writeProbe != 0 }

// InLibrary reports whether the instruction is in a function that the user did not write.
func (p Probe) InLibrary() bool { return p&libraryProbe != 0 }

// InLeaf reports whether the instruction's function may have its frame below the stack pointer.
func (p Probe) InLeaf() bool { return p&leafProbe != 0 }

// Marks that a pass leaves in an instruction's High for a later one.
const (
	walkedMark    = 1 << iota // on an access: it is not logged, as a Walk or an atomic access stands for it
	clearedMark               // on an access: its loop has looked at its shadow, and found nothing but Watched
	relaxedMark               // on an atomic access: it orders nothing
	uncheckedMark             // on an access: it is no business of the checker's
	addressMark               // on a br_if: its condition is made from an address
	roundMark                 // on a br_if: it guards a round of an unrolled loop
)
