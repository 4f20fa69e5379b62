/* The heap: chunks with boundary tags, free lists by size, and a top that grows with the memory.
 *
 * A small chunk that is freed first goes to a cache, where it still counts as in use. That makes the usual malloc
 * and free a few instructions each. The caches are emptied before the memory grows, so they waste none of it.
 * Once a rank has threads, each has caches of its own, and the rest is behind a lock. */
#define _GNU_SOURCE
#include <malloc.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "../check.h"
#include "heap.h"
#include "kernel.h"

/* The user's bytes start at `next`, on a multiple of ALIGNMENT. A free chunk repeats its size in its last word. */
struct chunk {
  uint32_t head;      /* the size, with the flags below */
  uint32_t is_cached; /* apart from those, as a thread sets it without the lock */
  struct chunk *next, *previous;
};

enum { IN_USE = 1, PREVIOUS_FREE = 2, FLAGS = 15 };
enum { HEAD = sizeof(size_t), ALIGNMENT = 16, SMALLEST = 32 };

/* Below SMALL there is a list for each size. Above it, each power of two has eight. */
enum { SMALL_BITS = 10, SMALL = 1 << SMALL_BITS, SMALL_LISTS = SMALL / ALIGNMENT, STEP_BITS = 3, LISTS = 256 };

static const size_t LARGEST = 1UL << 32;

extern char __heap_base;

struct caches {
  size_t puts; /* since they were last emptied */
  struct chunk *by_size[SMALL_LISTS];
};

/* A thread that only frees must not keep all that another allocates. */
enum { MOST_PUTS = 4096 };

static _Thread_local struct caches own_caches;

static struct {
  char *top;       /* no chunk lies from here on */
  char *end;       /* of the memory */
  char *untouched; /* from here on the memory holds zeros */
  size_t refused;  /* the latest request that could not be met */
  bool is_checked; /* all blocks are then those of checked_heap.c, and the caches stay empty */
  bool is_plain;   /* it has begun, and is neither checked nor shared among threads */
  struct wrun_guard guard;
  uint64_t filled[LISTS / 64]; /* a bit for each list that has a chunk */
  struct caches caches; /* while it is plain */
  struct chunk *lists[LISTS];
} heap;

/* The host asks this of a rank that has failed, since few programs look at what malloc returns. */
__attribute__((export_name("wrun_refused"))) size_t wrun_refused(void) {
  return heap.refused;
}

static size_t size_of(const struct chunk *c) {
  return c->head & ~(size_t)FLAGS;
}

static struct chunk *chunk_at(void *start, ptrdiff_t offset) {
  return (struct chunk *)((char *)start + offset);
}

static size_t round_up(size_t size, size_t unit) {
  return (size + unit - 1) & -unit;
}

static size_t chunk_size_for(size_t request) {
  return request < SMALLEST - HEAD ? SMALLEST : round_up(request + HEAD, ALIGNMENT);
}

static unsigned list_for(size_t size) {
  if (size < SMALL) return size / ALIGNMENT;
  unsigned power = 63 - __builtin_clzl(size);
  unsigned step = (size >> (power - STEP_BITS)) & ((1 << STEP_BITS) - 1);
  return SMALL_LISTS + ((power - SMALL_BITS) << STEP_BITS) + step;
}

static void enlist(struct chunk *c, size_t size) {
  unsigned list = list_for(size);
  *c = (struct chunk){.head = size, .next = heap.lists[list]};
  if (c->next) c->next->previous = c;
  heap.lists[list] = c;
  heap.filled[list / 64] |= 1UL << list % 64;
  chunk_at(c, size - HEAD)->head = size;
  chunk_at(c, size)->head |= PREVIOUS_FREE;
}

static void delist(struct chunk *c) {
  unsigned list = list_for(size_of(c));
  if (c->next) c->next->previous = c->previous;
  if (c->previous) {
    c->previous->next = c->next;
  } else {
    heap.lists[list] = c->next;
  }
  if (!heap.lists[list]) heap.filled[list / 64] &= ~(1UL << list % 64);
  chunk_at(c, size_of(c))->head &= ~PREVIOUS_FREE;
}

