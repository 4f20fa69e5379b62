/* Many arrays, each kept once a host and read by all the ranks there.
 *
 *   wrun -n 4 shared-arrays.c [ARRAYS]
 *
 * One rank owns each array. The others ask for 0 bytes, and find the owner's with MPI_Win_shared_query.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

struct array {
  MPI_Win win;
  double *values;
  int length;
};

/* Only the owner's length counts: the others learn it from the window. */
static struct array share(int length, int owner, MPI_Comm host) {
  int rank, unit;
  MPI_Comm_rank(host, &rank);
  struct array a;
  MPI_Aint bytes = rank == owner ? length * sizeof(double) : 0;
  MPI_Win_allocate_shared(bytes, sizeof(double), MPI_INFO_NULL, host, &a.values, &a.win);
  /* A rank that asked for nothing got a pointer that is of no use. */
  MPI_Win_shared_query(a.win, owner, &bytes, &unit, &a.values);
  a.length = bytes / unit;
  return a;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int count = argc > 1 ? atoi(argv[1]) : 1000;
  MPI_Comm host;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  int world_rank, rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
  MPI_Comm_rank(host, &rank);
  MPI_Comm_size(host, &size);

  /* Array k holds the number k, from 1 to 100 times. */
  struct array *arrays = malloc(count * sizeof *arrays);
  for (int k = 0; k < count; k++) {
    int owner = k % size;
    struct array a = arrays[k] = share(1 + k % 100, owner, host);
    MPI_Win_fence(0, a.win);
    if (rank == owner) {
      for (int i = 0; i < a.length; i++) a.values[i] = k;
    }
    MPI_Win_fence(0, a.win); /* the owner's stores come before everyone's loads */
  }

  int elements = 0;
  double sum = 0;
  for (int k = 0; k < count; k++) {
    elements += arrays[k].length;
    for (int i = 0; i < arrays[k].length; i++) sum += arrays[k].values[i];
  }
  printf("rank %d read %d arrays: %d elements with the sum %.0f\n", world_rank, count, elements, sum);

  for (int k = 0; k < count; k++) MPI_Win_free(&arrays[k].win);
  free(arrays);
  MPI_Comm_free(&host);
  MPI_Finalize();
  return 0;
}
