/* Another rank can take the slot between the look and the store.
 * Verdict: check, with "MPI_Put"
 */
#include <mpi.h>

int insert(int key, int slots, int size, MPI_Win win) {
  const int empty = 0;
  for (int s = key % (slots * size);; s = (s + 1) % (slots * size)) {
    int found;
    MPI_Get(&found, 1, MPI_INT, s / slots, s % slots, 1, MPI_INT, win);
    MPI_Win_flush(s / slots, win);
    if (found == empty) MPI_Put(&key, 1, MPI_INT, s / slots, s % slots, 1, MPI_INT, win);
    MPI_Win_flush(s / slots, win);
    if (found == empty || found == key) return found == empty;
  }
}
