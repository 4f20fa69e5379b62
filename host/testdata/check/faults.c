/* The faults that are not races, and that a program survives. */
#include "cases.h"

static void types(void) {
  float real = 0;
  if (rank == 0) MPI_Send(&one, 1, MPI_INT, 2, 0, WORLD);                      // types:message "sends 1 of MPI_INT"
  if (rank == 2) MPI_Recv(&real, 1, MPI_FLOAT, 0, 0, WORLD, MPI_STATUS_IGNORE); // types:message "1 of MPI_FLOAT"
  MPI_Bcast(rank == 2 ? &real : (void *)cells, 1, rank == 2 ? MPI_FLOAT : MPI_INT, 0, WORLD); // collective:types "expects 1 of MPI_FLOAT"
}

static void overlaps(void) {
  int data[8] = {0};
  MPI_Sendrecv(data, 2, MPI_INT, (rank + 1) % 3, 0, data + 1, 2, MPI_INT, (rank + 2) % 3, 0, WORLD, MPI_STATUS_IGNORE); // overlap:sendrecv
  MPI_Allreduce(data, data + 3, 4, MPI_INT, MPI_SUM, WORLD); // overlap:allreduce "bytes 12-15"
  MPI_Gatherv(ones, 2, MPI_INT, data, (int[]){2, 2, 2}, (int[]){0, 2, 3}, MPI_INT, 2, WORLD); // overlap:gatherv
}

static void overruns(void) {
  int *block, *part;
  MPI_Win small;
  MPI_Alloc_mem(sizeof(int), MPI_INFO_NULL, &block); // overrun:store "gave the block 4 bytes"
  *(double *)block = 0;                              // overrun:store "bytes 0-7"
  MPI_Free_mem(block);
  MPI_Alloc_mem(sizeof(int), MPI_INFO_NULL, &block); // overrun:call
  MPI_Bcast(block, 2, MPI_INT, 0, WORLD);            // overrun:call
  MPI_Free_mem(block);
  MPI_Win_allocate(10 * sizeof(int), 1, MPI_INFO_NULL, WORLD, &part, &small); // overrun:load
  for (int i = 0; i <= 10; i++) sink = part[i];                               // overrun:load "bytes 40-43"
  MPI_Win_free(&small);
}

static void fence_assertions(void) {
  cells[9] = 1;                         // assertion:nostore
  MPI_Win_fence(MPI_MODE_NOSTORE, win); // assertion:nostore "MPI_MODE_NOSTORE"
  MPI_Win_fence(MPI_MODE_NOPUT, win);   // assertion:noput "MPI_MODE_NOPUT"
  if (rank == 0) PUT(2, 0);             // assertion:noput
  FENCE();
  PUT(2, rank);                           // assertion:noprecede
  MPI_Win_fence(MPI_MODE_NOPRECEDE, win); // assertion:noprecede "MPI_MODE_NOPRECEDE"
  MPI_Win_fence(rank == 2 ? MPI_MODE_NOSUCCEED : 0, win); // assertion:some "MPI_MODE_NOSUCCEED"
}

static void lock_assertions(void) {
  if (rank == 0) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, MPI_MODE_NOCHECK, win); // assertion:lock "MPI_MODE_NOCHECK"
  if (rank == 2) MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, win);                   // assertion:lock
  if (rank != 1) MPI_Win_unlock(1, win);
}

static void post_assertions(void) {
  if (rank == 2) MPI_Win_post(only(0), MPI_MODE_NOPUT, win); // assertion:post-noput
  if (rank == 0) MPI_Win_start(only(2), 0, win), PUT(2, 0);  // assertion:post-noput
  if (rank == 0) MPI_Win_complete(win);
  if (rank == 2) MPI_Win_wait(win);

  if (rank == 2) MPI_Win_post(only(0), 0, win); // assertion:one-side "both sides"
  MPI_Barrier(WORLD);
  if (rank == 0) MPI_Win_start(only(2), MPI_MODE_NOCHECK, win), MPI_Win_complete(win); // assertion:one-side
  if (rank == 2) MPI_Win_wait(win);

  if (rank == 2) MPI_Win_post(only(0), MPI_MODE_NOCHECK, win), MPI_Win_wait(win);
  if (rank == 0) MPI_Win_start(only(2), MPI_MODE_NOCHECK, win), MPI_Win_complete(win); // assertion:early "not known"
}

int main(void) {
  return run((void (*const[])(void)){types, overlaps, overruns, fence_assertions, lock_assertions, post_assertions, NULL});
}
