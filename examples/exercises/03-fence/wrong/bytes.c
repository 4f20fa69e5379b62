/* The displacement is given in bytes, though the window counts in cells.
 * Verdict: mpi-error, with "MPI_ERR_RMA_RANGE"
 */
#include <mpi.h>

void exchange(int *cells, int n, int left, int right, MPI_Win win) {
  MPI_Win_fence(0, win);
  MPI_Put(&cells[1], 1, MPI_INT, left, (n + 1) * sizeof(int), 1, MPI_INT, win);
  MPI_Put(&cells[n], 1, MPI_INT, right, 0, 1, MPI_INT, win);
  MPI_Win_fence(0, win);
}
