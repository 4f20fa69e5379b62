/* OpenMP's tasks. */
#include <omp.h>

#include "expect.h"

static int fibonacci(int n) {
  int a, b;
  if (n < 2) return n;
#pragma omp task shared(a) final(n < 6)
  a = fibonacci(n - 1);
#pragma omp task shared(b) untied if (n > 4)
  b = fibonacci(n - 2);
#pragma omp taskwait
  return a + b;
}

static void dependences(void) {
  int value = 1, seen[20][2], cells[100] = {1};
  for (int i = 0; i < 20; i++) {
    for (int k = 0; k < 2; k++) {
#pragma omp task depend(in : value) shared(value, seen)
      seen[i][k] = value;
    }
#pragma omp task depend(in : value) depend(out : value) shared(value)
    value *= 2;
  }
  for (int i = 1; i < 100; i++) {
#pragma omp task depend(in : cells[i - 1]) depend(out : cells[i]) shared(cells)
    cells[i] = cells[i - 1] + 1;
  }
#pragma omp taskwait depend(in : value)
  EXPECT(value == 1 << 20);
#pragma omp taskwait
  for (int i = 0; i < 20; i++) EXPECT(seen[i][0] == 1 << i && seen[i][1] == 1 << i);
  EXPECT(cells[99] == 100);
}

static void groups(void) {
  int grandchild = 0, sum = 0, last = 0, squares[50];
#pragma omp taskgroup task_reduction(+ : sum)
  {
#pragma omp task shared(grandchild)
#pragma omp task shared(grandchild)
    grandchild = omp_in_explicit_task();
    for (int i = 0; i < 400; i++) {
#pragma omp task in_reduction(+ : sum)
      sum += i;
    }
  }
  EXPECT(grandchild && sum == 79800);
#pragma omp taskloop grainsize(7) shared(squares) lastprivate(last) reduction(+ : sum)
  for (int i = 49; i >= 0; i--) {
    squares[i] = i * i;
    last = i + 3;
    sum++;
  }
  EXPECT(squares[0] == 0 && squares[49] == 2401 && last == 3 && sum == 79850);
}

int main(void) {
  start(MPI_THREAD_FUNNELED);
  for (int threads = 1; threads <= 4; threads += 3) {
    int at_the_end[8] = {0};
#pragma omp parallel num_threads(threads)
    {
#pragma omp single
      {
        EXPECT(fibonacci(13) == 233);
        dependences();
        groups();
      }
#pragma omp master
      for (int i = 0; i < 8; i++) {
#pragma omp task
        at_the_end[i] = 1;
      }
    }
    for (int i = 0; i < 8; i++) EXPECT(at_the_end[i]);
  }
  return finish();
}
