// Package record turns the log of a checked rank's loads and stores into runs of bytes, each with the user's line.
// It is exact to the byte, and makes as few runs as it can, because the checker's cost is for each run.
package record

import (
	"encoding/binary"

	"wrun/host/internal/job"
	"wrun/host/internal/module/rewrite"
	"wrun/host/internal/mpi/datatype"
)

// Program is what the recorders of one module share.
type Program struct {
	Walks []rewrite.Walk
	// Line returns one and the same site for all sites on a line of the user's, or 0 for one in a library.
	Line func(job.Site) job.Site
}

// source is a line's loads, or its stores.
type source int

func sourceAt(site job.Site, write bool) source {
	if write {
		return source(site)<<1 | 1
	}
	return source(site) << 1
}

func (s source) site() job.Site { return job.Site(s >> 1) }
func (s source) writes() bool   { return s&1 != 0 }

// Recorder is one rank's binding.Recorder. It belongs to the rank's task.
type Recorder struct {
	watched
	program Program
	log     []byte // from rewrite.LogLengthAt on
	ticks   func() uint32
	full    func()

	sources    [256]knownSource
	shapes     map[origin]*shape
	recent     [64]*shape // spares most looks at the map
	*Loop                 // of the current thread
	touched    touched
	hasThreads bool
}

// Loop is a thread's latest loop, which may go on after other threads have run.
type Loop struct {
	walks   []walking
	settled uint32 // the ticks that are accounted for
}

// Switch follows a Drain, and gives the recorder the Loop of the thread that runs next.
func (r *Recorder) Switch(next *Loop) { r.Loop = next }

// WatchAll is for a rank that has started a thread. From then on every access in the user's code matters.
func (r *Recorder) WatchAll() { r.hasThreads = true }

// mayRace reports whether an instruction's accesses matter wherever they are.
func (r *Recorder) mayRace(probe rewrite.Probe) bool { return r.hasThreads && probe.IsShared() }

// SiteOf returns the user's site that an instruction belongs to.
func (r *Recorder) SiteOf(probe rewrite.Probe, caller job.Site) job.Site {
	return r.sourceOf(origin{probe, uint32(caller)}).site()
}

// origin is where an entry of the log comes from.
type origin struct {
	probe  rewrite.Probe
	caller uint32
}

type knownSource struct {
	origin
	source
}

// SpareSize is how many bytes of zeros a recorder needs.
const SpareSize = 2 * bitmapSize

// New returns the recorder of a checked instance, given all that its linear memory can grow to.
// ticks reads rewrite.TicksExport. full must call Drain.
func New(p Program, memory, spare []byte, ticks func() uint32, full func()) *Recorder {
	return &Recorder{
		watched: watched{now: spare[:bitmapSize], lasting: spare[bitmapSize:], shadow: memory[rewrite.ShadowAt:]},
		program: p, log: memory[rewrite.LogLengthAt:], ticks: ticks, full: full, shapes: map[origin]*shape{}, Loop: new(Loop),
	}
}

// sourceOf gives an access in a library to the user's call, unless the user's code was inlined there.
func (r *Recorder) sourceOf(o origin) source {
	known := &r.sources[(uint32(o.probe)+o.caller)%uint32(len(r.sources))]
	if known.origin != o {
		own := job.Site(o.probe.Offset())
		site := r.program.Line(own)
		if site == 0 && o.caller != 0 {
			own = job.Site(o.caller)
			site = r.program.Line(own)
		}
		if site == 0 {
			site = own
		}
		*known = knownSource{o, sourceAt(site, o.probe.Writes())}
	}
	return known.source
}

// Digest empties the log, which has become full.
func (r *Recorder) Digest() {
	r.digest()
	if r.touched.crowded() {
		r.full()
	}
}

func (r *Recorder) digest() {
	le := binary.LittleEndian
	length := min(le.Uint32(r.log), rewrite.LogSize) // the guest could have written anything there
	le.PutUint32(r.log, 0)
	for log := r.log[rewrite.LogAt-rewrite.LogLengthAt:][:length]; len(log) >= rewrite.EntrySize; log = log[rewrite.EntrySize:] {
		addr, size := le.Uint32(log), le.Uint32(log[4:])
		o := origin{rewrite.Probe(le.Uint32(log[8:])), le.Uint32(log[12:])}
		if i, isWalk := o.probe.Walk(); isWalk && i < len(r.program.Walks) {
			r.enter(o, addr, size)
		} else if r.mayRace(o.probe) && size <= addressSpace-min(addr, addressSpace) || r.any(int(addr), int(addr)+int(size)) {
			r.touched.addBlock(r.sourceOf(o), int(addr), int(size))
		}
	}
}

// Note adds an access that the host has made for the user's call at a site.
func (r *Recorder) Note(site job.Site, write bool, addr, size int) {
	if r.any(addr, addr+size) {
		r.touched.addBlock(sourceAt(site, write), addr, size)
		r.Digest()
	}
}

// Drain passes on the accesses since the last call, those of each site together. yield must not keep the runs.
func (r *Recorder) Drain(yield func(site job.Site, write bool, runs []datatype.Run)) {
	r.digest()
	if len(r.walks) > 0 {
		r.settle(r.ticks())
	}
	r.touched.drain(yield)
}
