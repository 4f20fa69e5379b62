/* Worksharing loops and sections. The compiler gives a first and a last value and a step; here iterations count from 0. */
#include "team.h"

/* The compiler's numbers for a schedule. An ordered loop has those of the first seven, plus ORDERED. */
enum { STATIC_CHUNKED = 33, STATIC, DYNAMIC, GUIDED, RUNTIME, AUTO, ORDERED = 32 };
enum { SIMD_STATIC = 45, SIMD_GUIDED, SIMD_RUNTIME, DISTRIBUTE_CHUNKED = 91, DISTRIBUTE, MODIFIERS = 3 << 29 };

struct range {
  uint64_t from, count;
};

static uint64_t least(uint64_t a, uint64_t b) {
  return a < b ? a : b;
}

static uint64_t count_of(uint64_t first, uint64_t last, int64_t step, bool is_empty) {
  if (is_empty) return 0;
  return (step > 0 ? (last - first) / step : (first - last) / -(uint64_t)step) + 1;
}

/* The first threads get one more than the others, as with gcc. */
static struct range block_of(uint64_t count, uint64_t size, uint64_t number) {
  uint64_t each = count / size, rest = count % size;
  return (struct range){number * each + least(number, rest), each + (number < rest)};
}

/* A thread's first range of a static loop, and how far apart its ranges are. */
struct share {
  struct range range;
  uint64_t distance;
  bool has_last;
};

static struct share share_of(int kind, uint64_t count, int64_t chunk) {
  struct member *m = me();
  kind &= ~MODIFIERS;
  uint64_t size = kind >= DISTRIBUTE_CHUNKED ? 1 : m->team->size, number = m->number % size;
  if (kind == STATIC || kind == DISTRIBUTE || count == 0) {
    struct range block = block_of(count, size, number);
    return (struct share){block, count, block.count > 0 && block.from + block.count == count};
  }
  uint64_t length = least(chunk > 0 ? chunk : 1, count), chunks = (count - 1) / length + 1;
  if (number >= chunks) return (struct share){{count, 0}, count, false};
  return (struct share){{number * length, length}, length * least(size, chunks), (chunks - 1) % size == number};
}

static void begin_loop(int kind, uint64_t first, int64_t step, uint64_t count, int64_t chunk) {
  struct member *m = me();
  struct loop *l = &m->loop;
  kind &= ~MODIFIERS;
  l->is_ordered = kind > STATIC_CHUNKED + ORDERED - 1;
  if (l->is_ordered) kind -= ORDERED;
  l->schedule = omp_sched_static;
  if (kind == RUNTIME || kind == SIMD_RUNTIME) {
    l->schedule = m->task->settings.schedule & ~omp_sched_monotonic;
    chunk = m->task->settings.chunk;
  } else if (kind == DYNAMIC) {
    l->schedule = omp_sched_dynamic;
  } else if (kind == GUIDED || kind == SIMD_GUIDED) {
    l->schedule = omp_sched_guided;
  }
  if (kind == STATIC || kind == AUTO || l->schedule == omp_sched_auto || m->team->size == 1) {
    l->schedule = omp_sched_static;
    chunk = 0;
  }
  if (l->schedule != omp_sched_static && chunk < 1) chunk = 1;
  /* A checked rank's threads run one at a time, so the first would take every chunk, and hide the loop's races. */
  if (wrun_omp.is_checked) l->schedule = omp_sched_static;
  l->first = first;
  l->step = step;
  l->count = count;
  l->chunk = least(chunk > 0 ? chunk : 0, count);
  l->chunks_taken = 0;
}

static struct range next_static(struct member *m) {
  struct loop *l = &m->loop;
  uint64_t index = l->chunks_taken * m->team->size + m->number;
  l->chunks_taken++;
  if (l->chunk == 0) return l->chunks_taken == 1 ? block_of(l->count, m->team->size, m->number) : (struct range){0};
  if (index > (l->count - 1) / l->chunk) return (struct range){0};
  return (struct range){index * l->chunk, least(l->chunk, l->count - index * l->chunk)};
}

