/* Usage: traffic [SECONDS]
 * Does a round of messages, puts and atomics whenever input comes, until it ends, and checks all that arrives.
 * The ranks first compute for so many seconds, without a call to MPI. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { COUNT = 40000 };
static int sent[COUNT], received[COUNT];

static void require(int ok, const char *what) {
  if (ok) return;
  fprintf(stderr, "wrong %s\n", what);
  MPI_Abort(MPI_COMM_WORLD, 3);
}

int main(int argc, char **argv) {
  int rank, size, length, *window, one = 1, rounds = 0, more = 1;
  char host[MPI_MAX_PROCESSOR_NAME];
  MPI_Win win;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Get_processor_name(host, &length);
  MPI_Win_allocate(2 * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &window, &win);
  window[1] = 0;
  printf("rank %d of %d on %s\n", rank, size, host);
  fflush(stdout);
  MPI_Win_fence(0, win);
  if (rank == 0) puts("running"), fflush(stdout);

  int left = (rank + size - 1) % size, right = (rank + 1) % size;
  double end = MPI_Wtime() + (argc > 1 ? atof(argv[1]) : 0);
  while (MPI_Wtime() < end)
    for (volatile int i = 0; i < 10000000; i++) {}
  while (more) {
    rounds++;
    for (int i = 0; i < COUNT; i++) sent[i] = rounds * i + rank;
    MPI_Sendrecv(sent, COUNT, MPI_INT, right, 0, received, COUNT, MPI_INT, left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int i = 0; i < COUNT; i++) require(received[i] == rounds * i + left, "message");

    MPI_Put(&sent[1], 1, MPI_INT, right, 0, 1, MPI_INT, win);
    MPI_Accumulate(&one, 1, MPI_INT, 0, 1, 1, MPI_INT, MPI_SUM, win);
    MPI_Win_fence(0, win);
    require(window[0] == rounds + left, "put");
    require(rank > 0 || window[1] == rounds * size, "sum");
    MPI_Win_fence(0, win);

    more = read(0, received, sizeof received) > 0;
    MPI_Bcast(&more, 1, MPI_INT, 0, MPI_COMM_WORLD);
  }
  MPI_Win_free(&win);
  if (rank == 0) puts("all correct");
  return MPI_Finalize();
}
