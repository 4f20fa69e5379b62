/* What the MPI tests share. A test is a program that prints "passed" from rank 0, on any number of nodes. */
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
#define LENGTH(array) ((int)(sizeof(array) / sizeof *(array)))

static int rank, size;

#define CHECK(condition)                                                                   \
  do {                                                                                     \
    if (!(condition)) {                                                                    \
      fprintf(stderr, "rank %d: %s:%d: not so: %s\n", rank, __FILE__, __LINE__, #condition); \
      MPI_Abort(WORLD, 1);                                                                 \
    }                                                                                      \
  } while (0)

#define OK(call) CHECK((call) == MPI_SUCCESS)
#define FAILS(class, call) CHECK((call) == MPI_ERR_##class)

/* Whether an array of ints starts with these values. */
#define HOLDS(array, ...) (memcmp(array, (int[]){__VA_ARGS__}, sizeof((int[]){__VA_ARGS__})) == 0)

/* The same seed gives every rank the same numbers. */
static inline int draw(uint64_t *seed, int below) {
  *seed = *seed * 6364136223846793005u + 1442695040888963407u;
  return (int)((*seed >> 33) % (unsigned)below);
}

static inline void begin(void) {
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &size);
}

static inline int end(void) {
  MPI_Finalize();
  if (rank == 0) puts("passed");
  return 0;
}
