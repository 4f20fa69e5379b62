/* Only rank 0 of the world fills a table, which is enough on one node.
 * Verdict: wrong-output, with "--nodes 2"
 */
#include <mpi.h>

int *share_table(int n, int (*entry)(int), MPI_Comm *node, MPI_Win *win) {
  int rank, local, unit, *table;
  MPI_Aint bytes;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, node);
  MPI_Comm_rank(*node, &local);
  MPI_Win_allocate_shared(local == 0 ? n * sizeof *table : 0, sizeof *table, MPI_INFO_NULL, *node, &table, win);
  MPI_Win_shared_query(*win, 0, &bytes, &unit, &table);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int i = 0; rank == 0 && i < n; i++) table[i] = entry(i);
  MPI_Win_fence(0, *win);
  return table;
}
