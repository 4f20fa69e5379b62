/* Every rank sends before it receives, which works only while MPI buffers the messages.
 * Verdict: deadlock, with "MPI_Send"
 */
#include <mpi.h>

void ring_gather(int mine, int *all, int rank, int size) {
  int next = (rank + 1) % size, before = (rank + size - 1) % size;
  all[rank] = mine;
  for (int round = 0; round < size - 1; round++) {
    int out = (rank - round + size) % size, in = (out + size - 1) % size;
    MPI_Send(&all[out], 1, MPI_INT, next, 0, MPI_COMM_WORLD);
    MPI_Recv(&all[in], 1, MPI_INT, before, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
}
