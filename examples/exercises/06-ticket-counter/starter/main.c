/* Runs your ticket.c. The grader uses its own copy of this file. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int draw(int owner, MPI_Win win);

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  int draws = argc > 1 ? atoi(argv[1]) : 1, owner = size - 1, counter = 0, different = 0;
  int *mine = calloc(draws, sizeof *mine), *all = calloc(size * draws, sizeof *all);
  MPI_Win win;
  MPI_Win_create(&counter, rank == owner ? sizeof counter : 0, sizeof counter, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  MPI_Win_lock_all(0, win);
  for (int i = 0; i < draws; i++) mine[i] = draw(owner, win);
  MPI_Win_unlock_all(win);
  MPI_Win_free(&win);

  MPI_Gather(mine, draws, MPI_INT, all, draws, MPI_INT, owner, MPI_COMM_WORLD);
  if (rank == owner) {
    char *seen = calloc(size * draws, 1);
    for (int i = 0; i < size * draws; i++) {
      if (all[i] < 0 || all[i] >= size * draws || seen[all[i]]) continue;
      seen[all[i]] = 1;
      different++;
    }
    printf("%d different tickets, and the counter stands at %d\n", different, counter);
    free(seen);
  }
  free(mine);
  free(all);
  MPI_Finalize();
  return 0;
}
