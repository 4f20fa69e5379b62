/* The OMP_ variables, and the functions that ask about a thread or change its settings. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#include "team.h"

struct environment wrun_omp;

enum { MOST_LEVELS = 255 };

static void ignore(const char *name) {
  fprintf(stderr, "OpenMP: %s is ignored, as its value \"%s\" is not valid\n", name, getenv(name));
}

static const char *skip_spaces(const char *text) {
  while (isspace((unsigned char)*text)) text++;
  return text;
}

/* Each of these moves `text` past what it has found, and past the spaces around that. */
static bool take_word(const char **text, const char *word) {
  const char *start = skip_spaces(*text);
  if (strncasecmp(start, word, strlen(word)) != 0) return false;
  *text = skip_spaces(start + strlen(word));
  return true;
}

static bool take_number(const char **text, int least, int *result) {
  char *end;
  long number = strtol(*text, &end, 10);
  if (end == *text || number < least || number > INT32_MAX) return false;
  *result = number;
  *text = skip_spaces(end);
  return true;
}

static bool parse_threads(const char *text, struct environment *e) {
  size_t level = 0;
  for (; level == 0 || take_word(&text, ","); level++)
    if (level == sizeof e->threads_by_level / sizeof(int) || !take_number(&text, 1, &e->threads_by_level[level])) return false;
  e->first.threads = e->threads_by_level[0];
  if (level > 1) e->first.most_active_levels = MOST_LEVELS;
  return !*text;
}

static bool parse_schedule(const char *text, struct environment *e) {
  static const char *const kinds[] = {"static", "dynamic", "guided", "auto"};
  if ((take_word(&text, "monotonic") || take_word(&text, "nonmonotonic")) && !take_word(&text, ":")) return false;
  for (int i = 0; i < 4; i++) {
    if (!take_word(&text, kinds[i])) continue;
    e->first.schedule = omp_sched_static + i;
    e->first.chunk = e->first.schedule != omp_sched_static;
    return (!take_word(&text, ",") || take_number(&text, 1, &e->first.chunk)) && !*text;
  }
  return false;
}

static bool parse_stack(const char *text, struct environment *e) {
  static const char *const units[] = {"b", "k", "m", "g"};
  int size, unit = 0;
  if (!take_number(&text, 1, &size)) return false;
  while (unit < 4 && !take_word(&text, units[unit])) unit++;
  e->stack_size = (size_t)size << 10 * (unit < 4 ? unit : 1);
  return !*text;
}

static bool parse_switch(const char *text, bool *result) {
  *result = take_word(&text, "true");
  return (*result || take_word(&text, "false")) && !*text;
}

static bool parse_nested(const char *text, struct environment *e) {
  bool is_on;
  bool is_valid = parse_switch(text, &is_on);
  e->first.most_active_levels = is_on ? MOST_LEVELS : 1;
  return is_valid;
}

static bool parse_dynamic(const char *text, struct environment *e) {
  return parse_switch(text, &e->first.is_dynamic);
}

static bool parse_cancellation(const char *text, struct environment *e) {
  return parse_switch(text, &e->cancels);
}

static bool parse_levels(const char *text, struct environment *e) {
  return take_number(&text, 0, &e->first.most_active_levels) && !*text;
}

static bool parse_limit(const char *text, struct environment *e) {
  return take_number(&text, 1, &e->thread_limit) && !*text;
}

static bool parse_priority(const char *text, struct environment *e) {
  return take_number(&text, 0, &e->most_priority) && !*text;
}

