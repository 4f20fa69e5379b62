/* Without `parallel`, the loop runs on one thread.
 * Verdict: wrong-output, with "with threads on 0 ranks"
 */
#include <mpi.h>
#include <omp.h>

enum { BINS = 4 };

int bin_of(int sample);

void histogram(int samples, int *counts, int rank, int size) {
  int mine[BINS] = {0};
#pragma omp for
  for (int i = rank; i < samples; i += size) mine[bin_of(i)]++;
  MPI_Reduce(mine, counts, BINS, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
}
