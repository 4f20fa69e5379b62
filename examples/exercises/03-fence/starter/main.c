/* Runs your halo.c. The grader uses its own copy of this file. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

void exchange(int *cells, int n, int left, int right, MPI_Win win);

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  int n = argc > 1 ? atoi(argv[1]) : 4, steps = argc > 2 ? atoi(argv[2]) : 1, *cells;
  MPI_Win win;
  MPI_Win_allocate((n + 2) * sizeof *cells, sizeof *cells, MPI_INFO_NULL, MPI_COMM_WORLD, &cells, &win);
  cells[0] = cells[n + 1] = 0;
  for (int i = 0; i < n; i++) cells[i + 1] = (rank * n + i) * (rank * n + i) % 17;
  for (int step = 0; step < steps; step++) {
    exchange(cells, n, (rank + size - 1) % size, (rank + 1) % size, win);
    for (int i = 1, before = cells[0]; i <= n; i++) {
      int old = cells[i];
      cells[i] = (before + 2 * old + 3 * cells[i + 1]) % 1000;
      before = old;
    }
  }
  printf("rank %d:", rank);
  for (int i = 1; i <= n; i++) printf(" %d", cells[i]);
  printf("\n");
  MPI_Win_free(&win);
  MPI_Finalize();
  return 0;
}
