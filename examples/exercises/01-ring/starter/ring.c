#include <mpi.h>

void ring_gather(int mine, int *all, int rank, int size) {
  all[rank] = mine;
  for (int round = 0; round < size - 1; round++) {
    /* Pass one number on, and receive one. */
  }
}
