/* Known traffic of each kind. With an argument, so many rounds of a ring instead. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define WORLD MPI_COMM_WORLD

static int rank, size;
static char out[1000], in[1000], exposed[1000];

static void ring(void) {
  MPI_Sendrecv(out, 100, MPI_BYTE, (rank + 1) % size, 0, in, 100, MPI_BYTE, (rank + size - 1) % size, 0, WORLD, MPI_STATUS_IGNORE);
}

static void each_kind(void) {
  MPI_Win win;
  ring();
  MPI_Bcast(out, 7, MPI_BYTE, 2, WORLD);
  MPI_Win_create(exposed, sizeof exposed, 1, MPI_INFO_NULL, WORLD, &win);
  MPI_Win_fence(0, win);
  if (rank == 0) MPI_Put(out, 1000, MPI_BYTE, 3, 0, 1000, MPI_BYTE, win);
  MPI_Win_fence(0, win);
  if (rank == 3) { /* two epochs that overlap and do not nest */
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
    MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, win);
    MPI_Get(in, 50, MPI_BYTE, 1, 0, 50, MPI_BYTE, win);
    MPI_Win_unlock(0, win);
    MPI_Win_unlock(1, win);
  }
  MPI_Win_free(&win);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &size);
  if (argc == 1) each_kind();
  for (int round = 0; argc > 1 && round < atoi(argv[1]); round++) ring();
  if (argc > 2 && rank == 0) {
    puts(argv[2]);
    MPI_Recv(in, 1, MPI_BYTE, 1, 9, WORLD, MPI_STATUS_IGNORE); /* </code><img src=x onerror="document.title='run'"> */
  }
  return MPI_Finalize();
}
