/* Single, masked, reductions, threadprivate data and cancellation. */
#include <string.h>

#include "team.h"

int __kmpc_master(CALLER) {
  return me()->number == 0;
}

void __kmpc_end_master(CALLER) {}

int __kmpc_masked(CALLER, int chosen) {
  return me()->number == chosen;
}

void __kmpc_end_masked(CALLER) {}

int __kmpc_single(CALLER) {
  struct member *m = me();
  if (m->team->size == 1) return true;
  m->singles++;
  /* In a checked rank the first thread would take them all, and hide their races. */
  if (wrun_omp.is_checked) return m->singles % m->team->size == (unsigned)m->number;
  return SWAP_IF(m->team->singles, m->singles - 1, m->singles);
}

void __kmpc_end_single(CALLER) {}

void __kmpc_copyprivate(CALLER, UNUSED size_t size, void *data, void (*copy)(void *to, void *from), int is_source) {
  struct member *m = me();
  if (m->team->size == 1) return;
  if (is_source) m->team->broadcast = data;
  wrun_omp_barrier(m);
  if (!is_source) copy(data, m->team->broadcast);
  wrun_omp_barrier(m);
}

void __kmpc_flush(UNUSED void *place) {
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

#define REDUCTION UNUSED int count, UNUSED size_t size, UNUSED void *values, UNUSED void (*combine)(void *, void *), UNUSED void *name

/* The start of a place in the source. */
struct place {
  int reserved, flags;
};

enum { CAN_REDUCE_ATOMICALLY = 0x10 };

/* The thread adds its values to the shared ones by itself, in one of these ways. */
enum { PLAINLY = 1, ATOMICALLY };

int __kmpc_reduce_nowait(CALLER, REDUCTION) {
  struct team *team = me()->team;
  if (team->size == 1) return PLAINLY;
  /* The lock would order the threads, which a reduction does not promise. */
  if (wrun_omp.is_checked && ((struct place *)place)->flags & CAN_REDUCE_ATOMICALLY) return ATOMICALLY;
  wrun_lock(&team->reduction_lock);
  acquire(&team->reduction_lock);
  return PLAINLY;
}

void __kmpc_end_reduce_nowait(CALLER, UNUSED void *name) {
  struct team *team = me()->team;
  if (!wrun_holds(&team->reduction_lock)) return;
  release(&team->reduction_lock);
  wrun_unlock(&team->reduction_lock);
}

int __kmpc_reduce(CALLER, REDUCTION) {
  return __kmpc_reduce_nowait(place, thread, count, size, values, combine, name);
}

void __kmpc_end_reduce(CALLER, void *name) {
  __kmpc_end_reduce_nowait(place, thread, name);
  wrun_omp_barrier(me());
}

/* The copies of one of Fortran's threadprivate variables. Those of C are thread-local. */
struct copies {
  void *by_thread[WRUN_MOST_THREADS];
  char initial[];
};

/* Every use of the variable comes here first, so the first finds it as it started. */
void *__kmpc_threadprivate_cached(CALLER, void *variable, size_t size, struct copies **cache) {
  static int lock;
  if (!LOAD(*cache)) {
    wrun_lock(&lock);
    if (!*cache) {
      struct copies *made = wrun_omp_allocate(sizeof *made + size);
      memcpy(made->initial, variable, size);
      made->by_thread[0] = variable;
      STORE(*cache, made);
    }
    wrun_unlock(&lock);
  }
  void **own = &(*cache)->by_thread[wrun_thread_number];
  if (!*own) *own = memcpy(wrun_omp_allocate(size), (*cache)->initial, size);
  return *own;
}

/* Unless OMP_CANCELLATION is true, the standard has these directives do nothing. */
int __kmpc_cancel(CALLER, UNUSED int kind) {
  if (omp_get_cancellation()) wrun_abort_with("OpenMP: wrun does not implement cancellation: run without OMP_CANCELLATION\n");
  return false;
}

int __kmpc_cancellationpoint(CALLER, UNUSED int kind) {
  return false;
}

int __kmpc_cancel_barrier(CALLER) {
  wrun_omp_barrier(me());
  return false;
}

/* The compiler keeps a depend object in a block from these. */
void *__kmpc_alloc(UNUSED int thread, size_t size, UNUSED void *allocator) {
  return wrun_omp_allocate(size);
}

void __kmpc_free(UNUSED int thread, void *block, UNUSED void *allocator) {
  free(block);
}
