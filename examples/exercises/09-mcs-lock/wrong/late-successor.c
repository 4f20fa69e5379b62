/* Release leaves without waiting for a rank that has joined the queue but has not yet written NEXT.
 * Verdict: steps, with "late-successor.c:"
 */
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
  fetch(rank, BLOCKED, MPI_REPLACE, 1, lock);
  int before = fetch(0, TAIL, MPI_REPLACE, rank, lock);
  if (before == NOBODY) return;
  fetch(before, NEXT, MPI_REPLACE, rank, lock);
  while (fetch(rank, BLOCKED, MPI_NO_OP, 0, lock)) continue;
}

void release(int rank, MPI_Win lock) {
  int next = fetch(rank, NEXT, MPI_NO_OP, 0, lock);
  if (next == NOBODY) {
    int nobody = NOBODY, tail;
    MPI_Compare_and_swap(&nobody, &rank, &tail, MPI_INT, 0, TAIL, lock);
    MPI_Win_flush(0, lock);
    return;
  }
  fetch(next, BLOCKED, MPI_REPLACE, 0, lock);
}
