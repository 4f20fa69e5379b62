/* Fails in the way that its argument names. The tests find lines by their comments. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static volatile int zero, sink, far = -64;
static int (*volatile barrier)(MPI_Comm) = MPI_Barrier;

static int peek(const int *p) {
  sink = 1;
  int value = *p; /* load */
  sink = 2;
  return value;
}

__attribute__((noinline)) static void walk(int *a, const int *b, int n) {
  for (int i = 0; i < n; i++) {
    int value = b[i];
    a[i] = value + 1; /* walk */
  }
}

__attribute__((noinline)) static int descend(int n) {
  if (n % 1000 == 0) fputs(".", stdout);
  int below = descend(n + 1 + zero); /* recursion */
  sink = below;
  return below;
}

static void inlined(void) {
  MPI_Barrier(MPI_COMM_WORLD); /* first call */
  sink = 3;
}

__attribute__((noinline)) static void mpi_worker(void) {
  MPI_Win_flush(0, MPI_WIN_NULL); /* second call */
  barrier(MPI_COMM_WORLD);        /* third call */
  sink = 4;
}

int main(int argc, char **argv) {
  switch (argv[argc - 1][0]) {
  case 'l':
    sink = peek((int *)far); /* peek */
    break;
  case 'u':
    sink = 5;
    __builtin_trap(); /* unreachable */
  case 'd':
    sink = 6;
    sink = argc / zero; /* divide */
    sink = 7;
    break;
  case 'w': {
    int *end = (int *)(__builtin_wasm_memory_size(0) << 16);
    walk(end - 1001, end - 3000, 1100 + zero); /* walker */
    break;
  }
  case 's':
    sink = strlen((char *)far); /* strlen */
    break;
  case 'f':
    while (!zero) {} /* spin */
    break;
  case 'r':
    return descend(1);
  case 'm':
    inlined();
    mpi_worker();
  }
  return 0;
}
