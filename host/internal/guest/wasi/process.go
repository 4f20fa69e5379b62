// Package wasi is all that a rank sees of the world besides MPI: WASI preview 1.
//
// wazero's own WASI is not used, because its directory mounts can be left through ".." and symbolic links,
// its waits hold a thread, and it sees no attempt to open a file unless a folder is mounted.
package wasi

import (
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"time"

	"wrun/host/internal/job"
)

// Thread is the rank that a Process serves. Any method but Memory may panic to end the rank.
type Thread interface {
	Memory() []byte
	// Spend charges steps for the host's work, so that calling the host is no way around a limit or a turn.
	Spend(steps int)
	Yield()
	Sleep(time.Duration)
	Block(func())
	// Outbox asks the rank for OutboxSize zeroed bytes of its memory. It returns nil if the rank offers none.
	Outbox() []byte
	// RunningTime is what the process and thread clocks read.
	RunningTime() time.Duration
	// Place names the line of the user's that has led to the current call for a file or a variable.
	Place() string
	// LeftLineOpen says that the rank's next MPI call must reach the host, which then calls ShareLines.
	LeftLineOpen()
}

// Config describes a rank's world.
type Config struct {
	Rank job.Rank
	Args []string
	Env  func() []string // called only if the rank asks; PWD is added

	// NullGuard is how many bytes at the start of the memory count as null.
	NullGuard int

	// Touched, which may be nil, is told of all bytes of the memory that a call reads or writes.
	Touched func(addr, size int)

	Stdin *Stdin // nil is empty
	// Output takes what the rank prints, and must not keep the text.
	Output   func(job.Printed)
	Notifier *Notifier // may be nil
	// LongestLine is how much of a line is held back until its end comes.
	LongestLine int

	Files *Files
	// IgnoresPWD says that the module's library takes "/" for its working directory.
	IgnoresPWD bool
	// LinuxPaths lets a name lead out of the directory that it is relative to.
	LinuxPaths bool
	MaxWrite   uint64 // bytes to files; 0 is no limit

	Seeded *Seeded // nil in an ordinary run
}

// Process is one rank's descriptors and unfinished lines. It belongs to that rank's task.
type Process struct {
	Config
	thread      Thread
	descriptors []*descriptor
	lent        []*os.File // from OpenFile
	lines       [3]line    // by descriptor
	printed     [3]int     // bytes of the write in progress
	outbox      outbox
	buffers     [][]byte // scratch for vectors
	written     uint64
	random      io.Reader // of a seeded run, once asked for
}

// NewProcess returns a process with the three standard streams, and the root folder as descriptor 3.
func NewProcess(cfg Config, thread Thread) *Process {
	return &Process{Config: cfg, thread: thread, descriptors: []*descriptor{
		{kind: input}, {kind: output, stream: 1}, {kind: output, stream: 2},
		{kind: directory, path: "/", preopened: true},
	}}
}

// Held returns the bytes that the process keeps in the host for its rank.
func (p *Process) Held() int {
	held := cap(p.lines[1].held) + cap(p.lines[2].held)
	for _, d := range p.descriptors {
		if d != nil {
			held += d.listingBytes
		}
	}
	return held
}

// Close passes on unfinished lines and closes the rank's files.
func (p *Process) Close() {
	p.RetireOutbox()
	p.flushLines()
	for _, d := range p.descriptors {
		_ = d.close() // the rank is past hearing of it
	}
	for _, f := range p.lent {
		_ = f.Close() // most are closed already
	}
	p.descriptors = nil
	p.lines = [3]line{}
	p.buffers = nil
}

// Exit is the panic that proc_exit ends a rank with.
type Exit struct{ Code int }

func (e Exit) Error() string { return fmt.Sprintf("exit status %d", e.Code) }

// WriteLimit is the panic that ends a rank which has written too much to files.
type WriteLimit struct{ Limit uint64 }

func (e WriteLimit) Error() string {
	return fmt.Sprintf("wrote more than its limit of %s to files (--max-write)", job.Size(e.Limit))
}

// args are a call's parameters. The upper half of an i32 is undefined.
type args []uint64

func (a args) u32(i int) uint32 { return uint32(a[i]) }

// bytes returns part of the rank's memory, or fails the whole call with EFAULT.
func (p *Process) bytes(at uint32, size uint64) []byte {
	mem := p.thread.Memory()
	if uint64(at)+size > uint64(len(mem)) || int(at) < p.NullGuard && size > 0 {
		panic(errFault)
	}
	if p.Touched != nil {
		p.Touched(int(at), int(size))
	}
	return mem[at:][:size]
}

// slice returns the bytes that parameters i and i+1 give as an address and a length.
func (p *Process) slice(a args, i int) []byte { return p.bytes(a.u32(i), uint64(a.u32(i+1))) }

var le = binary.LittleEndian

func (p *Process) put32(at uint32, v int) { le.PutUint32(p.bytes(at, 4), uint32(v)) }

func (p *Process) put64(at uint32, v int64) { le.PutUint64(p.bytes(at, 8), uint64(v)) }
