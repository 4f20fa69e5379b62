/* Faults after which a program does not go on. The argument names one, and only its marks count. */
#include "cases.h"

static const char *which;
static int is(const char *name) { return strcmp(which, name) == 0; }

static void collectives(void) {
  int data[2] = {0, 0};
  if (is("call") && rank == 2) MPI_Barrier(WORLD);                   // collective:call "different collectives"
  if (is("call") && rank != 2) MPI_Bcast(data, 1, MPI_INT, 2, WORLD); // collective:call
  if (is("root")) MPI_Bcast(data, 1, MPI_INT, rank == 2, WORLD);      // collective:root "has root 1"
  if (is("op")) MPI_Allreduce(ones, data, 1, MPI_INT, rank == 2 ? MPI_MAX : MPI_SUM, WORLD); // collective:op "uses MPI_MAX"
  if (is("count")) MPI_Allreduce(ones, data, 1 + (rank == 2), MPI_INT, MPI_SUM, WORLD);      // collective:count "2 of MPI_INT"
  if (is("buffering")) {
    MPI_Send(&one, 1, MPI_INT, (rank + 1) % 3, 0, WORLD);
    MPI_Recv(data, 1, MPI_INT, (rank + 2) % 3, 0, WORLD, MPI_STATUS_IGNORE);
  }
}

/* The target never calls MPI again. */
static void last_accesses(void) {
  MPI_Win_lock_all(0, win);
  if (rank == 0 && is("spin")) PUT(2, 0); // race:spin
  if (rank == 0 && is("trap")) PUT(2, 1); // race:trap
  MPI_Barrier(WORLD);
  while (rank == 2 && is("spin"))
    for (;;) sink = cells[0]; // race:spin
  if (rank == 2 && is("trap"))
    for (unsigned i = 0;; i++) sink = cells[i]; // race:trap
  MPI_Win_unlock_all(win);
}

int main(int argc, char **argv) {
  which = argv[argc - 1];
  return run((void (*const[])(void)){collectives, last_accesses, NULL});
}
