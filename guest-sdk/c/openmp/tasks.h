/* Explicit tasks, and the dependences among them. */
#pragma once
#include "team.h"

/* The start of what the compiler fills in. The task's private variables follow, and then the addresses of its shared ones. */
struct work {
  void *shared;
  int (*run)(int thread, struct work *);
  int part;
  int (*destroy)(int thread, struct work *);
};

struct explicit_task {
  struct task base;
  struct explicit_task *older, *newer; /* in the team's queue */
  struct task *interrupted;            /* by this one, on its thread */
  struct claim *claims;
  int claim_count;
  int blockers; /* claims that cannot yet be met */
  int dealt_to; /* see may_take */
  size_t size;  /* of the work and what follows it */
  bool has_destructors;
  bool goes_on; /* an untied task has asked to be resumed */
  _Alignas(16) struct work work;
};

/* One item of a depend clause, as the compiler lays it out. */
struct item {
  uintptr_t address;
  size_t size;
  uint8_t kind;
};

static inline struct explicit_task *task_of(struct work *work) {
  return (struct explicit_task *)((char *)work - offsetof(struct explicit_task, work));
}

/* Makes a task a child of the current one. Its work is `size` bytes of zeros. */
struct explicit_task *wrun_omp_new_task(size_t size);
void wrun_omp_submit(struct explicit_task *t, bool may_defer, int item_count, const struct item *items);
/* Frees a task that will not be submitted. */
void wrun_omp_drop_task(struct explicit_task *t);

/* Runs the current task's descendants until a counter has the value that is wanted, or has passed it going up. */
void wrun_omp_work_until(const int *counter, int wanted, bool counts_up);

/* The caller holds the team's lock for these three. */
void wrun_omp_enqueue(struct team *team, struct explicit_task *t);
void wrun_omp_claim(struct explicit_task *t, int count, const struct item *items);
void wrun_omp_yield_claims(struct team *team, struct explicit_task *t);

/* Tells the checker that a task comes after those that it depends on. */
void wrun_omp_acquire_claims(const struct explicit_task *t);

void __kmpc_taskgroup(void *place, int thread);
void __kmpc_end_taskgroup(void *place, int thread);
int __kmpc_omp_taskwait(void *place, int thread);
void wrun_omp_end_reductions(struct group *group);
