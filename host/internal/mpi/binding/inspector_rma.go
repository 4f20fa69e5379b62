package binding

import (
	"slices"

	"wrun/abi"
	"wrun/host/internal/job"
	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/mpi/rma"
	"wrun/host/internal/tools/events"
	"wrun/host/internal/tools/memcheck"
	"wrun/host/internal/transport/wire"
)

// windowLoans is the memory that MPI may use because of a window.
type windowLoans struct {
	exposed map[int]memcheck.Loan // by address
	origins []originLoan          // of the first unfinished operations
}

type originLoan struct {
	memcheck.Loan
	target int
}

const maxOriginLoans = 64

// expose takes memory that other ranks may store in. Their stores do not show, so all of it counts as set.
func (in *inspector) expose(w *win, region events.Region) {
	if region.Size == 0 {
		return
	}
	bytes := datatype.Raw(in.r.memory.Bytes())
	bytes.Addr = region.Addr
	bytes.Count = region.Size
	in.memory.CheckBuffer(&bytes, memcheck.Use{Call: in.r.call.Name, Site: in.r.guest.Site(), Exposes: true})
	in.memory.Set(region.Addr, region.Size)
	if w.loans.exposed == nil {
		w.loans.exposed = map[int]memcheck.Loan{}
	}
	w.loans.exposed[region.Addr] = in.memory.Lend(memcheck.Loan{Addr: region.Addr, Call: in.r.call.Name, Site: in.r.guest.Site(), IsWindow: true})
}

func (in *inspector) exposed(w *win) {
	in.hook.exposed(w)
	region := w.block()
	if region.Addr != 0 {
		in.allocated(region)
	} else {
		region = regionAt(w.base, w.Shape(w.comm.rank).Size)
	}
	in.expose(w, region)
}

func (in *inspector) concealed(w *win) {
	in.hook.concealed(w)
	for _, loan := range w.loans.exposed {
		in.memory.Return(loan)
	}
	in.endOperations(w, everyTarget)
	if block := w.block(); block.Addr != 0 {
		in.freed(block)
	}
}

func (in *inspector) attached(w *win, region events.Region) {
	in.hook.attached(w, region)
	in.expose(w, region)
}

func (in *inspector) detached(w *win, region events.Region) {
	in.hook.detached(w, region)
	in.memory.Return(w.loans.exposed[region.Addr])
	delete(w.loans.exposed, region.Addr)
}

func (in *inspector) accessing(w *win, a *rma.Access) (request ending, heldBack bool) {
	request, heldBack = in.hook.accessing(w, a)
	if a.Size == 0 {
		return request, heldBack
	}
	site := in.r.guest.Site()
	for which, b := range [...]*datatype.Buffer{&a.Data, &a.Compare, &a.Result} {
		if b.Type == nil {
			continue
		}
		in.memory.CheckBuffer(b, memcheck.Use{Call: in.r.call.Name, Site: site, Writes: b == &a.Result, Which: which})
		if a.Request != nil {
			request.then(in.lend(b))
		} else {
			in.lendUntilFlush(w, a.Target, b, site)
		}
	}
	if a.Action == wire.Accumulate && a.Op != abi.OpReplace && a.Op != abi.NoOp {
		in.memory.CheckReduced(&a.Data, in.use(false))
		in.checkOperation(a.Op, &a.Data)
	}
	in.memory.Received(&a.Result, a.Size)
	return request, heldBack
}

func (in *inspector) lendUntilFlush(w *win, target int, b *datatype.Buffer, site job.Site) {
	if len(w.loans.origins) < maxOriginLoans {
		loan := in.memory.Lend(memcheck.Loan{Addr: memcheck.FirstByte(b), Call: in.r.call.Name, Site: site})
		w.loans.origins = append(w.loans.origins, originLoan{loan, target})
	}
}

func (in *inspector) endOperations(w *win, target int) {
	w.loans.origins = slices.DeleteFunc(w.loans.origins, func(loan originLoan) bool {
		ends := target == everyTarget || target == loan.target
		if ends {
			in.memory.Return(loan.Loan)
		}
		return ends
	})
}

func (in *inspector) completing(w *win, target int, atTarget bool) {
	in.hook.completing(w, target, atTarget)
	in.endOperations(w, target)
}

func (in *inspector) synchronised(w *win, s synchronisation) {
	in.hook.synchronised(w, s)
	if s.kind == events.Fence {
		in.endOperations(w, everyTarget)
	}
}
