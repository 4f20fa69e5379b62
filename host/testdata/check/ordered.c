/* Each way in which order arises. None of this is a race. */
#include "cases.h"

static void neighbours(void) {
  char *bytes = (char *)cells;
  FENCE();
  for (int i = rank; i < 300 && rank < 2; i += 3) MPI_Put("x", 1, MPI_CHAR, 2, i, 1, MPI_CHAR, win);
  for (int i = 0; i < 1200 && rank == 2; i += 4) memset(bytes + i + 1, 0, 3);
  ADD(MPI_INT, MPI_SUM, 2, 400);
  int old, same;
  MPI_Fetch_and_op(NULL, &old, MPI_INT, 2, 400, MPI_NO_OP, win);
  GET(&same, 2, 401);
  sink = cells[401];
  FENCE();
  sink = cells[400] + old + same;
}

static void exclusive_locks(void) {
  for (int i = 0; i < 5; i++) {
    int count;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 2, 0, win);
    GET(&count, 2, 0);
    MPI_Win_flush(2, win);
    count++;
    MPI_Put(&count, 1, MPI_INT, 2, 0, 1, MPI_INT, win);
    MPI_Win_unlock(2, win);
    MPI_Win_lock_all(0, win);
    sink = cells[0];
    MPI_Win_unlock_all(win);
  }
}

static void spin_lock(void) {
  const int open = 0;
  MPI_Win_lock_all(0, win);
  for (int i = 0, was, count; i < 5; i++) {
    do {
      MPI_Compare_and_swap(&one, &open, &was, MPI_INT, 0, 0, win);
      MPI_Win_flush(0, win);
    } while (was != open);
    GET(&count, 2, 1);
    MPI_Win_flush(2, win);
    count++;
    MPI_Put(&count, 1, MPI_INT, 2, 1, 1, MPI_INT, win);
    MPI_Win_flush(2, win);
    MPI_Accumulate(&open, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_REPLACE, win);
    MPI_Win_flush(0, win);
  }
  MPI_Win_unlock_all(win);
}

/* A rank that has fetched a value knows that its write is complete. */
static void signal_and_reset(void) {
  MPI_Win_lock_all(0, win);
  if (rank == 0) ADD(MPI_INT, MPI_REPLACE, 2, 0);
  for (int raised = rank != 2; !raised; MPI_Win_flush(2, win)) MPI_Fetch_and_op(NULL, &raised, MPI_INT, 2, 0, MPI_NO_OP, win);
  cells[0] = 0;
  MPI_Win_unlock_all(win);
}

static void put_and_flush(int from, int to, int at) {
  if (rank == from) PUT(to, at);
  MPI_Win_flush_all(win);
}

static void messages(void) {
  int token = 0;
  MPI_Win_lock_all(0, win);
  put_and_flush(0, 2, 0); /* by way of a third rank */
  if (rank > 0) MPI_Recv(&token, 1, MPI_INT, rank - 1, 0, WORLD, MPI_STATUS_IGNORE);
  if (rank < 2) MPI_Send(&token, 1, MPI_INT, rank + 1, 0, WORLD);
  if (rank == 2) sink = cells[0];
  put_and_flush(0, 2, 1); /* against the direction of a synchronous send */
  if (rank == 0) MPI_Recv(&token, 1, MPI_INT, 2, 0, WORLD, MPI_STATUS_IGNORE);
  if (rank == 2) MPI_Ssend(&token, 1, MPI_INT, 0, 0, WORLD), sink = cells[1];
  put_and_flush(0, 2, 2);
  MPI_Bcast(&token, 1, MPI_INT, 0, WORLD);
  sink = cells[2];
  put_and_flush(1, 2, 3);
  MPI_Scan(MPI_IN_PLACE, &token, 1, MPI_INT, MPI_SUM, WORLD);
  sink = cells[3];
  put_and_flush(0, 2, 4); /* into the window, after the put */
  if (rank == 0) MPI_Send(&one, 1, MPI_INT, 2, 0, WORLD);
  if (rank == 2) MPI_Recv(cells + 4, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
  MPI_Win_unlock_all(win);
}

static void post_and_start(void) {
  for (int step = 0; step < 3; step++) {
    cells[0] = step;
    MPI_Win_post(only((rank + 2) % 3), 0, win);
    MPI_Win_start(only((rank + 1) % 3), 0, win);
    PUT((rank + 1) % 3, 0);
    MPI_Win_complete(win);
    MPI_Win_wait(win);
    sink = cells[0];
  }
}

static void true_assertions(void) {
  MPI_Win_fence(MPI_MODE_NOPRECEDE | (rank == 2 ? 0 : MPI_MODE_NOPUT), win);
  PUT(2, rank);
  MPI_Win_fence(MPI_MODE_NOSTORE | MPI_MODE_NOSUCCEED, win);
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, (rank + 1) % 3, MPI_MODE_NOCHECK, win);
  MPI_Win_unlock((rank + 1) % 3, win);
  MPI_Barrier(WORLD);
  if (rank == 2) MPI_Win_post(only(0), MPI_MODE_NOCHECK, win);
  MPI_Barrier(WORLD);
  if (rank == 0) MPI_Win_start(only(2), MPI_MODE_NOCHECK, win), MPI_Win_complete(win);
  if (rank == 2) MPI_Win_wait(win);
}

static void other_windows(void) {
  int flag = 0, *mine, *first, unit;
  MPI_Aint size;
  MPI_Win made;
  MPI_Win_create(&flag, sizeof flag, 1, MPI_INFO_NULL, WORLD, &made);
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 2, 0, made);
  MPI_Put(&one, 1, MPI_INT, 2, 0, 1, MPI_INT, made);
  MPI_Win_unlock(2, made);
  MPI_Win_free(&made);
  sink = flag;

  MPI_Win_allocate_shared(sizeof(int), 1, MPI_INFO_NULL, WORLD, &mine, &made);
  MPI_Win_shared_query(made, 0, &size, &unit, &first);
  *mine = rank;
  MPI_Win_fence(0, made);
  sink = first[0] + first[1] + first[2];
  MPI_Win_free(&made);
}

static void exact_fits(void) {
  char *text;
  MPI_Alloc_mem(6, MPI_INFO_NULL, &text);
  strcpy(text, rank ? "five!" : "hello");
  sink = strlen(text);
  MPI_Free_mem(text);

  MPI_Datatype pair;
  MPI_Type_contiguous(2, MPI_INT, &pair);
  MPI_Type_commit(&pair);
  int two[2] = {0, 0}, all[6];
  MPI_Allgather(two, 1, pair, all, 2, MPI_INT, WORLD);
  MPI_Sendrecv(all, 2, MPI_INT, (rank + 1) % 3, 0, all + 2, 2, pair, (rank + 2) % 3, 0, WORLD, MPI_STATUS_IGNORE);
  MPI_Type_free(&pair);
}

int main(void) {
  return run((void (*const[])(void)){neighbours, exclusive_locks, spin_lock, signal_and_reset, messages,
                                     post_and_start, true_assertions, other_windows, exact_fits, NULL});
}
