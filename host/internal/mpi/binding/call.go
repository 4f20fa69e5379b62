package binding

import (
	"fmt"

	"wrun/abi"
	"wrun/host/internal/job"
	"wrun/host/internal/mpi/coll"
	"wrun/host/internal/mpi/mpierr"
)

// entry is a line of the generated dispatch table.
type entry struct {
	name, params, result string
	large, local         bool
	run                  func(r *Rank, stack []uint64)
}

// call is an entry that a module imports.
type call struct {
	coll.Label
	entry
}

// Import is a function of a layout's import module. Params and Results have a letter a value:
// i for i32, I for i64, F for f64.
type Import struct {
	Params, Results string
	Local           bool // see abi.Call
	call            *call
}

// Call reads its arguments from stack, and leaves its result there.
func (f *Import) Call(r *Rank, stack []uint64) { f.call.invoke(r, stack) }

// Lookup returns the function of a name such as MPI_Put.
func Lookup(layout abi.Layout, name string) (Import, bool) {
	for i := range calls {
		if e := &calls[i]; e.name == name {
			c := &call{coll.NewLabel(name), *e}
			return Import{layout.Types(e.params), e.result, e.local, c}, true
		}
	}
	return Import{}, false
}

func (c *call) invoke(r *Rank, stack []uint64) {
	if r.memory == nil {
		r.memory = r.guest.Memory()
	}
	r.call = c
	r.owner = nil
	r.depth++
	r.hook.entering()
	done := false
	defer func() {
		if !done {
			stack[0] = uint64(uint32(r.endCall(c, stack, recover())))
		}
		r.hook.leaving()
		r.depth--
	}()
	c.run(r, stack)
	done = true
	if c.result[0] == 'i' {
		stack[0] = abi.Success
	}
}

// endCall is handleError, but keeps the arguments of a call that ends the rank, for the report.
func (r *Rank) endCall(c *call, stack []uint64, panicked any) int {
	if r.lastCall == nil { // or else this call's callback has ended it
		r.lastCall = c
		r.lastArguments = append(r.lastArguments[:0], stack...)
	}
	code := r.handleError(panicked)
	r.lastCall = nil
	return code
}

// fail ends the current call with an MPI error.
func (r *Rank) fail(class int, format string, args ...any) {
	panic(mpierr.New(class, format, args...))
}

// must ends the current call if err, which comes from mpierr, is not nil.
func (r *Rank) must(err error) {
	if err != nil {
		panic(err)
	}
}

// fatal ends the job.
func (r *Rank) fatal(err *mpierr.Error) {
	class := abi.ErrorClassName(err.Class)
	if class == "" {
		class = fmt.Sprintf("error %d", err.Class)
	}
	panic(&job.Failure{
		Verdict: job.MPIError,
		Message: fmt.Sprintf("%s at %s: %s: %s: %s", r.number.Name(r.id), r.place(), r.call.Name, class, err.Cause),
	})
}

func (r *Rank) unsupported([]uint64) {
	r.fail(abi.ErrUnsupportedOperation, "wrun does not implement %s", r.call.Name)
}
