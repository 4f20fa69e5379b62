#include <mpi.h>

double integrate(double (*f)(double), int strips, int rank, int size) {
  (void)rank, (void)size;
  double sum = 0;
  for (int i = 0; i < strips; i++) sum += f((i + 0.5) / strips);
  return sum / strips;
}