/* Frees a chunk, and joins it to its free neighbours or to the top. */
static void release(struct chunk *c) {
  size_t size = size_of(c);
  c->head &= ~IN_USE; /* so that a second free is noticed, also after a join */
  if (c->head & PREVIOUS_FREE) {
    size_t before = chunk_at(c, -HEAD)->head;
    c = chunk_at(c, -before);
    delist(c);
    size += before;
  }
  struct chunk *after = chunk_at(c, size);
  if ((char *)after == heap.top) {
    heap.top = (char *)c;
    return;
  }
  if (!(after->head & IN_USE)) {
    delist(after);
    size += size_of(after);
  }
  enlist(c, size);
}

/* Cuts a chunk that is in use in two, and returns the second. */
static struct chunk *split(struct chunk *c, size_t size) {
  struct chunk *rest = chunk_at(c, size);
  rest->head = (size_of(c) - size) | IN_USE;
  rest->is_cached = false;
  c->head = size | (c->head & FLAGS);
  return rest;
}

static void trim(struct chunk *c, size_t size) {
  if (size_of(c) - size >= SMALLEST) release(split(c, size));
}

static void empty_caches(struct caches *caches) {
  caches->puts = 0;
  for (int list = 0; list < SMALL_LISTS; list++) {
    while (caches->by_size[list]) {
      struct chunk *c = caches->by_size[list];
      caches->by_size[list] = c->next;
      release(c);
    }
  }
}

static inline void *take_cached(struct caches *caches, size_t request) {
  if (request > SMALL - ALIGNMENT - HEAD) return NULL;
  struct chunk **cache = &caches->by_size[chunk_size_for(request) / ALIGNMENT];
  struct chunk *c = *cache;
  if (!c) return NULL;
  *cache = c->next;
  c->is_cached = false;
  return &c->next;
}

static inline void put_cached(struct caches *caches, struct chunk *c) {
  struct chunk **cache = &caches->by_size[size_of(c) / ALIGNMENT];
  c->is_cached = true;
  c->next = *cache;
  *cache = c;
  caches->puts++;
}

void wrun_share_heap(void) {
  empty_caches(&heap.caches);
  heap.is_plain = false;
}

void wrun_leave_heap(void) {
  WRUN_GUARDED_BY(heap.guard);
  empty_caches(&own_caches);
}

static struct chunk *find_free(size_t size) {
  /* In its own list a chunk may be too small, and the search must stay short. In a later one any will do. */
  unsigned list = list_for(size);
  struct chunk *c = heap.lists[list];
  for (int tries = 0; c && tries < 8; tries++) {
    if (size_of(c) >= size) return c;
    c = c->next;
  }
  for (list++; list < LISTS; list = (list | 63) + 1) {
    uint64_t later = heap.filled[list / 64] >> list % 64;
    if (later) return heap.lists[list + __builtin_ctzl(later)];
  }
  return NULL;
}

static bool grow(size_t bytes) {
  size_t pages = round_up(bytes, WASM_PAGE) / WASM_PAGE;
  if (__builtin_wasm_memory_grow(0, pages) == SIZE_MAX) return false;
  heap.end += pages * WASM_PAGE;
  return true;
}

/* Moves the top up, and reports whether the memory had room. */
static bool raise_top(size_t by) {
  if (heap.top + by > heap.end) {
    /* Each growth waits for every thread that is running, so there must not be many. */
    size_t needed = heap.top + by - heap.end, worthwhile = wrun_has_threads ? (size_t)heap.end / 32 : 0;
    if (!(needed < worthwhile && grow(worthwhile)) && !grow(needed)) return false;
  }
  heap.top += by;
  if (heap.top > heap.untouched) heap.untouched = heap.top;
  return true;
}