/* One counter serves all of a team's loops: none of a later loop's iterations goes out before all of this one's have. */
static struct range next_dynamic(struct member *m) {
  struct loop *l = &m->loop;
  for (;;) {
    uint64_t seen = LOAD(m->team->handed_out), from = seen - l->handed_out;
    if (from >= l->count) {
      l->handed_out += l->count;
      return (struct range){0};
    }
    uint64_t left = l->count - from, count = l->chunk, guided = (left - 1) / m->team->size + 1;
    if (l->schedule == omp_sched_guided && guided > count) count = guided;
    count = least(count, left);
    if (SWAP_IF(m->team->handed_out, seen, seen + count)) return (struct range){from, count};
  }
}

static struct range next_range(struct member *m) {
  struct loop *l = &m->loop;
  struct range range = l->schedule == omp_sched_static ? next_static(m) : next_dynamic(m);
  if (l->is_ordered && range.count == 0) l->turn += l->count;
  l->iteration = l->turn + range.from;
  return range;
}

static void await_turn(struct member *m) {
  struct news *news = &m->team->news;
  for (int seen = LOAD(news->count); LOAD(m->team->turn) < m->loop.iteration; seen = LOAD(news->count))
    wrun_omp_await(m->team, news, seen, WRUN_FOR_ORDER);
}

/* Does nothing if the iteration has passed the turn on already. */
static void pass_turn(struct member *m) {
  if (SWAP_IF(m->team->turn, m->loop.iteration, m->loop.iteration + 1)) announce(&m->team->news);
}

void __kmpc_ordered(CALLER) {
  struct member *m = me();
  if (m->team->size == 1) return;
  await_turn(m);
  acquire(&m->team->turn);
}

void __kmpc_end_ordered(CALLER) {
  struct member *m = me();
  if (m->team->size == 1) return;
  release(&m->team->turn);
  pass_turn(m);
}

static void end_iteration(void) {
  struct member *m = me();
  if (m->team->size == 1) return;
  await_turn(m);
  pass_turn(m);
  m->loop.iteration++;
}

/* The entry points for one type of loop variable. A range that is empty has its last value before its first. */
#define DEFINE_LOOPS(suffix, Type, Step)                                                                                                        \
  void __kmpc_for_static_init_##suffix(CALLER, int kind, int *has_last, Type *first, Type *last, Step *distance, Step step, Step chunk) {     \
    uint64_t count = count_of(*first, *last, step, step > 0 ? *last < *first : *first < *last), start = *first;                               \
    struct share share = share_of(kind, count, chunk);                                                                                        \
    *has_last = share.has_last;                                                                                                               \
    *distance = count > 0 ? (Step)(share.distance * step) : step;                                                                             \
    if (count == 0) return;                                                                                                                   \
    *first = start + share.range.from * step;                                                                                                 \
    *last = start + (share.range.from + share.range.count - 1) * step;                                                                        \
  }                                                                                                                                           \
                                                                                                                                              \
  void __kmpc_dispatch_init_##suffix(CALLER, int kind, Type first, Type last, Step step, Step chunk) {                                        \
    begin_loop(kind, first, step, count_of(first, last, step, step > 0 ? last < first : first < last), chunk);                                \
  }                                                                                                                                           \
                                                                                                                                              \
  int __kmpc_dispatch_next_##suffix(CALLER, int *has_last, Type *first, Type *last, Step *step) {                                             \
    struct member *m = me();                                                                                                                  \
    struct range range = next_range(m);                                                                                                       \
    if (range.count == 0) return false;                                                                                                       \
    *has_last = range.from + range.count == m->loop.count;                                                                                    \
    *first = m->loop.first + range.from * m->loop.step;                                                                                       \
    *last = m->loop.first + (range.from + range.count - 1) * m->loop.step;                                                                    \
    *step = m->loop.step;                                                                                                                     \
    return true;                                                                                                                              \
  }                                                                                                                                           \
                                                                                                                                              \
  void __kmpc_dispatch_fini_##suffix(CALLER) {                                                                                                \
    end_iteration();                                                                                                                          \
  }

DEFINE_LOOPS(4, int32_t, int32_t)
DEFINE_LOOPS(4u, uint32_t, int32_t)
DEFINE_LOOPS(8, int64_t, int64_t)
DEFINE_LOOPS(8u, uint64_t, int64_t)

void __kmpc_for_static_fini(CALLER) {}

void __kmpc_dispatch_deinit(CALLER) {}
