package engine

import (
	"context"
	"time"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"wrun/host/internal/job"
	"wrun/host/internal/tools/profile"
)

// A profiled thread's budget runs out every few thousand steps, and those are put down to the stack that it has then.
// Its turns stay as they are, so a seeded run is the same with a profile and without.

// sampling is one thread's part in that.
type sampling struct {
	frames   experimental.StackIterator // of the latest host call; nil once it has been walked
	counters []uintptr                  // what that gave
	hash     uint64                     // of those
	locate   experimental.InternalFunction

	sampled uint64      // steps that are in the profile
	last    *job.Sample // that got the latest
	call    int32       // see job.Activity
}

// stackListener keeps the stack of each host call within reach. wazero shows it to nothing else.
type stackListener struct{}

func (l stackListener) NewFunctionListener(api.FunctionDefinition) experimental.FunctionListener {
	return l
}

func (stackListener) Before(ctx context.Context, _ api.Module, _ api.FunctionDefinition, _ []uint64, frames experimental.StackIterator) {
	ctx.(*instance).frames = frames
}

func (stackListener) After(context.Context, api.Module, api.FunctionDefinition, []uint64) {}

func (stackListener) Abort(context.Context, api.Module, api.FunctionDefinition, error) {}

// stackNow returns the profile's number for the current thread's stack. call names the call that may wait, if it is in one.
func (g *Guest) stackNow(call string) int32 {
	const prime = 0x100000001b3
	in := g.instance
	if frames := in.frames; frames != nil {
		in.frames = nil
		in.counters = in.counters[:0]
		in.hash = 0
		for frames.Next() {
			in.locate = frames.Function()
			in.counters = append(in.counters, uintptr(frames.ProgramCounter()))
			in.hash = (in.hash ^ in.hash>>29 ^ uint64(frames.ProgramCounter())) * prime
		}
	}
	return g.profile.Stack(profile.StackKey{Hash: in.hash, Call: call}, func() func() []job.Frame {
		var sites []job.Site
		for _, counter := range in.counters {
			if offset := in.locate.SourceOffsetForPC(experimental.ProgramCounter(counter)); offset != 0 {
				sites = append(sites, g.module.debug.Site(uint32(offset)))
			}
		}
		return func() []job.Frame { return g.module.framesAt(sites) }
	})
}

func (m *Module) framesAt(sites []job.Site) (frames []job.Frame) {
	for _, f := range m.debug.Frames(sites...) {
		frames = append(frames, job.Frame{Function: f.Function, Place: f.Place, Library: f.Library || f.Place == ""})
	}
	return frames
}

func (g *Guest) activity(isOver bool) job.Activity {
	return job.Activity{Rank: g.process.Rank, Thread: g.number, Call: g.call, IsOver: isOver}
}

// sample puts the steps since the last sample down to the present stack.
func (g *Guest) sample() {
	g.last = g.profile.Sample(g.activity(true), g.stackNow(""))
	g.countSteps(g.last)
}

func (g *Guest) countSteps(s *job.Sample) {
	steps := max(g.steps(), g.sampled)
	s.Steps += steps - g.sampled
	g.sampled = steps
}

// sampleInterval returns the steps until the next sample. A short run gets short ones. They vary, or they might
// fall on the same line of a loop each time.
func (g *Guest) sampleInterval() uint64 {
	const shortest, longest, samples, scatter = 256, 32 << 10, 2048, 0x9e3779b97f4a7c15
	usual := min(max(g.sampled/samples, shortest), longest)
	return usual + (g.sampled*scatter>>32)%usual
}

// endThread brings the clock and the profile up to the end of the current thread.
func (g *Guest) endThread() {
	g.passTime()
	if g.profile != nil && g.last != nil {
		g.countSteps(g.last)
	}
}

// profileWaits records the time that a host function takes, under the name of a call.
func profileWaits(name string, f api.GoFunction) api.GoFunction {
	return api.GoFunc(func(ctx context.Context, stack []uint64) {
		g := ctx.(*instance).guest
		if g.profile != nil && !g.flushing {
			defer g.leaveCall(g.enterCall(name))
		}
		f.Call(ctx, stack)
	})
}

// waitingCall is what leaveCall needs to know.
type waitingCall struct {
	sample  *job.Sample
	carried uint64 // steps from before, which belong to the next sample
	waited  time.Duration
}

func (g *Guest) enterCall(name string) waitingCall {
	g.passTime()
	g.call = g.stackNow(name)
	if g.clock != nil {
		g.clock.Begin(g.call, false)
	}
	steps := max(g.steps(), g.sampled)
	call := waitingCall{g.profile.Sample(g.activity(false), g.call), steps - g.sampled, g.waited()}
	g.sampled = steps
	return call
}

func (g *Guest) leaveCall(call waitingCall) {
	g.passTime()
	g.countSteps(call.sample)
	g.sampled -= call.carried
	call.sample.Waiting += g.waited() - call.waited
	if g.clock != nil {
		g.clock.Begin(g.call, true)
	}
}

var started = time.Now()

// waited reads a clock that runs while the current thread waits.
func (g *Guest) waited() time.Duration {
	if g.clock != nil {
		return g.clock.Waited()
	}
	return time.Since(started)
}
