/* A rank sends its own number in every round. With two ranks that is enough.
 * Verdict: wrong-output, with "expected: rank 0 has 10 11 14 19"
 */
#include <mpi.h>

void ring_gather(int mine, int *all, int rank, int size) {
  int next = (rank + 1) % size, before = (rank + size - 1) % size;
  all[rank] = mine;
  for (int round = 0; round < size - 1; round++) {
    int out = (rank - round + size) % size, in = (out + size - 1) % size;
    MPI_Sendrecv(&mine, 1, MPI_INT, next, 0, &all[in], 1, MPI_INT, before, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
}
