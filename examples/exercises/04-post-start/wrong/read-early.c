/* The inbox is read after this rank's own put has completed, which says nothing of the put that comes in.
 * Verdict: check, with "read-early.c:21"
 */
#include <mpi.h>

/* Returns a group of one rank. Free it with MPI_Group_free. */
static MPI_Group only(int rank, MPI_Win win) {
  MPI_Group all, one;
  MPI_Win_get_group(win, &all);
  MPI_Group_incl(all, 1, &rank, &one);
  MPI_Group_free(&all);
  return one;
}

int shift(int value, int *inbox, int from, int to, MPI_Win win) {
  MPI_Group origin = only(from, win), target = only(to, win);
  MPI_Win_post(origin, 0, win);
  MPI_Win_start(target, 0, win);
  MPI_Put(&value, 1, MPI_INT, to, 0, 1, MPI_INT, win);
  MPI_Win_complete(win);
  int got = *inbox;
  MPI_Win_wait(win);
  MPI_Group_free(&origin);
  MPI_Group_free(&target);
  return got;
}
