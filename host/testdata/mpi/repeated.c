/* Calls that are made often enough for the guest to answer them itself, or for the host to take another way. */
#include "check.h"

enum { OFTEN = 200 };

static void queries(void) {
  for (int turn = 0; turn < 40; turn++) {
    MPI_Comm part, stale;
    int colors = 1 + turn % 3, number;
    OK(MPI_Comm_split(WORLD, rank % colors, rank, &part));
    for (int i = 0; i < 3; i++) {
      CHECK(MPI_Comm_rank(part, &number) == MPI_SUCCESS && number == rank / colors);
      CHECK(MPI_Comm_size(part, &number) == MPI_SUCCESS && number == (size - rank % colors + colors - 1) / colors);
      CHECK(MPI_Comm_rank(MPI_COMM_SELF, &number) == MPI_SUCCESS && number == 0);
      CHECK(MPI_Type_size(MPI_DOUBLE_INT, &number) == MPI_SUCCESS && number == 12);
      CHECK(MPI_Type_size(MPI_LONG, &number) == MPI_SUCCESS && number == 8);
    }
    FAILS(ARG, MPI_Comm_rank(part, NULL));
    stale = part;
    OK(MPI_Comm_free(&part));
    FAILS(COMM, MPI_Comm_size(stale, &number));
  }
}

/* A message that has been sent is found by the very next probe, however many have found nothing. */
static void probes(void) {
  int found, value;
  MPI_Request request;
  for (int turn = 0; turn < OFTEN; turn++) {
    for (int i = 0; i < 3; i++) CHECK(MPI_Iprobe(MPI_ANY_SOURCE, 1, WORLD, &found, MPI_STATUS_IGNORE) == MPI_SUCCESS && !found);
    FAILS(RANK, MPI_Iprobe(size, 1, WORLD, &found, MPI_STATUS_IGNORE));
    FAILS(TAG, MPI_Iprobe(0, -7, WORLD, &found, MPI_STATUS_IGNORE));
    CHECK(MPI_Iprobe(MPI_PROC_NULL, 1, WORLD, &found, MPI_STATUS_IGNORE) == MPI_SUCCESS && found);
    OK(MPI_Isend(&turn, 1, MPI_INT, rank, 1, WORLD, &request));
    CHECK(MPI_Iprobe(MPI_ANY_SOURCE, 1, WORLD, &found, MPI_STATUS_IGNORE) == MPI_SUCCESS && found);
    OK(MPI_Recv(&value, 1, MPI_INT, rank, 1, WORLD, MPI_STATUS_IGNORE));
    OK(MPI_Wait(&request, MPI_STATUS_IGNORE));
  }
  for (int turn = 0; turn < OFTEN; turn++) {
    OK(MPI_Isend(&turn, 1, MPI_INT, (rank + 1) % size, 2, WORLD, &request));
    for (found = 0; !found;) OK(MPI_Iprobe(MPI_ANY_SOURCE, 2, WORLD, &found, MPI_STATUS_IGNORE));
    CHECK(MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 2, WORLD, MPI_STATUS_IGNORE) == MPI_SUCCESS && value == turn);
    OK(MPI_Wait(&request, MPI_STATUS_IGNORE));
  }
}

static void long_list(void) {
  static MPI_Request requests[OFTEN];
  static int values[OFTEN], taken[OFTEN];
  int index;
  for (int i = 0; i < OFTEN; i++) OK(MPI_Irecv(&values[i], 1, MPI_INT, rank, 10 + i, WORLD, &requests[i]));
  for (int i = 0; i < OFTEN; i++) {
    int next = i < OFTEN / 2 ? OFTEN / 2 - 1 - i : i; /* down from the middle, and then up */
    OK(MPI_Send(&next, 1, MPI_INT, rank, 10 + next, WORLD));
    CHECK(MPI_Waitany(OFTEN, requests, &index, MPI_STATUS_IGNORE) == MPI_SUCCESS && index == next && !taken[index]++);
  }
  CHECK(MPI_Waitany(OFTEN, requests, &index, MPI_STATUS_IGNORE) == MPI_SUCCESS && index == MPI_UNDEFINED);
}

/* Small accumulates to another node travel together, and still apply in order, each with its own operation and type. */
static void accumulates(void) {
  static struct cells { int whole[2]; double real; } cells;
  static const int one = 1, three = 3;
  static const double half = 0.5;
  MPI_Win win;
  int next = (rank + 1) % size;
  OK(MPI_Win_create(&cells, sizeof cells, 1, MPI_INFO_NULL, WORLD, &win));
  OK(MPI_Win_fence(0, win));
  for (int i = 0; i < 5; i++) {
    for (int k = 0; k < 4; k++) OK(MPI_Accumulate(&one, 1, MPI_INT, next, k % 2 * sizeof(int), 1, MPI_INT, MPI_SUM, win));
    OK(MPI_Accumulate(&half, 1, MPI_DOUBLE, next, 2 * sizeof(int), 1, MPI_DOUBLE, MPI_SUM, win));
    OK(MPI_Accumulate(&three, 1, MPI_INT, next, 0, 1, MPI_INT, MPI_PROD, win));
  }
  OK(MPI_Win_fence(0, win));
  CHECK(HOLDS(cells.whole, 726, 10) && cells.real == 2.5);
  OK(MPI_Win_free(&win));
}

int main(void) {
  begin();
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  queries();
  probes();
  long_list();
  accumulates();
  return end();
}
