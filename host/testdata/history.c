/* Every rank changes one integer by every path there is, and prints each operation with its times:
 * "rank kind operand compare fetched start end". The clock is the machine's, so nodes share it. */
#include <time.h>

#include "mpi/check.h"

enum { ADD, BULK_ADD, STRIDED_ADD, EXCHANGE, SWAP, READ, KINDS, OPERATIONS = 120, CELLS = 64, CELL = 8 };

static long long now(void) {
  struct timespec t;
  clock_gettime(CLOCK_REALTIME, &t);
  return t.tv_sec * 1000000000LL + t.tv_nsec;
}

int main(void) {
  begin();
  static int64_t values[CELLS], fetched[CELLS], total[CELLS];
  static long long log[OPERATIONS][6];
  int64_t *cells, last = 0;
  uint64_t seed = rank + 1;
  MPI_Win win;
  MPI_Datatype even;
  MPI_Type_vector(CELLS / 2, 1, 2, MPI_INT64_T, &even);
  MPI_Type_commit(&even);
  MPI_Win_allocate(sizeof values, sizeof *cells, MPI_INFO_NULL, WORLD, &cells, &win);
  memset(cells, 0, sizeof values);
  MPI_Barrier(WORLD);
  MPI_Win_lock_all(0, win);
  for (int i = 0; i < OPERATIONS; i++) {
    int kind = draw(&seed, KINDS), at = kind == BULK_ADD ? CELL : kind == STRIDED_ADD ? CELL / 2 : 0;
    int64_t operand = values[at] = 1 + draw(&seed, 1 << 20), start = now();
    if (kind == BULK_ADD) MPI_Get_accumulate(values, CELLS, MPI_INT64_T, fetched, CELLS, MPI_INT64_T, 0, 0, CELLS, MPI_INT64_T, MPI_SUM, win);
    else if (kind == STRIDED_ADD) MPI_Get_accumulate(values, CELLS / 2, MPI_INT64_T, fetched, CELLS / 2, MPI_INT64_T, 0, 0, 1, even, MPI_SUM, win);
    else if (kind == SWAP) MPI_Compare_and_swap(values, &last, fetched, MPI_INT64_T, 0, CELL, win);
    else MPI_Fetch_and_op(values, fetched, MPI_INT64_T, 0, CELL, kind == ADD ? MPI_SUM : kind == READ ? MPI_NO_OP : MPI_REPLACE, win);
    MPI_Win_flush(0, win);
    memcpy(log[i], (long long[]){kind, operand, last, fetched[at], start, now()}, sizeof *log);
    last = fetched[at];
  }

  /* A long race between bulk and single updates of another target, which must lose none. */
  enum { ROUNDS = 3000 };
  for (int i = 0; i < CELLS; i++) values[i] = 1;
  MPI_Barrier(WORLD);
  for (int i = 0; i < ROUNDS; i++)
    if (rank % 2) MPI_Accumulate(values, CELLS, MPI_INT64_T, 1, 0, CELLS, MPI_INT64_T, MPI_SUM, win);
    else for (int k = 0; k < 4; k++) MPI_Fetch_and_op(values, fetched + k, MPI_INT64_T, 1, CELL, MPI_SUM, win);
  MPI_Win_flush_all(win);
  MPI_Barrier(WORLD);
  MPI_Get(total, CELLS, MPI_INT64_T, 1, 0, CELLS, MPI_INT64_T, win);
  MPI_Win_unlock_all(win);
  CHECK(total[0] == size / 2 * ROUNDS && total[CELL] == total[0] + (size + 1) / 2 * 4 * ROUNDS);

  for (int i = 0; i < OPERATIONS; i++)
    printf("%d %lld %lld %lld %lld %lld %lld\n", rank, log[i][0], log[i][1], log[i][2], log[i][3], log[i][4], log[i][5]);
  MPI_Win_free(&win);
  return MPI_Finalize();
}
