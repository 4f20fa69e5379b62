#include <mpi.h>
#include <omp.h>

enum { BINS = 4 };

int bin_of(int sample);

void histogram(int samples, int *counts, int rank, int size) {
  /* One thread of each rank counts every sample. */
  (void)rank;
  (void)size;
  for (int bin = 0; bin < BINS; bin++) counts[bin] = 0;
  for (int i = 0; i < samples; i++) counts[bin_of(i)]++;
}
