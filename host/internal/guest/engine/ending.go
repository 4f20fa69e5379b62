package engine

import (
	"errors"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"wrun/host/internal/guest/wasi"
	"wrun/host/internal/job"
	"wrun/host/internal/module/debuginfo"
	"wrun/host/internal/sched"
)

// Ending says how a guest ended. For OK, only Verdict is set.
type Ending struct {
	Verdict job.Verdict
	Code    int
	Failure *job.Failure // what an MPI call raised, if one did
	Reason  string       // else, for a trap or a limit, what happened
	Fault   string       // set if the host itself went wrong

	Note string // what else may explain the ending

	job.Position // of the thread that it happened to
	Others       []job.Position
}

// ending explains the error that the current thread has ended with.
func (g *Guest) ending(err error) Ending {
	exit, exited := errors.AsType[wasi.Exit](err)
	if err == nil || exited && exit.Code == 0 {
		return Ending{Verdict: job.OK}
	}
	e := Ending{Verdict: job.Trap, Position: job.Position{Thread: g.number, Call: hostCall(err)}}
	sites := g.module.debug.Trace(err)
	if failure, ok := errors.AsType[*job.Failure](err); ok {
		e.Verdict = failure.Verdict
		e.Code = failure.Code
		e.Failure = failure
	} else if limit, ok := errors.AsType[*exceeded](err); ok {
		e.Verdict = limit.verdict
		e.Reason = limit.reason
	} else if limit, ok := errors.AsType[wasi.WriteLimit](err); ok {
		e.Verdict, e.Reason = job.Output, limit.Error()
	} else if exited {
		e.Verdict = job.Exit
		e.Code = exit.Code
	} else if errors.Is(err, sched.ErrStopped) {
		e.Verdict = job.Stopped
	} else if _, ok := errors.AsType[runtime.Error](err); ok {
		e.Fault = err.Error()
		e.Reason = "a fault in wrun"
	} else {
		e.Reason = g.trapReason(err, g.module.debug.Frames(sites...))
		if len(sites) == 0 { // when wazero's own stack overflows it gives no trace, but the site is then the recursive call
			sites = []job.Site{g.Site()}
		}
	}
	if frames := g.module.debug.Frames(sites...); !exited || slices.ContainsFunc(frames, isUsers) {
		e.Place = debuginfo.UserPlace(frames)
	}
	if !exited {
		e.Stack = g.describe(sites, e.Verdict == job.Trap)
	}
	return e
}

// describe gives the frames of a rank that has ended at some sites. The library's matter only to a trap.
func (g *Guest) describe(sites []job.Site, withLibrary bool) []job.Frame {
	debug, view := g.module.debug, debuginfo.Memory{Bytes: g.memory.Bytes()}
	if g.checked != nil {
		view = g.checked.memory.View()
	}
	calls := debuginfo.Calls(view, g.link())
	stack := job.UserFrames(debug.Describe(view, sites, calls), withLibrary)
	nameOf := func(addr int) string {
		if len(calls) == 0 {
			return ""
		}
		return debuginfo.NameOf(view, slices.Concat(debug.Locals(view, calls), debug.Globals()), addr)
	}
	if call, ok := g.rank.LastCall(nameOf); ok && !withLibrary {
		stack = slices.Insert(stack, 0, call)
	}
	return stack
}

func isUsers(f debuginfo.Frame) bool { return !f.Library && f.Place != "" }

// hostFrame matches the first frame of wazero's trace, if it is one of our host functions.
var hostFrame = regexp.MustCompile(`\nwasm stack trace:\n\t(?:(?:wrun_mpi_\d+|wasi_snapshot_preview1|wrun_threads_\d+)\.(\w+))?`)

// wasiCalls gives the calls that a rank can wait in their everyday names.
var wasiCalls = map[string]string{"poll_oneoff": "sleep", "fd_read": "read", "fd_write": "write", "wait": "a wait for another thread"}

func hostCall(err error) string {
	match := hostFrame.FindStringSubmatch(err.Error())
	if match == nil {
		return ""
	}
	if strings.HasPrefix(match[1], "MPI") {
		return match[1]
	}
	return wasiCalls[match[1]]
}
