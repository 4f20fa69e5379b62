/* The window is locked already.
 * Verdict: mpi-error, with "MPI_Win_lock"
 */
#include <mpi.h>

int draw(int owner, MPI_Win win) {
  int one = 1, ticket;
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, owner, 0, win);
  MPI_Fetch_and_op(&one, &ticket, MPI_INT, owner, 0, MPI_SUM, win);
  MPI_Win_unlock(owner, win);
  return ticket;
}
