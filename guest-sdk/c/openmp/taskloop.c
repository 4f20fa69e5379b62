/* Loops that are cut into tasks, and reductions over tasks. */
#include <string.h>

#include "tasks.h"

enum cut { AS_SEEMS_BEST, BY_GRAIN_SIZE, BY_TASK_COUNT };
enum { TASKS_A_THREAD = 8 };

typedef void copier(struct work *to, struct work *from, int has_last);

static uint64_t task_count(enum cut cut, uint64_t amount, bool is_strict, uint64_t iterations) {
  uint64_t count = TASKS_A_THREAD * me()->team->size;
  if (cut == BY_TASK_COUNT && amount > 0) count = amount;
  if (cut == BY_GRAIN_SIZE && amount > 0) count = is_strict ? (iterations + amount - 1) / amount : iterations / amount;
  if (count == 0) count = 1;
  return count < iterations ? count : iterations;
}

/* Returns the address in a copy of a task that matches one in the model. */
static void *moved(const void *address, const struct work *model, struct work *copy) {
  return (char *)copy + ((const char *)address - (const char *)model);
}

#define TASKLOOP struct work *model, int may_defer, uint64_t *first, uint64_t *last, int64_t step, int has_no_group, enum cut cut, uint64_t amount

void __kmpc_taskloop_5(CALLER, TASKLOOP, int is_strict, copier *copy_privates) {
  struct explicit_task *pattern = task_of(model);
  uint64_t iterations = (int64_t)(*last - *first + step) / step > 0 ? (int64_t)(*last - *first + step) / step : 0;
  uint64_t count = task_count(cut, amount, is_strict, iterations), done = 0;
  if (!has_no_group) __kmpc_taskgroup(place, thread);
  for (uint64_t i = 0; i < count; i++) {
    uint64_t length = iterations / count + (i < iterations % count);
    if (is_strict && cut == BY_GRAIN_SIZE) length = amount < iterations - done ? amount : iterations - done;
    struct explicit_task *t = wrun_omp_new_task(pattern->size);
    t->base.is_final = pattern->base.is_final;
    t->has_destructors = pattern->has_destructors;
    memcpy(&t->work, model, pattern->size);
    if (model->shared) t->work.shared = moved(model->shared, model, &t->work);
    *(uint64_t *)moved(first, model, &t->work) = *first + done * step;
    done += length;
    *(uint64_t *)moved(last, model, &t->work) = *first + (done - 1) * step;
    if (copy_privates) copy_privates(&t->work, model, done == iterations);
    wrun_omp_submit(t, may_defer, 0, NULL);
  }
  wrun_omp_drop_task(pattern);
  if (!has_no_group) __kmpc_end_taskgroup(place, thread);
}

void __kmpc_taskloop(CALLER, TASKLOOP, copier *copy_privates) {
  __kmpc_taskloop_5(place, thread, model, may_defer, first, last, step, has_no_group, cut, amount, false, copy_privates);
}

/* One variable of a task_reduction clause, as the compiler describes it. */
struct described {
  void *shared, *original;
  size_t size;
  void (*start)(void *own, void *original);
  void (*end)(void *own);
  void (*combine)(void *shared, void *own);
  unsigned flags;
};

struct reduction {
  struct described is;
  void **by_thread;
};

struct group *__kmpc_taskred_init(UNUSED int thread, int count, const struct described *variables) {
  struct member *m = me();
  struct group *group = m->task->group;
  group->reduction_count = count;
  group->reductions = wrun_omp_allocate(count * sizeof *group->reductions);
  for (int i = 0; i < count; i++) group->reductions[i] = (struct reduction){variables[i], wrun_omp_allocate(m->team->size * sizeof(void *))};
  return group;
}

/* A task names the variable by its shared address, or by that of its parent's copy. */
static bool is_named_by(const struct reduction *r, const void *address) {
  for (int i = 0; i < me()->team->size; i++)
    if (LOAD(r->by_thread[i]) == address) return true;
  return r->is.shared == address;
}

void *__kmpc_task_reduction_get_th_data(UNUSED int thread, struct group *group, void *variable) {
  struct member *m = me();
  for (group = group ? group : m->task->group; group; group = group->outer) {
    for (struct reduction *r = group->reductions; r < group->reductions + group->reduction_count; r++) {
      if (!is_named_by(r, variable)) continue;
      if (r->by_thread[m->number]) return r->by_thread[m->number];
      void *own = wrun_omp_allocate(r->is.size);
      if (r->is.start) r->is.start(own, r->is.original ? r->is.original : r->is.shared);
      STORE(r->by_thread[m->number], own);
      return own;
    }
  }
  wrun_abort_with("OpenMP: a variable of in_reduction is in no enclosing task_reduction\n");
}

void wrun_omp_end_reductions(struct group *group) {
  for (struct reduction *r = group->reductions; r < group->reductions + group->reduction_count; r++) {
    for (int i = 0; i < me()->team->size; i++) {
      if (!r->by_thread[i]) continue;
      r->is.combine(r->is.shared, r->by_thread[i]);
      if (r->is.end) r->is.end(r->by_thread[i]);
      free(r->by_thread[i]);
    }
    free(r->by_thread);
  }
  free(group->reductions);
}

/* With reduction(task, ...), each thread's tasks reduce into that thread's own copy. */
struct group *__kmpc_taskred_modifier_init(CALLER, UNUSED int is_worksharing, int count, const struct described *variables) {
  __kmpc_taskgroup(place, thread);
  return __kmpc_taskred_init(thread, count, variables);
}

void __kmpc_task_reduction_modifier_fini(CALLER, UNUSED int is_worksharing) {
  __kmpc_end_taskgroup(place, thread);
}
