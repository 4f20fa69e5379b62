/* What the checker's test programs share. They run on three ranks.
 *
 * A comment "KIND:NAME" marks each line that one finding must name, and may add words that it must hold, in quotes.
 * There may be no other findings.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
enum { CELLS = 4096 };

static int rank, *cells;
static MPI_Win win;
static const int one = 1, ones[CELLS] = {1};
static volatile int sink;

#define PUT(target, at) MPI_Put(&one, 1, MPI_INT, target, at, 1, MPI_INT, win)
#define GET(into, target, at) MPI_Get(into, 1, MPI_INT, target, at, 1, MPI_INT, win)
#define ADD(type, op, target, at) MPI_Accumulate(ones, 1, type, target, at, 1, type, op, win)
#define FENCE() MPI_Win_fence(0, win)

static inline MPI_Group only(int member) {
  MPI_Group world, group;
  MPI_Comm_group(WORLD, &world);
  MPI_Group_incl(world, 1, &member, &group);
  return group;
}

/* Gives each case a window of its own. */
static inline int run(void (*const *cases)(void)) {
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(WORLD, &rank);
  for (; *cases; cases++) {
    MPI_Win_allocate(CELLS * sizeof(int), sizeof(int), MPI_INFO_NULL, WORLD, &cells, &win);
    memset(cells, 0, CELLS * sizeof(int));
    MPI_Barrier(WORLD);
    (*cases)();
    MPI_Win_free(&win);
  }
  return MPI_Finalize();
}
