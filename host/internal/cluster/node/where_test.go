package node

import (
	"testing"

	"wrun/host/internal/job"
)

func TestDeadlockMessageGroupsRanksAndFindsWhoIsMissing(t *testing.T) {
	members := []job.Rank{0, 1, 2, 3, 4, 5, 6}
	barrier := func(rank job.Rank, members []job.Rank) job.Wait {
		return job.Wait{Rank: rank, Place: "ring.c:40", Call: "MPI_Barrier(MPI_COMM_WORLD)", Group: "b", Members: members}
	}
	got := DeadlockMessage([]job.Wait{
		barrier(5, nil), barrier(6, members), barrier(1, nil), barrier(2, nil), barrier(3, members),
		{Rank: 4, Ended: true},
		{Rank: 0, Place: "ring.c:9", Call: "MPI_Recv(tag 0)", For: "waits for rank 4 to send"},
	})
	want := `deadlock: no rank can go on
  rank 0         ring.c:9   MPI_Recv(tag 0) waits for rank 4 to send
  ranks 1-3,5-6  ring.c:40  MPI_Barrier(MPI_COMM_WORLD) waits for ranks 0,4
  rank 4                    ended`
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}
