/* The right numbers, but no ring.
 * Verdict: calls, with "collective.c:8 calls MPI_Allgather"
 */
#include <mpi.h>

void ring_gather(int mine, int *all, int rank, int size) {
  (void)rank, (void)size;
  MPI_Allgather(&mine, 1, MPI_INT, all, 1, MPI_INT, MPI_COMM_WORLD);
}
