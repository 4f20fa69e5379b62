package rma

import (
	"testing"

	"wrun/abi"
	"wrun/host/internal/job"
	"wrun/host/internal/mpi/group"
	"wrun/host/internal/transport/wire"
	"wrun/host/internal/transport/wiretest"
)

// lockScript has targets 0 and 1 on this node, and the origins 2 to 4 on the peer's. An origin's ticket is its rank.
type lockScript struct {
	*wiretest.Peer
	table *Table
}

func newLockScript(t *testing.T) *lockScript {
	peer := wiretest.NewPeer(t, 0, 0, 1, 1, 1)
	s := &lockScript{peer, NewTable(peer.Net, func(job.Rank, job.Site) string { return "" })}
	w := s.table.Create(0, abi.WinFlavorCreate, group.Range(0, 5), make([]Shape, 5))
	w.Open(0, nil, nil, nil, nil)
	w.Open(1, nil, nil, nil, nil)
	return s
}

// step sends a claim or a release, and expects grants for exactly these origins.
func (s *lockScript) step(record wire.Lock, granted ...wire.Ticket) {
	if !record.Release {
		record.Ticket = wire.Ticket(record.Origin)
	}
	s.Must(s.table.OnLock(1, &record))
	for _, origin := range granted {
		s.Want(&wire.Reply{Ticket: origin}, "")
	}
	s.WantNothing()
}

func TestASharedClaimWaitsBehindAnExclusiveOne(t *testing.T) {
	s := newLockScript(t)
	s.step(wire.Lock{Origin: 2}, 2)
	s.step(wire.Lock{Origin: 3, Exclusive: true})
	s.step(wire.Lock{Origin: 4})
	s.step(wire.Lock{Origin: 2, Release: true}, 3)
	s.step(wire.Lock{Origin: 2})
	s.step(wire.Lock{Origin: 3, Release: true}, 4, 2)
}

func TestLockAllTakesItsTurnAmongExclusiveClaims(t *testing.T) {
	s := newLockScript(t)
	s.step(wire.Lock{Origin: 2, Exclusive: true}, 2)
	s.step(wire.Lock{Origin: 3, Target: AllTargets})
	s.step(wire.Lock{Origin: 4, Target: 1, Exclusive: true})
	s.step(wire.Lock{Origin: 2, Release: true}, 3)
	s.step(wire.Lock{Origin: 2}, 2)
	s.step(wire.Lock{Origin: 3, Target: AllTargets, Release: true}, 4)
}

func TestASecondLockGoesAheadOfALockAllThatWaitsForTheFirst(t *testing.T) {
	s := newLockScript(t)
	s.step(wire.Lock{Origin: 2, Exclusive: true}, 2)
	s.step(wire.Lock{Origin: 3, Target: AllTargets})
	s.step(wire.Lock{Origin: 2, Target: 1, Exclusive: true, Nested: true}, 2)
	s.step(wire.Lock{Origin: 2, Release: true})
	s.step(wire.Lock{Origin: 2, Target: 1, Release: true}, 3)
}

func TestAWaitingClaimNamesTheHolderAndCannotBeReleased(t *testing.T) {
	s := newLockScript(t)
	s.step(wire.Lock{Origin: 2, Exclusive: true}, 2)
	s.step(wire.Lock{Origin: 3})
	if waits := s.table.RemoteWaits(); len(waits) != 1 || waits[0].Rank != 3 || waits[0].For != "waits for rank 2, which took the lock" {
		t.Errorf("got %+v", waits)
	}
	for _, wrong := range []wire.Lock{{Origin: 3, Release: true}, {Origin: 2}, {Origin: 0}, {Origin: 4, Target: 2}} {
		if s.table.OnLock(1, &wrong) == nil {
			t.Errorf("%+v was taken", wrong)
		}
	}
}

func TestTheFirstLockAllCountsTheClaimsOnEveryTarget(t *testing.T) {
	s := newLockScript(t)
	s.step(wire.Lock{Origin: 2, Exclusive: true}, 2)
	s.step(wire.Lock{Origin: 2, Target: 1}, 2)
	s.step(wire.Lock{Origin: 4, Target: 1, Exclusive: true})
	s.step(wire.Lock{Origin: 3, Target: AllTargets})
	s.step(wire.Lock{Origin: 2, Release: true})
	s.step(wire.Lock{Origin: 2, Target: 1, Release: true}, 4)
	s.step(wire.Lock{Origin: 4, Target: 1, Release: true}, 3)
}
