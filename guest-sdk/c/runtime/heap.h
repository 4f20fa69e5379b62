/* The seam between malloc.c and checked_heap.c. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

/* These keep their books in bytes that the program must not touch, so wrun checks neither them nor what they call. */
void *wrun_heap_take(size_t size, size_t alignment, bool zeros);
void wrun_heap_give(void *chunk);

void *wrun_checked_allocate(size_t size, size_t alignment, bool zeros);
void *wrun_checked_reallocate(void *block, size_t size);
void wrun_checked_free(void *block);
size_t wrun_checked_size(void *block);

/* The first is for just before a rank's first thread starts, and the second for each thread's end. */
void wrun_share_heap(void);
void wrun_leave_heap(void);
