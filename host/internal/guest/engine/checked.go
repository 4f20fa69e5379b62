package engine

import (
	"context"
	"encoding/binary"
	"errors"

	"github.com/tetratelabs/wazero/api"

	"wrun/abi"
	"wrun/host/internal/guest/memory"
	"wrun/host/internal/job"
	"wrun/host/internal/module/rewrite"
	"wrun/host/internal/sched"
	"wrun/host/internal/tools/events"
	"wrun/host/internal/tools/memcheck"
	"wrun/host/internal/tools/record"
)

// turnsAReport is how long a checked rank computes before it reports its accesses unasked: some tens of
// milliseconds. The longer, the more of them merge.
const turnsAReport = 64

// checked is what a guest has besides if its module has a shadow.
type checked struct {
	*record.Recorder
	memory   *memcheck.Checker
	spare    *memory.Linear // the recorder's
	turns    int
	releases uint64 // by all its threads so far
}

// Reserve sets aside the address space for a guest whose memory may grow to limit bytes.
func (m *Module) Reserve(limit uint64) (*memory.Linear, error) {
	if !m.isChecked {
		return memory.Reserve(limit)
	}
	return memory.ReserveWithMore(min(limit, rewrite.MaxCheckedSize), rewrite.ShadowAt+memory.PageSize)
}

// maxQuarantine is how many bytes of freed blocks a checked rank keeps from being used again, unless its limit is low.
const maxQuarantine = 16 << 20

func (g *Guest) newChecked(rank job.Rank) *checked {
	return &checked{memory: memcheck.New(memcheck.Config{
		Rank: rank, Guest: inspected{g}, Debug: g.module.debug, Shadow: g.memory.Whole()[rewrite.ShadowAt:],
		Quarantine: min(maxQuarantine, g.memory.Capacity()/32),
	})}
}

// Checker returns nil unless the rank's memory is checked.
func (g *Guest) Checker() *memcheck.Checker {
	if g.checked == nil {
		return nil
	}
	return g.checked.memory
}

// SetResultOrigin gives the result of the current call an origin.
func (g *Guest) SetResultOrigin(origin memcheck.Origin) { g.result.Set(uint64(origin)) }

// inspected is the guest as the checker of its memory sees it.
type inspected struct{ *Guest }

func (g inspected) Memory() []byte   { return g.memory.Bytes() }
func (g inspected) Caller() job.Site { return job.Site(g.caller.Get()) }

func (g inspected) Thread() memcheck.Thread { return g.describeStack(g.instance) }

func (g inspected) ThreadAt(addr int) (memcheck.Thread, bool) {
	for _, in := range g.live {
		if addr >= int(in.stackEnd) && addr < int(in.stackTop) && g.module.layout == abi.Wasm64 {
			return g.describeStack(in), true
		}
	}
	return memcheck.Thread{}, false
}

func (g inspected) describeStack(in *instance) memcheck.Thread {
	t := memcheck.Thread{Number: in.number, Link: in.link()}
	if in.stack != nil && g.module.layout == abi.Wasm64 {
		t.End = int(in.stackEnd)
		t.Pointer = int(in.stack.Get())
		t.Top = int(in.stackTop)
	}
	return t
}

// startRecorder is for once the guest has an instance.
func (g *Guest) startRecorder() (err error) {
	c := g.checked
	if c.spare, err = memory.Reserve(record.SpareSize); err != nil {
		return err
	}
	ticks := func() uint32 { return uint32(g.ticks.Get()) }
	c.Recorder = record.New(g.module.program, g.memory.Whole(), c.spare.Whole(), ticks, g.report)
	c.Switch(&g.loop)
	g.rank.Record(c.Recorder)
	return nil
}

// serveCheck is the import rewrite.CheckName.
func serveCheck(ctx context.Context, stack []uint64) {
	g, request := ctx.(*instance).guest, rewrite.Request(stack[0])
	// It costs no steps, so a loop of large requests would be slow to use up its turn.
	if g.task.IsStopped() && !g.flushing {
		panic(sched.ErrStopped)
	}
	if request == rewrite.LogFull {
		g.checked.Digest()
	} else if len(g.live) > 1 || g.endedSteps > 0 {
		g.serveThreads(request, stack[1], stack[2], stack[3], rewrite.Probe(stack[4]))
	}
	stack[0] = g.checked.memory.Serve(request, stack[1], stack[2], stack[3], rewrite.Probe(stack[4]))
}

// reportSometimes is called at each turn, so that the races of a rank that never calls MPI again are found.
func (g *Guest) reportSometimes() {
	g.checked.turns++
	if g.checked.turns%turnsAReport == 0 {
		g.report()
	}
}

// report passes the accesses on, and waits if the checker's node is behind.
func (g *Guest) report() { g.rank.ObserveThreads(events.Event{Kind: events.Progress}) }

// ignoringStop is for passing on what a thread did last.
func (g *Guest) ignoringStop(report func()) {
	defer func() {
		// The checker may be on another node, to which a stopped one cannot wait to send.
		if cause := recover(); cause != nil {
			if err, _ := cause.(error); !errors.Is(err, sched.ErrStopped) {
				panic(cause)
			}
		}
	}()
	report()
}

// transfers lists WASI's calls that move bytes between a file and the buffers at their second and third parameter,
// and whether they write those. Their last parameter is where they store the count.
var transfers = map[string]bool{"fd_read": true, "fd_pread": true, "fd_write": false, "fd_pwrite": false}

// recordBuffers has a WASI call's use of the user's buffers recorded like loads and stores.
func recordBuffers(name string, params int, call api.GoFunction) api.GoFunction {
	writes, isTransfer := transfers[name]
	if !isTransfer && name != "random_get" {
		return call
	}
	return api.GoFunc(func(ctx context.Context, stack []uint64) {
		first := uint32(stack[0])
		second := uint32(stack[1])
		third := uint32(stack[min(2, params-1)])
		last := uint32(stack[params-1])
		call.Call(ctx, stack)
		if stack[0] != 0 {
			return
		}
		g := ctx.(*instance).guest
		r := g.checked
		mem := g.memory.Bytes()
		le := binary.LittleEndian
		site := job.Site(g.caller.Get())
		if !isTransfer {
			r.Note(site, true, int(first), int(second))
			return
		}
		if name == "fd_read" && first == 0 {
			r.memory.ReadStdin(site)
		}
		left := int(le.Uint32(mem[last:]))
		for pairs := mem[second:][:8*third]; len(pairs) > 0 && left > 0; pairs = pairs[8:] {
			size := min(int(le.Uint32(pairs[4:])), left)
			r.Note(site, writes, int(le.Uint32(pairs)), size)
			r.memory.Transferred(int(le.Uint32(pairs)), size, writes, site)
			left -= size
		}
	})
}