void wrun_omp_read_environment(void) {
  static const struct {
    const char *name;
    bool (*parse)(const char *, struct environment *);
  } variables[] = {
      {"OMP_NUM_THREADS", parse_threads},       {"OMP_SCHEDULE", parse_schedule},        {"OMP_STACKSIZE", parse_stack},
      {"OMP_NESTED", parse_nested},             {"OMP_MAX_ACTIVE_LEVELS", parse_levels}, {"OMP_DYNAMIC", parse_dynamic},
      {"OMP_CANCELLATION", parse_cancellation}, {"OMP_THREAD_LIMIT", parse_limit},       {"OMP_MAX_TASK_PRIORITY", parse_priority},
  };
  wrun_omp = (struct environment){
      .first = {.threads = wrun_processors(), .most_active_levels = 1, .schedule = omp_sched_dynamic, .chunk = 1},
      .thread_limit = WRUN_MOST_THREADS,
      .is_checked = wrun_is_checked(),
  };
  for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
    const char *text = getenv(variables[i].name);
    struct environment changed = wrun_omp;
    if (!text) continue;
    if (variables[i].parse(text, &changed)) wrun_omp = changed;
    else ignore(variables[i].name);
  }
  if (wrun_omp.thread_limit > WRUN_MOST_THREADS) wrun_omp.thread_limit = WRUN_MOST_THREADS;
}

static struct settings *settings(void) { return &me()->task->settings; }

static const struct environment *environment(void) {
  me();
  return &wrun_omp;
}

/* Returns null if there is no such level. */
static const struct member *ancestor(int level) {
  const struct member *m = me();
  if (level < 0 || level > m->team->level) return NULL;
  while (m->team->level > level) m = m->team->outer;
  return m;
}

void omp_set_num_threads(int count) { settings()->threads = count > 0 ? count : 1; }
int omp_get_num_threads(void) { return me()->team->size; }
int omp_get_max_threads(void) { return settings()->threads; }
int omp_get_thread_num(void) { return me()->number; }
int omp_get_num_procs(void) { return wrun_processors(); }
int omp_in_parallel(void) { return me()->team->active_level > 0; }
int omp_get_thread_limit(void) { return environment()->thread_limit; }
void omp_set_dynamic(int is_on) { settings()->is_dynamic = is_on; }
int omp_get_dynamic(void) { return settings()->is_dynamic; }
int omp_get_cancellation(void) { return environment()->cancels; }

void omp_set_schedule(omp_sched_t kind, int chunk) {
  omp_sched_t plain = kind & ~omp_sched_monotonic;
  if (plain < omp_sched_static || plain > omp_sched_auto) return;
  settings()->schedule = kind;
  settings()->chunk = chunk > 0 ? chunk : plain != omp_sched_static;
}

void omp_get_schedule(omp_sched_t *kind, int *chunk) {
  *kind = settings()->schedule;
  *chunk = settings()->chunk;
}

void omp_set_max_active_levels(int levels) {
  if (levels >= 0) settings()->most_active_levels = levels < MOST_LEVELS ? levels : MOST_LEVELS;
}

void omp_set_nested(int is_on) { omp_set_max_active_levels(is_on ? MOST_LEVELS : 1); }
int omp_get_nested(void) { return settings()->most_active_levels > 1; }
int omp_get_max_active_levels(void) { return settings()->most_active_levels; }
int omp_get_supported_active_levels(void) { return MOST_LEVELS; }
int omp_get_level(void) { return me()->team->level; }
int omp_get_active_level(void) { return me()->team->active_level; }
int omp_get_ancestor_thread_num(int level) { return ancestor(level) ? ancestor(level)->number : -1; }
int omp_get_team_size(int level) { return ancestor(level) ? ancestor(level)->team->size : -1; }

int omp_in_final(void) { return me()->task->is_final; }
int omp_in_explicit_task(void) { return me()->task->parent != NULL; }
int omp_get_max_task_priority(void) { return environment()->most_priority; }

omp_proc_bind_t omp_get_proc_bind(void) { return omp_proc_bind_false; }
int omp_get_num_places(void) { return 0; }
int omp_get_place_num(void) { return -1; }
int omp_get_partition_num_places(void) { return 0; }
int omp_get_num_devices(void) { return 0; }
int omp_get_default_device(void) { return 0; }
int omp_get_initial_device(void) { return 0; }
int omp_get_device_num(void) { return 0; }
int omp_is_initial_device(void) { return true; }
int omp_get_num_teams(void) { return 1; }
int omp_get_team_num(void) { return 0; }

double omp_get_wtime(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec + now.tv_nsec * omp_get_wtick();
}

double omp_get_wtick(void) { return 1e-9; }
