package binding

import (
	"fmt"
	"time"

	"wrun/abi"
	"wrun/host/internal/guest/memory"
	"wrun/host/internal/job"
)

// epoch is MPI_Wtime's zero. All ranks of a node share it.
var epoch = time.Now()

func (r *Rank) mpiInit(_, _ memory.Ptr) {
	if r.initialized {
		r.fail(abi.ErrOther, "this rank has already called MPI_Init")
	}
	r.initialized = true
	r.mainThread = r.number
}

func (r *Rank) mpiInitThread(argc, argv memory.Ptr, required int, provided out) {
	r.mpiInit(argc, argv)
	r.threadLevel = required
	if threadLevels[required] == "" { // as in MPICH, a number that is no level is not an error
		r.threadLevel = abi.ThreadMultiple
	}
	provided.set(r.threadLevel)
}

// checkRunning fails a call that comes before MPI_Init or after MPI_Finalize.
func (r *Rank) checkRunning() {
	if !r.initialized {
		r.fail(abi.ErrOther, "this rank has not called MPI_Init")
	} else if r.finalized {
		r.fail(abi.ErrOther, "this rank has already called MPI_Finalize")
	}
}

func (r *Rank) mpiFinalize() {
	r.own(nil)
	r.checkRunning()
	r.deleteAttributes(&r.self.attributes, abi.CommSelf)
	r.deleteAttributes(&r.world.attributes, abi.CommWorld)
	r.pool.drain(r)
	r.settle(r.world)
	for c := range r.comms.made {
		r.settle(c)
	}
	r.hook.finalizing()
	r.finishing = true
	// A communicator of its own, so that a rank that is in some other collective shows up in a deadlock report.
	r.barrier(r.join(finalizeContext, r.node.world, nil))
	r.hook.finalized()
	r.finalized = true
	r.shortcut.forgetComms()
}

// settle waits for the collectives on c that the rank has left early. A report of that wait names c.
func (r *Rank) settle(c *comm) {
	r.owner = &c.object
	c.member.Settle()
	r.owner = nil
}

func (r *Rank) mpiAbort(_ handle, code int) {
	panic(&job.Failure{
		Verdict: job.Abort,
		Code:    code,
		Message: fmt.Sprintf("%s at %s: MPI_Abort with code %d", r.number.Name(r.id), r.place(), code),
	})
}

func (r *Rank) mpiInitialized(flag out) { flag.setBool(r.initialized) }

func (r *Rank) mpiFinalized(flag out) { flag.setBool(r.finalized) }

func (r *Rank) mpiQueryThread(provided out) { provided.set(r.threadLevel) }

func (r *Rank) mpiIsThreadMain(flag out) { flag.setBool(r.number == r.mainThread) }

func (r *Rank) mpiGetVersion(version, subversion out) {
	version.set(abi.Version)
	subversion.set(abi.Subversion)
}

func (r *Rank) mpiGetLibraryVersion(version memory.Ptr, length out) {
	text := fmt.Sprintf("wrun, MPI %d.%d, guest ABI %s", abi.Version, abi.Subversion, r.guest.Layout().ImportModule)
	length.set(r.setString(version, abi.MaxLibraryVersionString, text, "version"))
}

func (r *Rank) mpiGetProcessorName(name memory.Ptr, length out) {
	length.set(r.setString(name, abi.MaxProcessorName, r.node.spec.HostOf(r.id), "name"))
}

func (r *Rank) mpiWtime() float64 {
	if r.node.simulated != nil {
		return r.guest.Clock().Read().Seconds()
	}
	return time.Since(epoch).Seconds()
}

func (r *Rank) mpiWtick() float64 { return time.Nanosecond.Seconds() }
