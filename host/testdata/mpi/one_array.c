/* Plain stores to a shared window reach every rank wherever MPI orders the two, across hosts too. */
#include "check.h"

static MPI_Win win;
static volatile unsigned char *bytes;

enum { BARRIER, ALLREDUCE, FENCE, MESSAGES, WAYS };

static void order(int way) {
  int token = 0;
  if (way == BARRIER) MPI_Barrier(WORLD);
  if (way == ALLREDUCE) MPI_Allreduce(MPI_IN_PLACE, &token, 1, MPI_INT, MPI_SUM, WORLD);
  if (way == FENCE) MPI_Win_fence(0, win);
  /* Twice round a ring: what a rank sees must include what others saw before they sent. */
  for (int lap = 0; way == MESSAGES && lap < 2; lap++) {
    if (rank > 0) MPI_Recv(&token, 1, MPI_INT, rank - 1, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Send(&token, 1, MPI_INT, (rank + 1) % size, 0, WORLD);
    if (rank == 0) MPI_Recv(&token, 1, MPI_INT, size - 1, 0, WORLD, MPI_STATUS_IGNORE);
  }
}

int main(void) {
  enum { BYTES = 20000, COUNTERS = 16, ROUNDS = 20, TURNS = 300 };
  begin();
  MPI_Comm host;
  MPI_Aint length;
  int unit, ranks, one = 1, old;
  MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  MPI_Comm_size(host, &ranks);
  CHECK(ranks == size);
  MPI_Win_allocate_shared(rank == 1 ? COUNTERS + BYTES : 0, 1, MPI_INFO_NULL, host, &bytes, &win);
  MPI_Win_shared_query(win, MPI_PROC_NULL, &length, &unit, &bytes);
  CHECK(length == COUNTERS + BYTES);
  volatile int *counters = (volatile int *)bytes;

  for (int round = 0; round < 2 * WAYS; round++) {
    for (int i = rank; i < BYTES; i += size) bytes[COUNTERS + i] = (unsigned char)(i * round + 1);
    order(round % WAYS);
    for (int i = 0; i < BYTES; i++) CHECK(bytes[COUNTERS + i] == (unsigned char)(i * round + 1));
    order(round % WAYS);
  }

  for (int i = 0; i < ROUNDS; i++) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, win);
    counters[0]++;
    MPI_Win_unlock(1, win);
    MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, win);
    MPI_Fetch_and_op(&one, &old, MPI_INT, 1, sizeof(int), MPI_SUM, win);
    MPI_Win_unlock(1, win);
  }
  MPI_Barrier(WORLD);
  CHECK(counters[0] == ROUNDS * size && counters[1] == ROUNDS * size);

  MPI_Win_lock_all(0, win);
  /* A turn passes by polling alone, so a store may be answered before it has reached every host. */
  for (int turn = rank; turn < TURNS; turn += size) {
    while (counters[2] != turn) MPI_Win_sync(win);
    counters[2] = turn + 1;
    MPI_Win_sync(win);
  }
  MPI_Win_unlock_all(win);
  MPI_Win_free(&win);
  return end();
}
