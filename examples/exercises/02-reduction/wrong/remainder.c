/* The strips that are left over after dividing belong to no one.
 * Verdict: wrong-output, with "may be off by"
 */
#include <mpi.h>

double integrate(double (*f)(double), int strips, int rank, int size) {
  double mine = 0, sum = 0;
  int share = strips / size;
  for (int i = rank * share; i < (rank + 1) * share; i++) mine += f((i + 0.5) / strips);
  MPI_Reduce(&mine, &sum, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
  return sum / strips;
}
