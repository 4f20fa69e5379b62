/* It tries the same slot again and again.
 * Verdict: steps, with "same-slot.c:"
 */
#include <mpi.h>

int insert(int key, int slots, int size, MPI_Win win) {
  const int empty = 0;
  for (int s = key % (slots * size);;) {
    int found;
    MPI_Compare_and_swap(&key, &empty, &found, MPI_INT, s / slots, s % slots, win);
    MPI_Win_flush(s / slots, win);
    if (found == empty || found == key) return found == empty;
  }
}
