/* OpenMP's constructs, and a hybrid stencil. The argument is the number of threads. Prints "row microseconds". */
#include <mpi.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 1024, COLUMNS = 128 };

static int rank, size, rows;
static double (*band)[COLUMNS], (*next)[COLUMNS];
static volatile int sink;

static void region(int times) {
  for (int i = 0; i < times; i++) {
#pragma omp parallel
    (void)sink;
  }
}

static void barrier(int times) {
#pragma omp parallel
  for (int i = 0; i < times; i++) {
#pragma omp barrier
  }
}

static void reduction(int times) {
  for (int i = 0; i < times; i++) {
    int sum = 0;
#pragma omp parallel reduction(+ : sum)
    sum++;
    sink = sum;
  }
}

static void dynamic(int times) {
#pragma omp parallel for schedule(dynamic)
  for (int i = 0; i < times; i++) (void)sink;
}

static void critical(int times) {
#pragma omp parallel for
  for (int i = 0; i < times; i++) {
#pragma omp critical
    sink = sink + 1;
  }
}

static void task(int times) {
#pragma omp parallel
#pragma omp single
  for (int i = 0; i < times; i++) {
#pragma omp task
    (void)sink;
  }
}

static void stencil(int times) {
  int up = rank > 0 ? rank - 1 : MPI_PROC_NULL, down = rank < size - 1 ? rank + 1 : MPI_PROC_NULL;
  for (int step = 0; step < times; step++) {
    double(*from)[COLUMNS] = band, (*to)[COLUMNS] = next;
    MPI_Sendrecv(from[1], COLUMNS, MPI_DOUBLE, up, 0, from[rows + 1], COLUMNS, MPI_DOUBLE, down, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(from[rows], COLUMNS, MPI_DOUBLE, down, 0, from[0], COLUMNS, MPI_DOUBLE, up, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#pragma omp parallel for firstprivate(from, to)
    for (int i = 1; i <= rows; i++)
      for (int j = 1; j < COLUMNS - 1; j++) to[i][j] = (from[i][j] + from[i][j - 1] + from[i][j + 1] + from[i - 1][j] + from[i + 1][j]) / 5;
    band = to;
    next = from;
  }
}

static void stencil_alone(int times) {
  int threads = omp_get_max_threads();
  omp_set_num_threads(1);
  stencil(times);
  omp_set_num_threads(threads);
}

/* Repeats a row until it has taken a fifth of a second. */
static void measure(const char *name, void (*row)(int)) {
  double seconds = 0;
  int times = 1;
  for (row(1); seconds < 0.2; times *= 2) {
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    row(2 * times);
    double own = MPI_Wtime() - start;
    MPI_Allreduce(&own, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  }
  if (rank == 0) printf("%s %.4g\n", name, seconds / times * 1e6);
}

int main(int argc, char **argv) {
  int level;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  omp_set_num_threads(argc > 1 ? atoi(argv[1]) : 2);
  rows = ROWS / size;
  band = calloc(rows + 2, sizeof *band);
  next = calloc(rows + 2, sizeof *next);
  for (int i = 1; i <= rows; i++)
    for (int j = 0; j < COLUMNS; j++) band[i][j] = next[i][j] = 1 + (7 * i + 3 * j) % 100;
  measure("region", region);
  measure("barrier", barrier);
  measure("stencil", stencil);
  if (size == 1) {
    measure("stencil-one-thread", stencil_alone);
    measure("reduction", reduction);
    measure("dynamic", dynamic);
    measure("critical", critical);
    measure("task", task);
  }
  return MPI_Finalize();
}
