/* Parallel regions and barriers. A team keeps its threads for good, and waits on a list until it is needed again. */
#include "team.h"

#include <pthread.h>
#include <stdarg.h>
#include <string.h>

_Thread_local struct member *wrun_omp_member;

static int lock;
static struct team *free_teams; /* the latest first, so that one region after another has the same threads */
static int workers_in_use;

void *wrun_omp_allocate(size_t size) {
  void *block = size < sizeof(struct team) ? malloc(size) : aligned_alloc(_Alignof(struct team), size);
  if (!block) wrun_abort_with("OpenMP: out of memory\n");
  return memset(block, 0, size);
}

static void join(struct member *m, struct team *team, int number) {
  *m = (struct member){.team = team, .number = number, .implicit = {.settings = team->settings, .references = 1}, .task = &m->implicit};
  wrun_omp_member = m;
}

/* Outside every region, a thread is the one member of a team at level 0. */
struct member *wrun_omp_start(void) {
  static _Thread_local struct member alone;
  static struct team no_team;
  wrun_lock(&lock);
  if (no_team.size == 0) {
    wrun_omp_read_environment();
    no_team.settings = wrun_omp.first;
    no_team.size = 1;
  }
  wrun_unlock(&lock);
  join(&alone, &no_team, 0);
  return &alone;
}

/* How long a task of a checked rank waits for the thread that it was dealt to. */
enum { PATIENCE = 20 * 1000 * 1000 };

void wrun_omp_await(struct team *team, struct news *news, int seen, enum wrun_reason reason) {
  int64_t limit = wrun_omp.is_checked && reason == WRUN_FOR_TASKS && LOAD(team->queued) ? PATIENCE : WRUN_FOREVER;
  if (wrun_await(&news->count, seen, &news->sleepers, reason, limit) == WRUN_TIMED_OUT) memset(team->is_busy, true, team->size);
}

/* Returns the phase that the thread is in. */
static uint32_t arrive(struct member *m) {
  struct team *team = m->team;
  if (wrun_omp.is_checked) release(barrier_object(team, phase_of(LOAD(team->barrier))));
  return phase_of(ADD(team->barrier, 1));
}

/* Ends the barrier if it is time, or else runs a task. It reports whether it has done either. */
static bool help(struct member *m, uint32_t phase, int size, struct news *ending) {
  struct team *team = m->team;
  uint64_t all_here = (uint64_t)phase << 32 | size;
  if (LOAD(team->barrier) == all_here && LOAD(team->pending) == 0 && SWAP_IF(team->barrier, all_here, (uint64_t)(phase + 1) << 32)) {
    announce(ending);
    return true;
  }
  return LOAD(team->pending) > 0 && wrun_omp_run_task(m, NULL, phase);
}

static void pass_barrier(struct member *m, struct news *news) {
  struct team *team = m->team;
  uint32_t phase = arrive(m);
  for (int seen = LOAD(news->count); phase_of(LOAD(team->barrier)) == phase; seen = LOAD(news->count)) {
    if (!help(m, phase, team->size, news)) wrun_omp_await(team, news, seen, LOAD(team->queued) ? WRUN_FOR_TASKS : WRUN_FOR_BARRIER);
  }
  acquire(barrier_object(team, phase));
}

void wrun_omp_barrier(struct member *m) {
  if (m->team->size > 1) pass_barrier(m, &m->team->news);
}

static void *work(void *argument) {
  struct worker *w = argument;
  struct team *team = w->team;
  struct member m;
  STORE(w->thread_number, wrun_thread_number);
  for (int regions = 1;; regions++) {
    int size = team->size;
    join(&m, team, w->number);
    team->call(team->function, &m.number, team->arguments);
    /* It stays at the region's last barrier until the next region, which spares it a wake. */
    uint32_t phase = arrive(&m);
    for (int seen = LOAD(team->news.count); LOAD(w->regions) == regions; seen = LOAD(team->news.count)) {
      if (!help(&m, phase, size, &team->primary_news)) wrun_omp_await(team, &team->news, seen, WRUN_FOR_WORK);
    }
    if (m.implicit.dependences) wrun_omp_free_dependences(&m.implicit);
  }
  return NULL;
}

static void add_worker(struct team *team) {
  struct worker *w = wrun_omp_allocate(sizeof *w);
  *w = (struct worker){.team = team, .number = team->worker_count + 1, .regions = 1};
  team->workers[team->worker_count] = w;
  team->worker_count++;
  pthread_attr_t attributes;
  pthread_t thread;
  pthread_attr_init(&attributes);
  if (wrun_omp.stack_size) pthread_attr_setstacksize(&attributes, wrun_omp.stack_size);
  if (pthread_create(&thread, &attributes, work, w) != 0)
    wrun_abort_with("OpenMP: cannot start another thread: a rank has at most 1,024, and under 4 GiB for all their stacks\n");
  wrun_keep_in_pool();
}

