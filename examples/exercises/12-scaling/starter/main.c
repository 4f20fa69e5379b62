/* Runs your pairs.c. The grader uses its own copy of this file. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

long count_pairs(int particles, int rank, int size);

long close_pairs(int particle) {
  long count = 0;
  for (long other = 0; other < particle; other++) count += (particle * 7919L + other * 104729) % 1009 < 100;
  return count;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  long total = count_pairs(argc > 1 ? atoi(argv[1]) : 100, rank, size);
  if (rank == 0) printf("%ld pairs\n", total);
  return MPI_Finalize();
}
