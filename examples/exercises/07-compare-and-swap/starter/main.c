/* Runs your set.c. The grader uses its own copy of this file. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int insert(int key, int slots, int size, MPI_Win win);

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  enum { SLOTS = 32, INSERTED = 0, HELD, SUM, TOTALS };
  int keys = argc > 1 ? atoi(argv[1]) : 1, table[SLOTS] = {0}, mine[TOTALS] = {0}, all[TOTALS];
  MPI_Win win;
  MPI_Win_create(table, sizeof table, sizeof *table, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  MPI_Win_lock_all(0, win);
  for (int i = 0; i < keys; i++) mine[INSERTED] += insert((rank * 3 + i) * 8 + 1, SLOTS, size, win);
  MPI_Win_unlock_all(win);
  MPI_Win_free(&win);

  for (int i = 0; i < SLOTS; i++) {
    mine[HELD] += table[i] != 0;
    mine[SUM] += table[i];
  }
  MPI_Reduce(mine, all, TOTALS, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0) printf("%d inserts succeeded; the table holds %d keys, which add up to %d\n", all[INSERTED], all[HELD], all[SUM]);
  MPI_Finalize();
  return 0;
}
