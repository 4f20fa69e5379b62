/* The last thread makes the MPI call.
 * Verdict: check, with "MPI_THREAD_FUNNELED"
 */
#include <mpi.h>
#include <omp.h>

enum { BINS = 4 };

int bin_of(int sample);

void histogram(int samples, int *counts, int rank, int size) {
  int mine[BINS] = {0};
#pragma omp parallel for reduction(+ : mine[ : BINS])
  for (int i = rank; i < samples; i += size) mine[bin_of(i)]++;
#pragma omp parallel
  if (omp_get_thread_num() == omp_get_num_threads() - 1) MPI_Reduce(mine, counts, BINS, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
}
