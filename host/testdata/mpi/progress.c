/* The last rank starts things and then never calls MPI until the others have seen them finish. */
#include "check.h"

int main(void) {
  enum { N = 200000 };
  static int out[N], in[N];
  static volatile int flag;
  begin();
  MPI_Win win;
  MPI_Request requests[3];
  int busy = size - 1, sum, one = 1;
  MPI_Win_create((void *)&flag, sizeof flag, 1, MPI_INFO_NULL, WORLD, &win);
  out[N - 1] = 9;
  MPI_Iallreduce(&one, &sum, 1, MPI_INT, MPI_SUM, WORLD, &requests[0]);
  MPI_Isend(out, N, MPI_INT, rank == busy ? 0 : rank == 0 ? busy : MPI_PROC_NULL, 0, WORLD, &requests[1]);
  MPI_Irecv(in, N, MPI_INT, rank == busy ? 0 : rank == 0 ? busy : MPI_PROC_NULL, 0, WORLD, &requests[2]);
  while (rank == busy && !flag) {}
  MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
  CHECK(sum == size && in[N - 1] == (rank == 0 || rank == busy ? 9 : 0));
  if (rank == 0) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, busy, 0, win);
    MPI_Put(&one, 1, MPI_INT, busy, 0, 1, MPI_INT, win);
    MPI_Win_unlock(busy, win);
  }
  MPI_Barrier(WORLD);

  /* A put arrives with no further call from its origin either. */
  int turn = 2 + rank;
  MPI_Win_lock_all(0, win);
  while (rank > 0 && flag != turn - 1) {}
  MPI_Put(&turn, 1, MPI_INT, (rank + 1) % size, 0, 1, MPI_INT, win);
  while (rank == 0 && flag != 1 + size) {}
  MPI_Win_unlock_all(win);
  MPI_Win_free(&win);
  return end();
}
