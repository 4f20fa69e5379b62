/* Runs your shift.c. The grader uses its own copy of this file. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int shift(int value, int *inbox, int from, int to, MPI_Win win);

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  int rounds = argc > 1 ? atoi(argv[1]) : 1, value = rank + 1, *inbox;
  MPI_Win win;
  MPI_Win_allocate(sizeof *inbox, sizeof *inbox, MPI_INFO_NULL, MPI_COMM_WORLD, &inbox, &win);
  *inbox = 0;
  for (int round = 1; round <= rounds; round++) {
    int from = (rank + size - round % size) % size, to = (rank + round) % size;
    value = (2 * shift(value, inbox, from, to, win) + rank) % 1000;
  }
  printf("rank %d ends with %d\n", rank, value);
  MPI_Win_free(&win);
  MPI_Finalize();
  return 0;
}
