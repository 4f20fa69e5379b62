/* In C, -1 % size is -1, which is MPI_ANY_SOURCE. The program works, but only by luck.
 * Verdict: calls, with "minus-one.c:12 gives the source -1, the wildcard MPI_ANY_SOURCE"
 */
#include <mpi.h>

void ring_gather(int mine, int *all, int rank, int size) {
  int next = (rank + 1) % size;
  int before = (rank - 1) % size;
  int passed = mine;
  all[rank] = mine;
  for (int round = 1; round < size; round++) {
    MPI_Sendrecv_replace(&passed, 1, MPI_INT, next, 0, before, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    all[(rank - round + size) % size] = passed;
  }
}
