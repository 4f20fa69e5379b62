/* A team has one queue of tasks. A thread at a barrier takes the oldest, and one that waits for tasks its own newest. */
#include "tasks.h"

#include <string.h>

enum { IS_FINAL = 2, HAS_DESTRUCTORS = 8 };

/* With so many in the queue for each thread, a new task is run at once. */
enum { ENOUGH_TASKS = 64 };

struct explicit_task *wrun_omp_new_task(size_t size) {
  struct task *parent = me()->task;
  struct explicit_task *t = wrun_omp_allocate(sizeof *t + size);
  t->base = (struct task){.parent = parent, .settings = parent->settings, .group = parent->group, .references = 1, .is_final = parent->is_final};
  t->size = size;
  ADD(parent->references, 1);
  return t;
}

struct work *__kmpc_omp_task_alloc(CALLER, int flags, size_t own_size, size_t shared_size, int (*run)(int, struct work *)) {
  size_t shared_at = (own_size + 15) & ~(size_t)15;
  struct explicit_task *t = wrun_omp_new_task(shared_at + shared_size);
  t->base.is_final |= (flags & IS_FINAL) != 0;
  t->has_destructors = flags & HAS_DESTRUCTORS;
  t->work.shared = shared_size > 0 ? (char *)&t->work + shared_at : NULL;
  t->work.run = run;
  return &t->work;
}

/* A task is freed after its children, which look at it. An implicit one keeps its own reference. */
static void forget(struct task *t) {
  while (ADD(t->references, -1) == 0) {
    struct task *parent = t->parent;
    wrun_omp_free_dependences(t);
    free(((struct explicit_task *)t)->claims);
    free(t);
    t = parent;
  }
}

void wrun_omp_drop_task(struct explicit_task *t) {
  if (t->has_destructors) t->work.destroy(wrun_thread_number, &t->work);
  forget(&t->base);
}

static void begin(struct member *m, struct explicit_task *t) {
  t->interrupted = m->task;
  m->task = &t->base;
}

static void run(struct member *m, struct explicit_task *t) {
  begin(m, t);
  for (t->goes_on = true; t->goes_on;) {
    t->goes_on = false;
    t->work.run(wrun_thread_number, &t->work);
  }
  m->task = t->interrupted;
}

static void announce_to_all(struct team *team) {
  announce(&team->news);
  announce(&team->primary_news);
}

/* Runs one that has been through the queue. */
static void run_deferred(struct member *m, struct explicit_task *t) {
  struct team *team = m->team;
  acquire(t);
  wrun_omp_acquire_claims(t);
  run(m, t);
  if (t->has_destructors) t->work.destroy(wrun_thread_number, &t->work);
  if (t->claim_count > 0) {
    wrun_lock(&team->lock);
    wrun_omp_yield_claims(team, t);
    wrun_unlock(&team->lock);
  }
  release(&t->base.parent->children);
  release(barrier_object(team, phase_of(LOAD(team->barrier))));
  if (t->base.group) {
    release(t->base.group);
    ADD(t->base.group->unfinished, -1);
  }
  ADD(t->base.parent->children, -1);
  forget(&t->base);
  ADD(team->pending, -1);
  announce_to_all(team);
}

void wrun_omp_enqueue(struct team *team, struct explicit_task *t) {
  t->older = team->newest;
  t->newer = NULL;
  *(t->older ? &t->older->newer : &team->oldest) = t;
  team->newest = t;
  ADD(team->queued, 1);
}

static void dequeue(struct team *team, struct explicit_task *t) {
  *(t->older ? &t->older->newer : &team->oldest) = t->newer;
  *(t->newer ? &t->newer->older : &team->newest) = t->older;
  ADD(team->queued, -1);
}

static bool descends(const struct task *t, const struct task *ancestor) {
  while (t && t != ancestor) t = t->parent;
  return t != NULL;
}

/* The checker sees races only between threads. So in a checked rank each task is dealt to another thread than its
 * maker's, and is left for that one unless it is busy with tasks, or has been waited for in vain. */
static bool may_take(const struct member *m, const struct explicit_task *t, const struct task *ancestor) {
  if (wrun_omp.is_checked && t->dealt_to != m->number && !m->team->is_busy[t->dealt_to]) return false;
  return !ancestor || descends(&t->base, ancestor);
}

