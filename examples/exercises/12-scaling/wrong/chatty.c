/* The work is even, but the ranks meet after every particle.
 * Verdict: speedup, with "by simulated time on ethernet"
 */
#include <mpi.h>

long close_pairs(int particle);

long count_pairs(int particles, int rank, int size) {
  long mine = 0, total = 0;
  for (int first = 0; first < particles; first += size) {
    mine = first + rank < particles ? close_pairs(first + rank) : 0;
    MPI_Allreduce(MPI_IN_PLACE, &mine, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    total += mine;
  }
  return total;
}
