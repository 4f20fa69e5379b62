/* Each program of this folder checks itself, and prints "ok" once. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define WORLD MPI_COMM_WORLD

#define EXPECT(condition)                                                 \
  do {                                                                    \
    if (!(condition)) {                                                   \
      fprintf(stderr, "%s:%d: not %s\n", __FILE__, __LINE__, #condition); \
      exit(1);                                                            \
    }                                                                     \
  } while (0)

static int rank, size;

static inline void start(int level) {
  int provided;
  MPI_Init_thread(NULL, NULL, level, &provided);
  EXPECT(provided == level);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &size);
}

static inline int finish(void) {
  MPI_Barrier(WORLD);
  if (rank == 0) puts("ok");
  return MPI_Finalize();
}
