/* Runs your integrate.c. The grader uses its own copy of this file. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

double integrate(double (*f)(double), int strips, int rank, int size);

static double height = 4;

static double curve(double x) { return height / (1 + x * x); }

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  int strips = argc > 1 ? atoi(argv[1]) : 1000;
  if (argc > 2) height = atof(argv[2]);
  double area = integrate(curve, strips, rank, size);
  if (rank == 0) printf("area %.10f\n", area);
  MPI_Finalize();
  return 0;
}
