/* Ranks that share memory fill one array with plain stores.
 *
 *   wrun -n 4 one-array.c                                   one host, one array
 *   wrun -n 4 --nodes 2 one-array.c                         an array a host, as with any MPI
 *   wrun -n 4 --nodes 2 --share-across-hosts one-array.c    two hosts, one array
 */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int world_rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);

  /* Only the ranks of this communicator will see each other's stores. */
  MPI_Comm sharing;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &sharing);
  int rank, size;
  MPI_Comm_rank(sharing, &rank);
  MPI_Comm_size(sharing, &size);

  /* Each rank gives one element, and the elements lie side by side in rank order. */
  int *mine;
  MPI_Win win;
  MPI_Win_allocate_shared(sizeof *mine, sizeof *mine, MPI_INFO_NULL, sharing, &mine, &win);
  const int *array = mine - rank;

  /* The barrier orders the ranks. The two syncs order each rank's stores and loads around it. */
  MPI_Win_lock_all(MPI_MODE_NOCHECK, win);
  *mine = 100 + world_rank;
  MPI_Win_sync(win);
  MPI_Barrier(sharing);
  MPI_Win_sync(win);
  if (rank == 0) {
    printf("rank %d sees", world_rank);
    for (int i = 0; i < size; i++) printf(" %d", array[i]);
    printf("\n");
  }
  MPI_Win_unlock_all(win);

  MPI_Win_free(&win);
  MPI_Comm_free(&sharing);
  MPI_Finalize();
  return 0;
}
