#include <mpi.h>

void ring_gather(int mine, int *all, int rank, int size) {
  int next = (rank + 1) % size, before = (rank + size - 1) % size;
  all[rank] = mine;
  for (int round = 0; round < size - 1; round++) {
    int out = (rank - round + size) % size, in = (out + size - 1) % size;
    MPI_Sendrecv(&all[out], 1, MPI_INT, next, 0, &all[in], 1, MPI_INT, before, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
}