static char *first_chunk(void) {
  return (char *)round_up((size_t)&__heap_base, ALIGNMENT) + HEAD;
}

static struct chunk *take(size_t size) {
  if (!heap.top) {
    heap.top = first_chunk();
    heap.end = (char *)(__builtin_wasm_memory_size(0) * WASM_PAGE);
    heap.is_checked = wrun_is_checked();
    heap.is_plain = !heap.is_checked && !wrun_has_threads;
  }
  struct chunk *c = find_free(size);
  if (!c && heap.caches.puts > 0 && heap.top + size > heap.end) {
    empty_caches(&heap.caches);
    c = find_free(size);
  }
  if (c) {
    delist(c);
    c->head |= IN_USE;
    trim(c, size);
    return c;
  }
  c = chunk_at(heap.top, 0);
  if (!raise_top(size)) return NULL;
  c->head = size | IN_USE;
  c->is_cached = false;
  return c;
}

static void *refuse(size_t request) {
  heap.refused = request;
  errno = ENOMEM;
  return NULL;
}

static void *carve(size_t request, size_t alignment) {
  size_t size = chunk_size_for(request), spare = alignment > ALIGNMENT ? alignment + SMALLEST : 0;
  struct chunk *c = size + spare < LARGEST ? take(size + spare) : NULL;
  if (!c) return refuse(request);
  if (spare) {
    struct chunk *before = c;
    c = split(before, round_up((size_t)before + HEAD + SMALLEST, alignment) - HEAD - (size_t)before);
    release(before);
    trim(c, size);
  }
  return &c->next;
}

/* Clears only what had been used before, so that a large array costs nothing until it is touched. */
static void clear(char *block, size_t size, const char *untouched) {
  if (block && block < untouched) __builtin_memset(block, 0, size < (size_t)(untouched - block) ? size : (size_t)(untouched - block));
}

void *wrun_heap_take(size_t size, size_t alignment, bool zeros) {
  char *untouched, *chunk;
  {
    WRUN_GUARDED_BY(heap.guard);
    untouched = heap.untouched;
    chunk = carve(size, alignment);
  }
  if (zeros) clear(chunk, size, untouched);
  return chunk;
}

void wrun_heap_give(void *chunk) {
  WRUN_GUARDED_BY(heap.guard);
  release(chunk_at(chunk, -HEAD));
}

static bool is_checked(void) {
  return heap.top ? heap.is_checked : wrun_is_checked();
}

static void *allocate(size_t request, size_t alignment, bool zeros) {
  if (request >= LARGEST || alignment >= LARGEST) return refuse(request);
  if (is_checked()) return wrun_checked_allocate(request, alignment, zeros);
  void *block = alignment > ALIGNMENT ? NULL : take_cached(wrun_has_threads ? &own_caches : &heap.caches, request);
  if (!block) return wrun_heap_take(request, alignment, zeros);
  return zeros ? __builtin_memset(block, 0, request) : block;
}

static inline void *allocate_quickly(size_t request) {
  void *block = take_cached(&heap.caches, request);
  return block ? block : allocate(request, ALIGNMENT, false);
}

/* Like glibc, this stops a program at the faults that are cheap to see. */
static inline struct chunk *chunk_of(void *block) {
  struct chunk *c = chunk_at(block, -HEAD);
  if ((size_t)block % ALIGNMENT != 0 || (char *)c < first_chunk()) wrun_abort_with("free(): invalid pointer\n");
  if (!(c->head & IN_USE) || c->is_cached) wrun_abort_with("free(): double free or corruption\n");
  if (size_of(c) < SMALLEST || (char *)c >= heap.top || size_of(c) > (size_t)(heap.top - (char *)c)) wrun_abort_with("free(): invalid size\n");
  return c;
}

