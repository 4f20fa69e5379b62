/* Loop nests with ordered(n), whose iterations wait for each other by name. */
#include <string.h>

#include "team.h"

struct dimension {
  int64_t first, last, step;
};

/* The team's threads share one for each such loop. */
struct nest {
  struct nest *next;
  unsigned number; /* among the region's */
  int users;
  bool *is_over; /* by iteration */
  int depth;
  struct dimension dimensions[];
};

static int64_t length_of(const struct dimension *d) {
  int64_t length = (d->last - d->first) / d->step + 1;
  return length > 0 ? length : 0;
}

static struct nest *add_nest(struct member *m, int depth, const struct dimension *dimensions) {
  struct nest *nest = wrun_omp_allocate(sizeof *nest + depth * sizeof *dimensions);
  size_t iterations = 1;
  for (int i = 0; i < depth; i++) iterations *= length_of(&dimensions[i]);
  *nest = (struct nest){m->team->nests, m->nest_count, m->team->size, wrun_omp_allocate(iterations + 1), depth};
  memcpy(nest->dimensions, dimensions, depth * sizeof *dimensions);
  m->team->nests = nest;
  return nest;
}

void __kmpc_doacross_init(CALLER, int depth, const struct dimension *dimensions) {
  struct member *m = me();
  if (m->team->size == 1) return;
  m->nest_count++;
  wrun_lock(&m->team->lock);
  m->nest = m->team->nests;
  while (m->nest && m->nest->number != m->nest_count) m->nest = m->nest->next;
  if (!m->nest) m->nest = add_nest(m, depth, dimensions);
  wrun_unlock(&m->team->lock);
}

/* Returns null outside the nest, and in a team of one. */
static bool *flag_of(const struct nest *nest, const int64_t *indices) {
  if (!nest) return NULL;
  size_t at = 0;
  for (int i = 0; i < nest->depth; i++) {
    const struct dimension *d = &nest->dimensions[i];
    int64_t index = (indices[i] - d->first) / d->step;
    if (index < 0 || index >= length_of(d)) return NULL;
    at = at * length_of(d) + index;
  }
  return &nest->is_over[at];
}

void __kmpc_doacross_wait(CALLER, const int64_t *indices) {
  struct member *m = me();
  struct news *news = &m->team->news;
  bool *is_over = flag_of(m->nest, indices);
  if (!is_over) return;
  for (int seen = LOAD(news->count); !LOAD(*is_over); seen = LOAD(news->count)) wrun_omp_await(m->team, news, seen, WRUN_FOR_ORDER);
  acquire(is_over);
}

void __kmpc_doacross_post(CALLER, const int64_t *indices) {
  struct member *m = me();
  bool *is_over = flag_of(m->nest, indices);
  if (!is_over) return;
  release(is_over);
  STORE(*is_over, true);
  announce(&m->team->news);
}

void __kmpc_doacross_fini(CALLER) {
  struct member *m = me();
  struct nest *nest = m->nest;
  m->nest = NULL;
  if (!nest || ADD(nest->users, -1) > 0) return;
  wrun_lock(&m->team->lock);
  struct nest **link = &m->team->nests;
  while (*link != nest) link = &(*link)->next;
  *link = nest->next;
  wrun_unlock(&m->team->lock);
  free(nest->is_over);
  free(nest);
}
