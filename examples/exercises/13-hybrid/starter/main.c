/* Runs your histogram.c. The grader uses its own copy of this file. */
#include <mpi.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { BINS = 4 };

void histogram(int samples, int *counts, int rank, int size);

static int has_threads;

int bin_of(int sample) {
  if (omp_get_thread_num() > 0) {
#pragma omp atomic write
    has_threads = 1;
  }
  return (sample * sample + sample / 3) % BINS;
}

int main(int argc, char **argv) {
  int level, rank, size, counts[BINS], threaded;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  histogram(argc > 1 ? atoi(argv[1]) : 200, counts, rank, size);
  MPI_Reduce(&has_threads, &threaded, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0) {
    printf("counts %d %d %d %d, with threads on ", counts[0], counts[1], counts[2], counts[3]);
    if (threaded == size)
      puts("every rank");
    else
      printf("%d ranks\n", threaded);
  }
  return MPI_Finalize();
}
