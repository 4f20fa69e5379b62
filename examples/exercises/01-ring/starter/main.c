/* Runs your ring.c. The grader uses its own copy of this file. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

void ring_gather(int mine, int *all, int rank, int size);

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  int first = argc > 1 ? atoi(argv[1]) : 0;
  int *all = calloc(size, sizeof *all);
  ring_gather(first + rank * rank, all, rank, size);
  printf("rank %d has", rank);
  for (int r = 0; r < size; r++) printf(" %d", all[r]);
  printf("\n");
  free(all);
  MPI_Finalize();
  return 0;
}
