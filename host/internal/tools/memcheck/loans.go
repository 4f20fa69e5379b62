package memcheck

import (
	"slices"

	"github.com/tidwall/btree"

	"wrun/host/internal/job"
)

// Loan is memory that MPI may use at any time until it is returned: a window's, or an unfinished operation's.
type Loan struct {
	Addr     int // of its first byte
	Call     string
	Site     job.Site
	IsWindow bool

	number int
}

// loans holds those that have not been returned. Most are returned soon, and never reach the tree.
type loans struct {
	recent []Loan
	older  *btree.BTreeG[Loan]
	count  int
}

const maxRecent = 16

// Lend returns the loan in the form that Return takes.
func (c *Checker) Lend(loan Loan) Loan {
	l := &c.loans
	if len(l.recent) == maxRecent {
		if l.older == nil {
			l.older = btree.NewBTreeGOptions(func(a, b Loan) bool {
				return a.Addr < b.Addr || a.Addr == b.Addr && a.number < b.number
			}, btree.Options{NoLocks: true})
		}
		for _, old := range l.recent {
			l.older.Set(old)
		}
		l.recent = l.recent[:0]
	}
	l.count++
	loan.number = l.count
	l.recent = append(l.recent, loan)
	return loan
}

// Return ends a loan.
func (c *Checker) Return(loan Loan) {
	l := &c.loans
	if i := slices.IndexFunc(l.recent, func(other Loan) bool { return other.number == loan.number }); i >= 0 {
		l.recent = slices.Delete(l.recent, i, i+1)
	} else if l.older != nil {
		l.older.Delete(loan)
	}
}

// ReturnAll ends every loan.
func (c *Checker) ReturnAll() { c.loans = loans{count: c.loans.count} }

// within returns a loan that starts in some bytes.
func (l *loans) within(bytes span) (found Loan, ok bool) {
	if l.older != nil {
		l.older.Ascend(Loan{Addr: bytes.lo}, func(loan Loan) bool {
			found, ok = loan, bytes.holds(loan.Addr)
			return false
		})
	}
	if i := slices.IndexFunc(l.recent, func(loan Loan) bool { return bytes.holds(loan.Addr) }); !ok && i >= 0 {
		return l.recent[i], true
	}
	return found, ok
}

// checkNotLent reports memory whose life ends while MPI has it. ending, which may be nil, says what ends it.
func (c *Checker) checkNotLent(bytes span, fate string, ending func() job.Row) {
	loan, ok := c.loans.within(bytes)
	if !ok {
		return
	}
	c.Return(loan)
	title := "the buffer of " + loan.Call + " " + fate + " before the operation is complete"
	lent := c.row(loan.Site, loan.Call+" uses it until it is complete")
	fix := "complete the operation first, as with MPI_Wait, a flush or a fence"
	if loan.IsWindow {
		title = "a window's memory " + fate + " before the window is freed"
		lent.Text = loan.Call + " has made it part of a window"
		fix = "call MPI_Win_free or MPI_Win_detach first"
	}
	site := c.Guest.Caller()
	rows := []job.Row{lent}
	if ending != nil {
		rows = []job.Row{ending(), lent}
	} else {
		site = loan.Site
		fix += ",\nor " + outliveTheCall
	}
	if o := c.objectAt(loan.Addr, site); o != nil {
		rows = append(rows, o.history...)
	}
	c.report(job.DanglingKind, title, fix, site, rows...)
}
