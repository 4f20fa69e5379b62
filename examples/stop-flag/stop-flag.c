/* Rank 0 raises a flag in every other rank's window. When may that rank read it, and how?
 *
 *   wrun -n 2 stop-flag.c                it polls with an atomic fetch: right
 *   wrun -n 2 stop-flag.c plain-poll     it polls with a plain load: that sees the flag in wrun, but is a race
 *   wrun -n 2 stop-flag.c after-free     it loads once, after MPI_Win_free: right
 *   wrun -n 2 stop-flag.c before-free    it loads once, before: a race, which prints 0 or 1
 *
 * Plain polling needs an MPI that completes a put with no help from its target. With another it may never end.
 */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

static void raise_flags(int size, int atomic, MPI_Win win) {
  const char raised = 1;
  for (int target = 1; target < size; target++) {
    MPI_Win_lock(MPI_LOCK_SHARED, target, 0, win);
    if (atomic) {
      MPI_Accumulate(&raised, 1, MPI_BYTE, target, 0, 1, MPI_BYTE, MPI_REPLACE, win);
    } else {
      MPI_Put(&raised, 1, MPI_BYTE, target, 0, 1, MPI_BYTE, win);
    }
    MPI_Win_unlock(target, win);
  }
}

/* The fetch and the accumulate are both atomic, and the one that sees the flag is ordered after its writer. */
static char fetch_flag(int rank, MPI_Win win) {
  char seen = 0;
  MPI_Win_lock(MPI_LOCK_SHARED, rank, 0, win);
  while (!seen) {
    MPI_Fetch_and_op(NULL, &seen, MPI_BYTE, rank, 0, MPI_NO_OP, win);
    MPI_Win_flush(rank, win);
  }
  MPI_Win_unlock(rank, win);
  return seen;
}

/* MPI's unified memory model lets a rank watch a byte of its window change, but that orders nothing. The lock is a
 * shared one, so the put gets in, and MPI_Win_sync keeps both compiler and processor from reusing an old value. */
static char poll_flag(const char *flag, int rank, MPI_Win win) {
  MPI_Win_lock(MPI_LOCK_SHARED, rank, 0, win);
  char seen;
  while (!(seen = *flag)) MPI_Win_sync(win);
  MPI_Win_unlock(rank, win);
  return seen;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  int atomic = argc == 1;
  int before_free = argc > 1 && strcmp(argv[1], "before-free") == 0;
  int after_free = argc > 1 && strcmp(argv[1], "after-free") == 0;

  char flag = 0, seen = 0;
  MPI_Win win;
  MPI_Win_create(&flag, sizeof flag, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);

  if (rank == 0) {
    raise_flags(size, atomic, win);
  } else if (atomic) {
    seen = fetch_flag(rank, win);
  } else if (before_free) {
    seen = flag; /* the bug: nothing orders this load and the put */
  } else if (!after_free) {
    seen = poll_flag(&flag, rank, win);
  }

  /* No rank returns from this before all have called it, so by then every put is complete. */
  MPI_Win_free(&win);
  if (after_free) seen = flag;

  if (rank != 0) printf("rank %d read %d\n", rank, seen);
  MPI_Finalize();
  return 0;
}
