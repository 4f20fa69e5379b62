#include "check.h"

static MPI_Win win;
static int *cells;

static int get(int target, int cell) {
  int value;
  MPI_Get(&value, 1, MPI_INT, target, cell, 1, MPI_INT, win);
  MPI_Win_flush(target, win);
  return value;
}

/* A writer sets two cells in turn. No reader may see them differ, and no increment may be lost. */
static void exclusion(void) {
  enum { ROUNDS = 150 };
  uint64_t seed = rank;
  int written = 0, total;
  for (int i = 0; i < ROUNDS; i++) {
    int target = draw(&seed, 2) * (size - 1), how = draw(&seed, 3);
    if (how == 0) MPI_Win_lock_all(0, win);
    else MPI_Win_lock(how == 1 ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, target, 0, win);
    int value = get(target, 0);
    CHECK(value++ == get(target, 1));
    for (int cell = 0; how == 2 && cell < 2; cell++) {
      MPI_Put(&value, 1, MPI_INT, target, cell, 1, MPI_INT, win);
      MPI_Win_flush(target, win);
      MPI_Win_sync(win);
    }
    written += how == 2;
    if (how == 0) MPI_Win_unlock_all(win);
    else MPI_Win_unlock(target, win);
  }
  MPI_Allreduce(&written, &total, 1, MPI_INT, MPI_SUM, WORLD);
  MPI_Win_lock_all(0, win);
  CHECK(get(0, 0) + get(size - 1, 0) == total);
  MPI_Win_unlock_all(win);
}

/* Readers hold the lock in overlapping turns until they see the writer's flag. An unfair lock never ends this. */
static void readers_do_not_starve_a_writer(int cell, int all) {
  int one = 1;
  MPI_Barrier(WORLD);
  for (int turn = 0, seen = 0; !seen; turn++) {
    if (rank == 0 && turn == 3) {
      MPI_Win_lock(MPI_LOCK_EXCLUSIVE, size - 1, 0, win);
      MPI_Put(&one, 1, MPI_INT, size - 1, cell, 1, MPI_INT, win);
      MPI_Win_unlock(size - 1, win);
    }
    if (all) MPI_Win_lock_all(0, win);
    else MPI_Win_lock(MPI_LOCK_SHARED, size - 1, 0, win);
    for (int i = 0; i < 20; i++) MPI_Win_sync(win);
    seen = get(size - 1, cell);
    if (all) MPI_Win_unlock_all(win);
    else MPI_Win_unlock(size - 1, win);
  }
}

/* A waiting MPI_Win_lock_all must not keep the rank that it waits for from taking a second lock. */
static void second_lock(void) {
  MPI_Barrier(WORLD);
  if (rank == 0) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
  MPI_Barrier(WORLD);
  if (rank == 0) {
    for (double start = MPI_Wtime(); MPI_Wtime() - start < 0.02;) MPI_Win_sync(win);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, win);
    MPI_Win_unlock(0, win);
    MPI_Win_unlock(1, win);
  } else {
    MPI_Win_lock_all(0, win);
    MPI_Win_unlock_all(win);
  }
}

int main(void) {
  begin();
  MPI_Win_allocate(4 * sizeof(int), sizeof(int), MPI_INFO_NULL, WORLD, &cells, &win);
  memset(cells, 0, 4 * sizeof(int));
  MPI_Barrier(WORLD);
  exclusion();
  readers_do_not_starve_a_writer(2, 0);
  readers_do_not_starve_a_writer(3, 1);
  second_lock();
  MPI_Win_free(&win);
  return end();
}