static void set_busy(struct member *m, bool is_busy) {
  if (!wrun_omp.is_checked || m->team->is_busy[m->number] == is_busy) return;
  m->team->is_busy[m->number] = is_busy;
  announce_to_all(m->team);
}

bool wrun_omp_run_task(struct member *m, const struct task *ancestor, uint32_t phase) {
  struct team *team = m->team;
  set_busy(m, ancestor != NULL);
  if (LOAD(team->queued) == 0) return false;
  wrun_lock(&team->lock);
  struct explicit_task *t = ancestor ? team->newest : team->oldest;
  if (phase_of(LOAD(team->barrier)) != phase) t = NULL;
  while (t && !may_take(m, t, ancestor)) t = ancestor ? t->older : t->newer;
  if (t) dequeue(team, t);
  wrun_unlock(&team->lock);
  if (!t) return false;
  run_deferred(m, t);
  return true;
}

void wrun_omp_work_until(const int *counter, int wanted, bool counts_up) {
  struct member *m = me();
  struct team *team = m->team;
  for (int seen = LOAD(team->news.count); counts_up ? LOAD(*counter) < wanted : LOAD(*counter) > wanted; seen = LOAD(team->news.count)) {
    if (!wrun_omp_run_task(m, m->task, phase_of(LOAD(team->barrier)))) wrun_omp_await(team, &team->news, seen, WRUN_FOR_TASKS);
  }
  if (!m->task->parent) set_busy(m, false);
}

void wrun_omp_submit(struct explicit_task *t, bool may_defer, int item_count, const struct item *items) {
  struct member *m = me();
  struct team *team = m->team;
  bool has_enough = item_count == 0 && LOAD(team->queued) >= ENOUGH_TASKS * team->size;
  if (!may_defer || has_enough || team->size == 1 || m->task->is_final) {
    run(m, t);
    wrun_omp_drop_task(t);
    return;
  }
  release(t);
  ADD(team->pending, 1);
  ADD(m->task->children, 1);
  if (t->base.group) ADD(t->base.group->unfinished, 1);
  wrun_lock(&team->lock);
  t->dealt_to = (m->number + 1 + team->dealt % (team->size - 1)) % team->size;
  team->dealt++;
  wrun_omp_claim(t, item_count, items);
  if (t->blockers == 0) wrun_omp_enqueue(team, t);
  wrun_unlock(&team->lock);
  announce_to_all(team);
}

int __kmpc_omp_task(CALLER, struct work *work) {
  struct explicit_task *t = task_of(work);
  if (&t->base == me()->task) t->goes_on = true;
  else wrun_omp_submit(t, true, 0, NULL);
  return 0;
}

/* The compiler runs a task with a false if clause by itself, between these two. */
void __kmpc_omp_task_begin_if0(CALLER, struct work *work) {
  begin(me(), task_of(work));
}

void __kmpc_omp_task_complete_if0(CALLER, struct work *work) {
  struct explicit_task *t = task_of(work);
  me()->task = t->interrupted;
  if (t->goes_on) run(me(), t);
  wrun_omp_drop_task(t);
}

int __kmpc_omp_taskwait(CALLER) {
  struct task *t = me()->task;
  wrun_omp_work_until(&t->children, 0, false);
  acquire(&t->children);
  return 0;
}

int __kmpc_omp_taskyield(CALLER, UNUSED int is_last_part) {
  struct member *m = me();
  if (m->team->size > 1) wrun_omp_run_task(m, m->task, phase_of(LOAD(m->team->barrier)));
  return 0;
}

void __kmpc_taskgroup(CALLER) {
  struct task *t = me()->task;
  struct group *group = wrun_omp_allocate(sizeof *group);
  group->outer = t->group;
  t->group = group;
}

void __kmpc_end_taskgroup(CALLER) {
  struct task *t = me()->task;
  struct group *group = t->group;
  wrun_omp_work_until(&group->unfinished, 0, false);
  acquire(group);
  wrun_omp_end_reductions(group);
  t->group = group->outer;
  free(group);
}
