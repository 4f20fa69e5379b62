#include <mpi.h>

long close_pairs(int particle);

long count_pairs(int particles, int rank, int size) {
  /* Every rank does all the work. */
  (void)rank;
  (void)size;
  long total = 0;
  for (int i = 0; i < particles; i++) total += close_pairs(i);
  return total;
}
