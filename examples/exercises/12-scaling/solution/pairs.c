#include <mpi.h>

long close_pairs(int particle);

long count_pairs(int particles, int rank, int size) {
  long mine = 0, total = 0;
  for (int i = rank; i < particles; i += size) mine += close_pairs(i);
  MPI_Reduce(&mine, &total, 1, MPI_LONG, MPI_SUM, 0, MPI_COMM_WORLD);
  return total;
}
