/* Growth benchmark: does one thing at the size N, and prints the microseconds that it took.
 * Usage: growth ranks|messages|receives|waitany|testsome|regions|windows|bytes N */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define W MPI_COMM_WORLD

static int rank, size;

static void require(int ok) {
  if (!ok) MPI_Abort(W, 3);
}

static void ranks(void) {
  int one = 1, sum;
  MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, W);
  require(sum == size);
}

/* One side queues n messages or receives, and the other matches them from the newest to the oldest. */
static void backwards(int n, int receives_first) {
  MPI_Request *requests = malloc(n * sizeof *requests);
  int *values = malloc(n * sizeof *values), first = rank == receives_first;
  if (!first) MPI_Barrier(W);
  for (int k = 0; k < n; k++) {
    int i = first ? k : n - 1 - k;
    values[i] = rank == 0 ? i : -1;
    if (rank == 0) MPI_Isend(&values[i], 1, MPI_INT, 1, i, W, &requests[i]);
    else MPI_Irecv(&values[i], 1, MPI_INT, 0, i, W, &requests[i]);
  }
  if (first) MPI_Barrier(W);
  MPI_Waitall(n, requests, MPI_STATUSES_IGNORE);
  for (int i = 0; i < n; i++) require(values[i] == i);
}

/* Rank 1 takes n messages one by one with MPI_Waitany, or as they come with MPI_Testsome. */
static void complete(int n, int one_by_one) {
  MPI_Request *requests = malloc(n * sizeof *requests);
  int *values = malloc(n * sizeof *values), *indices = malloc(n * sizeof *indices);
  for (int i = 0; i < n && rank == 1; i++) MPI_Irecv(&values[i], 1, MPI_INT, 0, i, W, &requests[i]);
  MPI_Barrier(W);
  for (int i = 0; i < n && rank == 0; i++) MPI_Send(&i, 1, MPI_INT, 1, i, W);
  for (int left = n, found = 1; left > 0 && rank == 1; left -= found) {
    if (one_by_one) MPI_Waitany(n, requests, indices, MPI_STATUS_IGNORE);
    else MPI_Testsome(n, requests, &found, indices, MPI_STATUSES_IGNORE);
    for (int k = 0; k < found; k++) require(values[indices[k]] == indices[k]);
  }
}

/* Attaches n regions from the highest address to the lowest, and detaches them the other way. */
static void regions(int n) {
  MPI_Win win;
  long *cells = calloc(2 * n, sizeof *cells);
  MPI_Win_create_dynamic(MPI_INFO_NULL, W, &win);
  for (int i = n - 1; i >= 0; i--) MPI_Win_attach(win, &cells[2 * i], sizeof *cells);
  for (int i = 0; i < n; i++) MPI_Win_detach(win, &cells[2 * i]);
  MPI_Win_free(&win);
}

static void windows(int n) {
  MPI_Win *wins = malloc(n * sizeof *wins);
  for (int i = 0; i < n; i++) {
    int *base;
    MPI_Win_allocate_shared(64, 1, MPI_INFO_NULL, W, &base, &wins[i]);
    *base = i;
  }
  for (int i = 0; i < n; i++) MPI_Win_free(&wins[i]);
}

static void bytes(char *data, int n) {
  if (rank == 0) MPI_Send(data, n, MPI_CHAR, 1, 0, W);
  else MPI_Recv(data, n, MPI_CHAR, 0, 0, W, MPI_STATUS_IGNORE);
  require(data[n - 1] == 1);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(W, &rank);
  MPI_Comm_size(W, &size);
  require(argc == 3);
  const char *what = argv[1];
  int n = atoi(argv[2]);
  char *data = strcmp(what, "bytes") == 0 ? memset(malloc(n), rank + 1, n) : NULL;
  MPI_Barrier(W);
  double start = MPI_Wtime();
  if (strcmp(what, "ranks") == 0) ranks();
  if (strcmp(what, "messages") == 0) backwards(n, 0);
  if (strcmp(what, "receives") == 0) backwards(n, 1);
  if (strcmp(what, "waitany") == 0) complete(n, 1);
  if (strcmp(what, "testsome") == 0) complete(n, 0);
  if (strcmp(what, "regions") == 0) regions(n);
  if (strcmp(what, "windows") == 0) windows(n);
  if (data) bytes(data, n);
  MPI_Barrier(W);
  if (rank == 0) printf("%s %.1f\n", what, (MPI_Wtime() - start) * 1e6);
  return MPI_Finalize();
}