static void deallocate_otherwise(void *block) {
  if (is_checked()) {
    wrun_checked_free(block);
    return;
  }
  struct chunk *c = chunk_of(block);
  if (size_of(c) >= SMALL) {
    wrun_heap_give(block);
    return;
  }
  put_cached(&own_caches, c);
  if (own_caches.puts == MOST_PUTS) wrun_leave_heap();
}

static inline void deallocate(void *block) {
  if (!block) return;
  if (!heap.is_plain) {
    deallocate_otherwise(block);
    return;
  }
  struct chunk *c = chunk_of(block);
  if (size_of(c) >= SMALL) release(c);
  else put_cached(&heap.caches, c);
}

void *wrun_allocate_zeros(size_t size, size_t alignment) {
  return allocate(size, alignment, true);
}

/* Reports whether a chunk could be made at least so large where it is. */
static bool extend(struct chunk *c, size_t size) {
  size_t has = size_of(c);
  struct chunk *after = chunk_at(c, has);
  if (has >= size) return true;
  if ((char *)after == heap.top) {
    if (!raise_top(size - has)) return false;
    c->head += size - has;
    return true;
  }
  if (after->head & IN_USE || has + size_of(after) < size) return false;
  delist(after);
  c->head += size_of(after);
  return true;
}

static bool resize_in_place(struct chunk *c, size_t size) {
  WRUN_GUARDED_BY(heap.guard);
  if (size >= LARGEST || !extend(c, size)) return false;
  trim(c, size);
  return true;
}

WEAK void *malloc(size_t size) {
  return allocate_quickly(size);
}

WEAK void free(void *block) {
  deallocate(block);
}

WEAK void *calloc(size_t count, size_t size) {
  size_t total;
  if (__builtin_mul_overflow(count, size, &total)) return refuse(SIZE_MAX);
  return wrun_allocate_zeros(total, ALIGNMENT);
}

WEAK void *realloc(void *block, size_t size) {
  if (!block) return malloc(size);
  if (size >= LARGEST) return refuse(size);
  if (size == 0) { /* as glibc does */
    free(block);
    return NULL;
  }
  if (is_checked()) return wrun_checked_reallocate(block, size);
  struct chunk *c = chunk_of(block);
  if (resize_in_place(c, chunk_size_for(size))) return block;
  void *moved = malloc(size);
  if (!moved) return NULL;
  memcpy(moved, block, size_of(c) - HEAD);
  free(block);
  return moved;
}

WEAK void *reallocarray(void *block, size_t count, size_t size) {
  size_t total;
  if (__builtin_mul_overflow(count, size, &total)) return refuse(SIZE_MAX);
  return realloc(block, total);
}

WEAK void *aligned_alloc(size_t alignment, size_t size) {
  if (alignment & (alignment - 1)) {
    errno = EINVAL;
    return NULL;
  }
  return alignment > ALIGNMENT ? allocate(size, alignment, false) : allocate_quickly(size);
}

WEAK void *memalign(size_t alignment, size_t size) {
  return aligned_alloc(alignment, size);
}

WEAK int posix_memalign(void **result, size_t alignment, size_t size) {
  if (alignment < sizeof(void *)) return EINVAL;
  void *block = aligned_alloc(alignment, size);
  if (!block) return errno;
  *result = block;
  return 0;
}

WEAK size_t malloc_usable_size(void *block) {
  if (!block) return 0;
  return is_checked() ? wrun_checked_size(block) : size_of(chunk_of(block)) - HEAD;
}

/* Advice, which a system is free to ignore. */
WEAK int mallopt(UNUSED int option, UNUSED int value) {
  return 1;
}

/* A rank's memory never shrinks. */
WEAK int malloc_trim(UNUSED size_t keep) {
  return 0;
}

/* musl's own allocations go by these names, so that a program's malloc need not serve them. */
void *__libc_malloc(size_t size) {
  return allocate_quickly(size);
}

void *__libc_calloc(size_t count, size_t size) {
  return wrun_allocate_zeros(count * size, ALIGNMENT);
}

void __libc_free(void *block) {
  deallocate(block);
}
