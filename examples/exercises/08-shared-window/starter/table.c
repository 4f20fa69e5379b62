#include <mpi.h>

int *share_table(int n, int (*entry)(int), MPI_Comm *node, MPI_Win *win) {
  int *table; /* here every rank has a copy of its own */
  MPI_Comm_dup(MPI_COMM_SELF, node);
  MPI_Win_allocate(n * sizeof *table, sizeof *table, MPI_INFO_NULL, *node, &table, win);
  for (int i = 0; i < n; i++) table[i] = entry(i);
  return table;
}
