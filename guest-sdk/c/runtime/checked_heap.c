/* The heap of a checked rank. Each block has a guard zone on either side, and the checker says when the chunk of a
 * freed block may be used again. */
#include <string.h>

#include "../check.h"
#include "heap.h"
#include "kernel.h"

/* memcheck.heapGuard */
enum { GUARD = 64 };

void *wrun_checked_allocate(size_t size, size_t alignment, bool zeros) {
  size_t before = alignment > GUARD ? alignment : GUARD;
  char *chunk = wrun_heap_take(before + size + GUARD, alignment, zeros);
  if (!chunk) return NULL;
  wrun_check(zeros ? WRUN_ALLOCATED_ZEROS : WRUN_ALLOCATED, chunk + before, size, chunk);
  return chunk + before;
}

void wrun_checked_free(void *block) {
  for (size_t chunk = wrun_check(WRUN_FREED, block, 0, NULL); chunk; chunk = wrun_check(WRUN_FREED, NULL, 0, NULL))
    wrun_heap_give((void *)chunk);
}

size_t wrun_checked_size(void *block) {
  return wrun_check(WRUN_BLOCK_SIZE, block, 0, NULL);
}

/* The block always moves, so that a use of the old one is seen. */
void *wrun_checked_reallocate(void *block, size_t size) {
  size_t had = wrun_checked_size(block);
  void *moved = wrun_checked_allocate(size, 1, false);
  if (!moved) return NULL;
  memcpy(moved, block, had < size ? had : size);
  wrun_checked_free(block);
  return moved;
}

void wrun_check_global(void *before, UNUSED void *variable, void *after, size_t size) {
  wrun_check(WRUN_FORBID, before, size, NULL);
  wrun_check(WRUN_FORBID, after, size, NULL);
}
