/* The second put comes after the closing fence, so the cells are used while it is under way.
 * Verdict: check, with "fence-too-early.c:10"
 */
#include <mpi.h>

void exchange(int *cells, int n, int left, int right, MPI_Win win) {
  MPI_Win_fence(0, win);
  MPI_Put(&cells[1], 1, MPI_INT, left, n + 1, 1, MPI_INT, win);
  MPI_Win_fence(0, win);
  MPI_Put(&cells[n], 1, MPI_INT, right, 0, 1, MPI_INT, win);
}