static int size_for(struct member *outer) {
  const struct settings *s = &outer->task->settings;
  int wanted = outer->threads_wanted > 0 ? outer->threads_wanted : s->threads;
  if (outer->team->active_level >= s->most_active_levels) return 1;
  if (s->is_dynamic && wanted > omp_get_num_procs()) wanted = omp_get_num_procs();
  int allowed = wrun_omp.thread_limit - workers_in_use;
  return wanted < allowed ? wanted : allowed;
}

static struct team *take_team(struct member *outer, bool is_serial) {
  wrun_lock(&lock);
  int size = is_serial ? 1 : size_for(outer);
  workers_in_use += size - 1;
  struct team *team = free_teams;
  if (team) free_teams = team->next_free;
  wrun_unlock(&lock);
  if (!team) {
    team = wrun_omp_allocate(sizeof *team);
    team->workers = wrun_omp_allocate(WRUN_MOST_THREADS * sizeof *team->workers);
  }
  outer->threads_wanted = 0;
  team->size = size;
  team->outer = outer;
  team->level = outer->team->level + 1;
  team->active_level = outer->team->active_level + (size > 1);
  team->settings = outer->task->settings;
  int listed = sizeof wrun_omp.threads_by_level / sizeof(int);
  if (team->level < listed && wrun_omp.threads_by_level[team->level]) team->settings.threads = wrun_omp.threads_by_level[team->level];
  team->handed_out = 0;
  team->turn = 0;
  team->singles = 0;
  if (wrun_omp.is_checked) memset(team->is_busy, false, size);
  return team;
}

static void end_region(struct member *m) {
  struct team *team = m->team;
  if (m->implicit.dependences) wrun_omp_free_dependences(&m->implicit);
  wrun_omp_member = team->outer;
  wrun_lock(&lock);
  workers_in_use -= team->size - 1;
  team->next_free = free_teams;
  free_teams = team;
  wrun_unlock(&lock);
}

static void tell_checker(enum wrun_request request, const struct worker *w) {
  if (wrun_omp.is_checked) wrun_check(request, NULL, w->thread_number, NULL);
}

static void run_region(region_caller *call, region_function *function, const uint64_t *arguments, bool is_serial) {
  struct member m;
  struct team *team = take_team(me(), is_serial);
  team->call = call;
  team->function = function;
  team->arguments = arguments;
  for (int i = 0; i < team->size - 1; i++) {
    if (i == team->worker_count) {
      add_worker(team);
      continue;
    }
    tell_checker(WRUN_ROUSE, team->workers[i]);
    ADD(team->workers[i]->regions, 1);
  }
  if (team->size > 1) announce(&team->news);
  join(&m, team, 0);
  call(function, &m.number, arguments);
  if (team->size > 1) pass_barrier(&m, &team->primary_news);
  for (int i = 0; i < team->size - 1; i++) tell_checker(WRUN_REST, team->workers[i]);
  end_region(&m);
}

/* WebAssembly cannot call a function with a list of arguments. So llvmir.PassRegionCallers replaces the first argument
 * of these two by a function that can, for so many. A va_list is the address of that list. */
void __kmpc_fork_call(region_caller *call, UNUSED int count, region_function *function, ...) {
  va_list arguments;
  va_start(arguments, function);
  run_region(call, function, (const uint64_t *)arguments, false);
  va_end(arguments);
}

/* A league on the host has one team. */
void __kmpc_fork_teams(region_caller *call, UNUSED int count, region_function *function, ...) {
  va_list arguments;
  va_start(arguments, function);
  call(function, &me()->number, (const uint64_t *)arguments);
  va_end(arguments);
}

static void call_with_none(region_function *function, int *number, UNUSED const uint64_t *arguments) {
  ((void (*)(int *, int *))function)(number, number);
}

static void call_with_one(region_function *function, int *number, const uint64_t *arguments) {
  ((void (*)(int *, int *, uint64_t))function)(number, number, arguments[0]);
}

void __kmpc_fork_call_if(UNUSED void *place, int count, region_function *function, int condition, uint64_t argument) {
  run_region(count == 0 ? call_with_none : call_with_one, function, &argument, !condition);
}

void __kmpc_serialized_parallel(CALLER) {
  struct team *team = take_team(me(), true);
  join(wrun_omp_allocate(sizeof(struct member)), team, 0);
}

void __kmpc_end_serialized_parallel(CALLER) {
  struct member *m = me();
  end_region(m);
  free(m);
}

int __kmpc_global_thread_num(UNUSED void *place) {
  return wrun_thread_number;
}

void __kmpc_push_num_threads(CALLER, int count) {
  me()->threads_wanted = count;
}

void __kmpc_push_num_teams(CALLER, UNUSED int teams, UNUSED int threads) {}

void __kmpc_push_num_teams_51(CALLER, UNUSED int fewest, UNUSED int most, UNUSED int threads) {}

/* wrun's scheduler places the threads. */
void __kmpc_push_proc_bind(CALLER, UNUSED int binding) {}

void __kmpc_barrier(CALLER) {
  wrun_omp_barrier(me());
}
