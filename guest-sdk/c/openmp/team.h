/* wrun's OpenMP runtime. Its __kmpc_ functions are those that clang and flang lower the directives to.
 *
 * Their first parameters are a place in the source and a thread's number. Neither is needed: wrun finds lines by
 * itself, and a thread finds its state through `wrun_omp_member`.
 *
 * The checker does not follow the atomics in here. It is told of just the order that OpenMP promises, by `release` and `acquire`. */
#pragma once
#include <omp.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#include "../check.h"
#include "../waiting.h"

#define UNUSED __attribute__((unused))
#define CALLER UNUSED void *place, UNUSED int thread

#define LOAD(word) __atomic_load_n(&(word), __ATOMIC_SEQ_CST)
#define STORE(word, value) __atomic_store_n(&(word), value, __ATOMIC_SEQ_CST)
#define ADD(word, amount) __atomic_add_fetch(&(word), amount, __ATOMIC_SEQ_CST)
#define SWAP_IF(word, expected, value) __sync_bool_compare_and_swap(&(word), expected, value)

#define OWN_CACHE_LINE _Alignas(64)

/* What OpenMP calls a task's internal control variables. */
struct settings {
  int threads, most_active_levels;
  bool is_dynamic;
  omp_sched_t schedule;
  int chunk;
};

/* Those of the whole rank. */
extern struct environment {
  struct settings first;
  int threads_by_level[8]; /* 0 past the end of the list in OMP_NUM_THREADS */
  int thread_limit, most_priority;
  size_t stack_size; /* or 0 */
  bool cancels, is_checked;
} wrun_omp;

struct task {
  struct task *parent; /* null for an implicit one */
  struct settings settings;
  struct group *group;
  struct dependences *dependences; /* among its children */
  int children;                    /* that have not ended */
  int references;                  /* its own, and one for each child that has not been freed */
  bool is_final;
};

struct group {
  struct group *outer;
  int unfinished;
  int reduction_count;
  struct reduction *reductions;
};

/* A word that changes whenever something has happened that its waiters should look at. */
struct news {
  OWN_CACHE_LINE int count;
  int sleepers;
};

typedef void region_function(void);
typedef void region_caller(region_function *, int *number, const uint64_t *arguments);

struct worker {
  struct team *team;
  int number;
  int thread_number; /* in the rank */
  int regions;       /* that it has been given */
};

struct team {
  /* These stay as they are during a region. */
  int size, level, active_level;
  struct member *outer; /* the primary thread, as it is outside */
  struct settings settings;
  region_caller *call;
  region_function *function;
  const uint64_t *arguments;

  struct team *next_free;
  struct worker **workers;
  int worker_count;

  OWN_CACHE_LINE uint64_t barrier; /* how many have ended, and in the lower half how many threads have come to this one */
  int pending;                     /* tasks that have not ended */
  struct news news, primary_news;  /* the second is for the end of a region, which no worker need hear of */

  OWN_CACHE_LINE uint64_t handed_out; /* iterations, of all its dynamic loops so far */
  uint64_t turn;                      /* likewise, of those that have left their ordered part */
  unsigned singles;
  void *broadcast;
  int reduction_lock;

  OWN_CACHE_LINE int lock; /* for the rest, and for its tasks' dependences */
  struct explicit_task *oldest, *newest;
  int queued;
  unsigned dealt;
  bool is_busy[WRUN_MOST_THREADS]; /* see may_take in tasks.c */
  struct nest *nests;
};

struct loop {
  uint64_t first, step, count; /* of its iterations */
  uint64_t chunk, chunks_taken;
  omp_sched_t schedule;
  bool is_ordered;
  uint64_t handed_out, turn; /* the team's when it began */
  uint64_t iteration;        /* the one in progress, if it is ordered */
};

/* A thread, as part of one team. */
struct member {
  struct team *team;
  int number;
  struct task implicit, *task;
  int threads_wanted; /* by a num_threads clause */
  unsigned singles, nest_count;
  struct loop loop;
  struct nest *nest;
};

extern _Thread_local struct member *wrun_omp_member;
struct member *wrun_omp_start(void);

static inline struct member *me(void) {
  return wrun_omp_member ? wrun_omp_member : wrun_omp_start();
}

static inline void release(const void *object) {
  if (wrun_omp.is_checked) wrun_check(WRUN_RELEASE, object, 0, NULL);
}

static inline void acquire(const void *object) {
  if (wrun_omp.is_checked) wrun_check(WRUN_ACQUIRE, object, 0, NULL);
}

static inline void announce(struct news *news) {
  ADD(news->count, 1);
  if (LOAD(news->sleepers)) wrun_wake(&news->count, INT32_MAX);
}

static inline uint32_t phase_of(uint64_t barrier) {
  return barrier >> 32;
}

/* No thread can get two barriers ahead of another, so two objects serve them all. */
static inline const void *barrier_object(const struct team *team, uint32_t phase) {
  return (const char *)&team->barrier + phase % 2;
}

_Noreturn void wrun_abort_with(const char *message);

/* Returns zeros, aligned for a cache line if there are enough of them, or ends the rank. */
void *wrun_omp_allocate(size_t size);

void wrun_omp_read_environment(void);
void wrun_omp_barrier(struct member *m);

/* These are weak, as a program without tasks has none to run. The first runs a task of the team's that descends from
 * `ancestor`, or any if that is null, unless the team has left the phase. It reports whether it has. */
__attribute__((weak)) bool wrun_omp_run_task(struct member *m, const struct task *ancestor, uint32_t phase);
__attribute__((weak)) void wrun_omp_free_dependences(struct task *task);

/* Sleeps until there is news, or a task that waits for another thread has waited long enough. */
void wrun_omp_await(struct team *team, struct news *news, int seen, enum wrun_reason reason);
