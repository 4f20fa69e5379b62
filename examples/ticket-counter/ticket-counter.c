/* Many ranks draw numbered tickets from one counter, under an exclusive lock.
 *
 *   wrun -n 40 ticket-counter.c
 *   wrun -n 40 ticket-counter.c bad-store    with a bug: a double is stored in a block made for an int
 *
 * There may be far more ranks than cores: a rank that waits for the lock sleeps, and gets it in its turn.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OWNER = 0, DRAWS = 25 };

/* Adds one to the counter, and returns what it held before. */
static int draw(MPI_Win win) {
  const int one = 1;
  int ticket;
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, OWNER, 0, win);
  MPI_Get_accumulate(&one, 1, MPI_INT, &ticket, 1, MPI_INT, OWNER, 0, 1, MPI_INT, MPI_SUM, win);
  MPI_Win_unlock(OWNER, win); /* only now is the ticket sure to be there */
  return ticket;
}

/* Counts how many of the numbers below n are among n tickets. */
static int count_different(const int *tickets, int n) {
  char *seen = calloc(n, 1);
  int different = 0;
  for (int i = 0; i < n; i++) {
    if (tickets[i] < 0 || tickets[i] >= n || seen[tickets[i]]) continue;
    seen[tickets[i]] = 1;
    different++;
  }
  free(seen);
  return different;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);

  int *counter = NULL;
  if (rank == OWNER) {
    MPI_Alloc_mem(sizeof *counter, MPI_INFO_NULL, &counter);
    if (argc > 1 && strcmp(argv[1], "bad-store") == 0) {
      *(double *)counter = 0; /* the bug: 8 bytes into a block of 4 */
    } else {
      *counter = 0;
    }
  }
  MPI_Win win;
  MPI_Win_create(counter, rank == OWNER ? sizeof *counter : 0, sizeof *counter, MPI_INFO_NULL, MPI_COMM_WORLD, &win);

  int mine[DRAWS];
  for (int i = 0; i < DRAWS; i++) mine[i] = draw(win);
  MPI_Win_free(&win);

  int *all = rank == OWNER ? malloc(size * sizeof mine) : NULL;
  MPI_Gather(mine, DRAWS, MPI_INT, all, DRAWS, MPI_INT, OWNER, MPI_COMM_WORLD);
  if (rank == OWNER) {
    printf("%d ranks drew %d different tickets, and the counter stands at %d\n", size,
           count_different(all, size * DRAWS), *counter);
    free(all);
    MPI_Free_mem(counter);
  }
  MPI_Finalize();
  return 0;
}
