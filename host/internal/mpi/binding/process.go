package binding

import (
	"wrun/abi"
	"wrun/host/internal/guest/memory"
	"wrun/host/internal/job"
	"wrun/host/internal/mpi/info"
	"wrun/host/internal/mpi/mpierr"
	"wrun/host/internal/mpi/rma"
)

// process is what the standard gives an MPI process as a whole: its objects, and the memory that MPI has a part in.
type process struct {
	initialized, finalized bool
	finishing              bool // in MPI_Finalize
	threadLevel            int
	mainThread             job.Thread // that called MPI_Init
	world, self            *comm
	contexts               contexts // of communicators that have no parent
	sent                   uint64   // messages

	comms       table[comm]
	groups      table[heldGroup]
	types       table[dataType]
	ops         table[userOp]
	infos       table[info.Info]
	errhandlers table[errhandler]
	requests    table[request]
	messages    table[claimed]
	wins        table[win]
	files       table[file]
	sessions    table[session]
	keyvals     table[keyval]

	permanentTypes    map[permanentKey]*dataType
	nullFile          object // holds the error handler of MPI_FILE_NULL
	codes             mpierr.Codes
	environmentValues memory.Ptr // of MPI_TAG_UB and its kin, once asked for
	pool              bufferPool

	blocks   map[memory.Ptr]block // from MPI_Alloc_mem
	mappings map[*memory.Segment]*mapping
	mapped   int    // bytes of them that only the short cut needs
	mirrors  []*win // shared across hosts
	shortcut shortcut
	scratch  rma.Scratch

	// Other ranks write this, so it keeps to cache lines of its own.
	_           [64]byte
	accumulates rma.Owner
	_           [64]byte
}

func (p *process) initProcess() {
	p.comms.kind = commKind
	p.groups.kind = groupKind
	p.types.kind = typeKind
	p.ops.kind = opKind
	p.infos.kind = infoKind
	p.errhandlers.kind = errhandlerKind
	p.requests.kind = requestKind
	p.messages.kind = messageKind
	p.wins.kind = winKind
	p.files.kind = fileKind
	p.sessions.kind = sessionKind
	p.keyvals.kind = keyvalKind
	p.nullFile = object{handle: abi.FileNull, errhandler: errorsReturn}
}

// Unfinalized reports whether the rank has called MPI_Init and not MPI_Finalize.
func (p *process) Unfinalized() bool { return p.initialized && !p.finalized }

// Finalized reports whether the rank has returned from MPI_Finalize.
func (p *process) Finalized() bool { return p.finalized }
