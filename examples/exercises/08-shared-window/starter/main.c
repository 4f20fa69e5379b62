/* Runs your table.c. The grader uses its own copy of this file. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int *share_table(int n, int (*entry)(int), MPI_Comm *node, MPI_Win *win);

static int entry(int i) { return i * i % 101; }

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  int n = argc > 1 ? atoi(argv[1]) : 1, neighbours, sum = 0;
  MPI_Comm node;
  MPI_Win win;
  const int *table = share_table(n, entry, &node, &win);
  for (int i = 0; i < n; i++) sum += table[i];
  MPI_Comm_size(node, &neighbours);
  printf("rank %d shares with %d ranks a table that adds up to %d\n", rank, neighbours, sum);
  MPI_Win_free(&win);
  MPI_Comm_free(&node);
  MPI_Finalize();
  return 0;
}
