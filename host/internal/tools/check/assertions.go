package check

import (
	"wrun/abi"
	"wrun/host/internal/job"
	"wrun/host/internal/tools/events"
)

// assertions is what is needed to tell whether a rank's MPI_MODE_ values are true.
type assertions struct {
	fences   int
	issued   party    // an operation since its last fence
	stored   job.Site // a store to its part since its last synchronisation
	noPut    party    // the fence with MPI_MODE_NOPUT that opened its epoch
	noPutFor int      // which fence that was
}

type fenceRound struct {
	first      party
	assertions int
	arrived    int
}

func (c *Checker) falseAssertion(mode string, asserted, against line) {
	asserted.text = "asserts " + mode
	c.findings.add(job.AssertionKind, mode+" is asserted, and is not true", "take "+mode+" out, or make it true",
		asserted, against)
}

func (c *Checker) checkAccessAssertions(origin, target *member, e *events.Event) {
	if e.Epoch == events.Fenced {
		origin.issued = partyOf(e)
	}
	if !e.Effect.Writes {
		return
	}
	if e.Epoch == events.Fenced && target.noPutFor == origin.fences {
		c.falseAssertion("MPI_MODE_NOPUT", target.noPut.says(""), partyOf(e).says("writes to that rank's window"))
	}
	if p := origin.posts[e.Peer]; e.Epoch == events.Started && p.assertions&abi.ModeNoput != 0 {
		c.falseAssertion("MPI_MODE_NOPUT", p.says(""), partyOf(e).says("writes to that rank's window"))
	}
}

func (c *Checker) checkNoStore(m *member, e *events.Event) {
	if e.Assertions&abi.ModeNostore != 0 && m.stored != 0 {
		c.falseAssertion("MPI_MODE_NOSTORE", partyOf(e).says(""), party{rank: e.Rank, site: m.stored}.says("a store to the window came before it"))
	}
	m.stored = 0
}

func (c *Checker) fence(r *rank, e *events.Event) {
	w, me := c.windows[e.Context], partyOf(e)
	m := w.member(r.id)
	c.finish(r, m, events.Everyone, true)
	c.checkNoStore(m, e)
	if e.Assertions&abi.ModeNoprecede != 0 && m.issued.call != "" {
		c.falseAssertion("MPI_MODE_NOPRECEDE", me.says(""), m.issued.says("is completed by that fence"))
	}
	m.fences = m.fences + 1
	m.issued = (party{})
	if e.Assertions&abi.ModeNoput != 0 {
		m.noPut = me
		m.noPutFor = m.fences
	}
	f := w.fences[m.fences]
	if f == nil {
		f = &fenceRound{first: me, assertions: e.Assertions}
		w.fences[m.fences] = f
	}
	if differ := f.assertions ^ e.Assertions; differ&(abi.ModeNoprecede|abi.ModeNosucceed) != 0 {
		mode := abi.ModeNosucceed
		name := "MPI_MODE_NOSUCCEED"
		with := me
		without := f.first
		if differ&mode == 0 {
			mode = abi.ModeNoprecede
			name = "MPI_MODE_NOPRECEDE"
		}
		if e.Assertions&mode == 0 {
			with, without = without, with
		}
		c.falseAssertion(name, with.says(""), without.says("does not, and all ranks must if one does"))
	}
	f.arrived++
	if f.arrived == len(w.members) {
		delete(w.fences, m.fences)
	}
}
