#include <mpi.h>

double integrate(double (*f)(double), int strips, int rank, int size) {
  double mine = 0, sum = 0;
  for (int i = rank; i < strips; i += size) mine += f((i + 0.5) / strips);
  MPI_Reduce(&mine, &sum, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
  return sum / strips;
}
