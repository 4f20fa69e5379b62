/* Post names the target and start the origin.
 * Verdict: mpi-error, with "MPI_Put"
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
  MPI_Win_post(target, 0, win);
  MPI_Win_start(origin, 0, win);
  MPI_Put(&value, 1, MPI_INT, to, 0, 1, MPI_INT, win);
  MPI_Win_complete(win);
  MPI_Win_wait(win);
  MPI_Group_free(&origin);
  MPI_Group_free(&target);
  return *inbox;
}
