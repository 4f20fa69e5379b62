#include <mpi.h>

enum { NEXT, BLOCKED, TAIL, NOBODY = -1 };

/* Returns what a rank's field held. MPI_REPLACE also stores the value there, and MPI_NO_OP does not. */
static int fetch(int rank, int field, MPI_Op op, int value, MPI_Win lock) {
  int old;
  MPI_Fetch_and_op(&value, &old, MPI_INT, rank, field, op, lock);
  MPI_Win_flush(rank, lock);
  return old;
}

void acquire(int rank, MPI_Win lock) {
  fetch(rank, NEXT, MPI_REPLACE, NOBODY, lock);
  /* Join the queue, and wait for your turn. */
}

void release(int rank, MPI_Win lock) {
  (void)rank, (void)lock;
  /* Empty the queue, or let the next rank go. */
}
