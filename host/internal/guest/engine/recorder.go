package engine

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"wrun/host/internal/guest/memory"
	"wrun/host/internal/job"
	"wrun/host/internal/module/rewrite"
	"wrun/host/internal/sched"
	"wrun/host/internal/tools/record"
)

// turnsAReport is how long a checked rank computes before it reports its accesses unasked: some tens of
// milliseconds. The longer, the more of them merge.
const turnsAReport = 64

// recording is what a checked guest has besides.
type recording struct {
	*record.Recorder
	reserved      *memory.Linear // the recorder's memory, and as much again
	caller, ticks api.Global
	instance      api.Module
	turns         int
}

// startRecorder makes the rank's recorder, and returns a context in which the guest's imports find it.
func (g *Guest) startRecorder(ctx context.Context) (context.Context, error) {
	reserved, err := memory.Reserve(2 * rewrite.RecorderSize)
	if err != nil {
		return nil, err
	}
	all := reserved.Reallocate(2 * rewrite.RecorderSize)
	r := &recording{reserved: reserved}
	own := all[:rewrite.RecorderSize:rewrite.RecorderSize]
	r.Recorder = record.New(g.module.program, own, all[len(own):], func() uint32 { return uint32(r.ticks.Get()) }, g.rank.ReportAccesses)
	g.recording = r
	instance, err := g.module.runtime.InstantiateModule(experimental.WithMemoryAllocator(ctx, fixedMemory(own)), g.module.recorder, instanceConfig)
	if err != nil {
		return nil, fmt.Errorf("cannot start the recorder: %w", err)
	}
	r.instance = instance
	return experimental.WithImportResolver(ctx, func(name string) api.Module {
		if name == rewrite.RecorderModule {
			return instance
		}
		return nil
	}), nil
}

// connectRecorder is for once the guest has an instance.
func (g *Guest) connectRecorder() {
	r := g.recording
	r.caller = g.instance.ExportedGlobal(rewrite.CallerExport)
	r.ticks = g.instance.ExportedGlobal(rewrite.TicksExport)
	g.rank.Record(r.Recorder)
}

// reportSometimes is called at each turn, so that the races of a rank that never calls MPI again are found.
func (g *Guest) reportSometimes() {
	g.recording.turns++
	if g.recording.turns%turnsAReport == 0 {
		g.rank.ReportAccesses()
	}
}

// reportLast passes on what an ended rank did after its last MPI call.
func (g *Guest) reportLast() {
	defer func() {
		// The checker may be on another node, to which a stopped one cannot wait to send.
		if cause := recover(); cause != nil {
			if err, _ := cause.(error); !errors.Is(err, sched.ErrStopped) {
				panic(cause)
			}
		}
	}()
	g.rank.ReportLastAccesses()
}

type fixedMemory []byte

func (m fixedMemory) Allocate(_, _ uint64) experimental.LinearMemory { return m }
func (m fixedMemory) Reallocate(uint64) []byte                       { return m }
func (fixedMemory) Free()                                            {}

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
		g := ctx.(*caller).guest
		r := g.recording
		mem := g.memory.Bytes()
		le := binary.LittleEndian
		site := job.Site(r.caller.Get())
		if !isTransfer {
			r.Note(site, true, int(first), int(second))
			return
		}
		left := int(le.Uint32(mem[last:]))
		for pairs := mem[second:][:8*third]; len(pairs) > 0 && left > 0; pairs = pairs[8:] {
			size := min(int(le.Uint32(pairs[4:])), left)
			r.Note(site, writes, int(le.Uint32(pairs)), size)
			left -= size
		}
	})
}
