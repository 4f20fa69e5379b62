/* Depend clauses. The tasks that name one address take numbers in turn, and each waits until enough of those
 * before it have ended: all of them if it writes, and else all up to the last that does. */
#include "tasks.h"

enum { READS = 1, ALL_MEMORY = 0x80 };

struct address {
  struct address *next; /* in its bucket */
  uintptr_t value;
  int issued, through_last_writer, ended;
  struct claim *first_waiting, *last_waiting;
  char by_writers, by_readers; /* objects for the checker */
};

struct claim {
  struct claim *next_waiting;
  struct explicit_task *task;
  struct address *address;
  int needs;
  bool writes;
};

struct dependences {
  size_t count, bucket_count;
  struct address *buckets[];
};

static struct address **bucket_of(struct dependences *d, uintptr_t value) {
  return &d->buckets[(value * 0x9e3779b97f4a7c15 >> 32) % d->bucket_count];
}

static void insert(struct dependences *d, struct address *a) {
  a->next = *bucket_of(d, a->value);
  *bucket_of(d, a->value) = a;
  d->count++;
}

/* Takes the addresses out of a table, which it frees, and puts them in another or else frees them too. */
static void empty(struct dependences *d, struct dependences *into) {
  for (size_t i = 0; d && i < d->bucket_count; i++) {
    while (d->buckets[i]) {
      struct address *a = d->buckets[i];
      d->buckets[i] = a->next;
      if (into) insert(into, a);
      else free(a);
    }
  }
  free(d);
}

void wrun_omp_free_dependences(struct task *task) {
  empty(task->dependences, NULL);
}

static struct address *find(struct task *parent, uintptr_t value) {
  struct dependences *d = parent->dependences;
  if (!d || d->count == d->bucket_count) {
    size_t bucket_count = d ? 4 * d->bucket_count : 16;
    parent->dependences = wrun_omp_allocate(sizeof *d + bucket_count * sizeof *d->buckets);
    parent->dependences->bucket_count = bucket_count;
    empty(d, parent->dependences);
    d = parent->dependences;
  }
  struct address *a = *bucket_of(d, value);
  while (a && a->value != value) a = a->next;
  if (!a) {
    a = wrun_omp_allocate(sizeof *a);
    a->value = value;
    insert(d, a);
  }
  return a;
}

/* Sets of tasks that may run in any order are run in the order of their making, which is one of those. */
static bool writes(const struct item *item) {
  return item->kind != READS;
}

static int needs_of(const struct address *a, bool is_writer) {
  return is_writer ? a->issued : a->through_last_writer;
}

void wrun_omp_claim(struct explicit_task *t, int count, const struct item *items) {
  if (count > 0) t->claims = wrun_omp_allocate(count * sizeof *t->claims);
  for (int i = 0; i < count; i++) {
    struct address *a = find(t->base.parent, items[i].address);
    struct claim *c = t->claims;
    while (c < t->claims + t->claim_count && c->address != a) c++;
    if (!c->address) t->claim_count++;
    *c = (struct claim){.task = t, .address = a, .writes = c->writes || writes(&items[i])};
  }
  for (int i = 0; i < t->claim_count; i++) {
    struct claim *c = &t->claims[i];
    struct address *a = c->address;
    c->needs = needs_of(a, c->writes);
    a->issued++;
    if (c->writes) a->through_last_writer = a->issued;
    if (a->ended >= c->needs) continue;
    t->blockers++;
    *(a->first_waiting ? &a->last_waiting->next_waiting : &a->first_waiting) = c;
    a->last_waiting = c;
  }
}

static void acquire_address(const struct address *a, bool is_writer) {
  acquire(&a->by_writers);
  if (is_writer) acquire(&a->by_readers);
}

void wrun_omp_acquire_claims(const struct explicit_task *t) {
  for (int i = 0; i < t->claim_count; i++) acquire_address(t->claims[i].address, t->claims[i].writes);
}

void wrun_omp_yield_claims(struct team *team, struct explicit_task *t) {
  for (int i = 0; i < t->claim_count; i++) {
    struct address *a = t->claims[i].address;
    release(t->claims[i].writes ? &a->by_writers : &a->by_readers);
    int ended = ADD(a->ended, 1);
    for (struct claim *c = a->first_waiting; c && c->needs <= ended; c = a->first_waiting) {
      a->first_waiting = c->next_waiting;
      c->task->blockers--;
      if (c->task->blockers == 0) wrun_omp_enqueue(team, c->task);
    }
  }
}

static bool names_all_memory(int count, const struct item *items) {
  for (int i = 0; i < count; i++)
    if (items[i].kind & ALL_MEMORY) return true;
  return false;
}

#define UNALIASED UNUSED int unaliased_count, UNUSED const struct item *unaliased

int __kmpc_omp_task_with_deps(CALLER, struct work *work, int count, const struct item *items, UNALIASED) {
  bool follows_all = names_all_memory(count, items);
  if (follows_all) __kmpc_omp_taskwait(place, thread);
  wrun_omp_submit(task_of(work), !follows_all, count, items);
  return 0;
}

/* It takes no number, since the current task makes no other meanwhile. */
void __kmpc_omp_wait_deps(CALLER, int count, const struct item *items, UNALIASED) {
  struct task *t = me()->task;
  if (names_all_memory(count, items)) __kmpc_omp_taskwait(place, thread);
  for (int i = 0; t->dependences && i < count; i++) {
    struct address *a = find(t, items[i].address);
    wrun_omp_work_until(&a->ended, needs_of(a, writes(&items[i])), true);
    acquire_address(a, writes(&items[i]));
  }
}

void __kmpc_omp_taskwait_deps_51(CALLER, int count, const struct item *items, UNALIASED, UNUSED int need_not_wait) {
  __kmpc_omp_wait_deps(place, thread, count, items, unaliased_count, unaliased);
}
