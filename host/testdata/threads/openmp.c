/* OpenMP's teams, loops and locks. */
#include <limits.h>
#include <omp.h>
#include <string.h>

#include "expect.h"

enum { N = 103 };

static int visits[N], kept = 5;
#pragma omp threadprivate(kept)

static void expect_each_visited_once(void) {
  for (int i = 0; i < N; i++) EXPECT(visits[i] == 1);
  memset(visits, 0, sizeof visits);
}

static void data_sharing(void) {
  int base = 10, best = 7, last = 0, sum = 0, most = 0, histogram[4] = {0};
  double product = 1;
#pragma omp parallel for firstprivate(base) private(best) lastprivate(last) reduction(+ : sum, histogram) reduction(max : most) reduction(* : product)
  for (int i = 0; i < 100; i++) {
    base++;
    best = last = i;
    sum += best;
    histogram[i % 4]++;
    most = i > most ? i : most;
    product *= i < 10 ? 2 : 1;
  }
  EXPECT(base == 10 && best == 7 && last == 99 && sum == 4950 && most == 99 && product == 1024 && histogram[3] == 25);

  kept = 6;
#pragma omp parallel copyin(kept)
  kept += omp_get_thread_num();
#pragma omp parallel
  {
    int chosen;
    EXPECT(kept == 6 + omp_get_thread_num());
#pragma omp single copyprivate(chosen)
    chosen = 77;
    EXPECT(chosen == 77);
  }
}

static void schedules(void) {
  for (omp_sched_t kind = omp_sched_static; kind <= omp_sched_auto; kind++) {
    for (int chunk = 0; chunk < 200; chunk = 3 * chunk + 1) {
      int last = 0;
      omp_set_schedule(kind, chunk);
#pragma omp parallel for schedule(runtime) lastprivate(last)
      for (long i = 3 * (N - 1); i >= 0; i -= 3) last = ++visits[i / 3] + i;
      expect_each_visited_once();
      EXPECT(last == 1);
    }
  }
#pragma omp parallel
  {
#pragma omp for schedule(static, 7) nowait
    for (unsigned i = UINT_MAX - 50; i < UINT_MAX; i++) {
      EXPECT((i - (UINT_MAX - 50)) / 7 % 4 == (unsigned)omp_get_thread_num());
      visits[UINT_MAX - 1 - i]++;
    }
#pragma omp for schedule(dynamic, 2) nowait
    for (int i = 50; i < 52; i++) visits[i]++;
#pragma omp for nowait
    for (int i = 52; i < 53; i++) visits[i]++;
#pragma omp for schedule(guided) collapse(2)
    for (int i = 0; i < 5; i++)
      for (int k = 0; k < 10; k++) visits[53 + 10 * i + k]++;
  }
  expect_each_visited_once();
}

static void order(void) {
  int next = 0, grid[9][9];
#pragma omp parallel
  for (int repeat = 0; repeat < 2; repeat++) {
#pragma omp for ordered schedule(dynamic, 3)
    for (int i = 0; i < N; i++) {
      if (i % 5 == 4) continue;
#pragma omp ordered
      {
        EXPECT(next % 1000 <= i || i == 0);
        next = i;
      }
    }
  }
#pragma omp parallel for ordered(2) schedule(static, 1)
  for (int i = 0; i < 9; i++) {
    for (int k = 0; k < 9; k++) {
#pragma omp ordered depend(sink : i - 1, k) depend(sink : i, k - 1)
      grid[i][k] = i == 0 || k == 0 ? 1 : grid[i - 1][k] + grid[i][k - 1];
#pragma omp ordered depend(source)
    }
  }
  EXPECT(next == N - 1 && grid[8][8] == 12870);
}

static void exclusion(void) {
  int critical = 0, locked = 0, nested = 0, singles = 0, masters = 0, sections[2] = {0};
  double atomic = 0;
  omp_lock_t lock;
  omp_nest_lock_t nest;
  omp_init_lock(&lock);
  omp_init_nest_lock(&nest);
#pragma omp parallel
  for (int i = 0; i < 50; i++) {
#pragma omp critical(counter)
    critical++;
#pragma omp atomic
    atomic += 0.5;
    while (!omp_test_lock(&lock)) {
    }
    locked++;
    omp_unset_lock(&lock);
    omp_set_nest_lock(&nest);
    nested += omp_test_nest_lock(&nest);
    omp_unset_nest_lock(&nest);
    omp_unset_nest_lock(&nest);
#pragma omp master
    masters++;
#pragma omp single
    singles++;
#pragma omp sections
    {
      sections[0]++;
#pragma omp section
      sections[1]++;
    }
  }
  EXPECT(critical == 200 && atomic == 100 && locked == 200 && nested == 400);
  EXPECT(singles == 50 && masters == 50 && sections[0] == 50 && sections[1] == 50);
}

static void nesting(void) {
  for (int levels = 1; levels <= 2; levels++) {
    int threads = 0;
    omp_set_max_active_levels(levels);
#pragma omp parallel num_threads(2) reduction(+ : threads)
    {
      int outer = omp_get_thread_num();
#pragma omp parallel num_threads(3) reduction(+ : threads)
      {
        EXPECT(omp_get_level() == 2 && omp_get_active_level() == levels && omp_get_ancestor_thread_num(1) == outer && omp_get_team_size(1) == 2);
        threads++;
      }
    }
    EXPECT(threads == (levels == 1 ? 2 : 6));
  }
#pragma omp parallel if (rank < 0)
  EXPECT(omp_get_num_threads() == 1 && !omp_in_parallel() && omp_get_level() == 1);
}

int main(void) {
  start(MPI_THREAD_FUNNELED);
  omp_set_num_threads(4);
  data_sharing();
  schedules();
  order();
  exclusion();
  nesting();
  return finish();
}
