/* Races between threads, and between a thread and MPI. */
#include <omp.h>
#include <pthread.h>

#include "cases.h"

static int counter, row[64];

static void *count(void *unused) {
  counter++; // race:counter "rank" "thread 2"
  return unused;
}

static void pthreads(void) {
  pthread_t threads[2];
  for (int i = 0; i < 2; i++) pthread_create(&threads[i], NULL, count, NULL);
  for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
  sink = counter;
}

static void loops(void) {
#pragma omp parallel for schedule(dynamic)
  for (int i = 0; i < 63; i++) row[i] = row[i + 1]; // race:neighbours

#pragma omp parallel
  {
#pragma omp for nowait
    for (int i = 0; i < 64; i++) row[i] = i; // race:nowait
#pragma omp single
    sink = row[0]; // race:nowait
  }
}

/* Neither printing nor a relaxed atomic operation orders two threads. */
static void false_order(void) {
  int data = 0, flag = 0;
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 0) {
    data = 1; // race:relaxed
    printf("%s", "");
#pragma omp atomic write
    flag = 1;
  } else {
    for (int seen = 0; !seen;) {
#pragma omp atomic read
      seen = flag;
    }
    printf("%s", "");
    sink = data; // race:relaxed
  }
}

static void tasks(void) {
  int result = 0;
#pragma omp parallel
#pragma omp single
  {
#pragma omp task shared(result)
    result = 1;    // race:task
    sink = result; // race:task
  }
}

/* The fence orders only the thread that calls it. */
static void one_sided(void) {
  FENCE();
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 0) {
    if (rank == 0) PUT(2, 5); // race:window "the others need a barrier"
    FENCE();
  } else if (rank == 2) {
    sink = cells[5]; // race:window
  }
}

static void levels(void) {
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 1) MPI_Barrier(WORLD); // thread-level:level "allows only the main one"
}

static void memory(void) {
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 1) {
    int own[4] = {0};                   // overrun:stack
    own[3 + omp_get_thread_num()] = 1; // overrun:stack "of own"
    sink = own[rank];
  }
}

int main(void) { return run((void (*[])(void)){pthreads, loops, false_order, tasks, one_sided, levels, memory, NULL}); }
