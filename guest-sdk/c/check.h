/* What a guest tells the checker. Without one these functions do nothing: wrun replaces their calls at load. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

/* The numbers are those of rewrite.Request. */
enum wrun_request {
  WRUN_IS_CHECKED,      /* returns 1 */
  WRUN_ALLOCATED,       /* a block, its size, and where its chunk starts */
  WRUN_ALLOCATED_ZEROS, /* the same */
  WRUN_FREED,           /* a block, or null to ask again; returns a chunk that may now be used again, or 0 */
  WRUN_BLOCK_SIZE,      /* a block; returns its size */
  WRUN_FORBID,          /* a guard zone and its size */
  WRUN_COUNT_AS_SET,    /* bytes and their number */
  WRUN_RELEASE,         /* an address: whoever later acquires it comes after all that this thread has done */
  WRUN_ACQUIRE,         /* an address */
  WRUN_REST,            /* as the size, the number of a thread that will do nothing until it is roused */
  WRUN_ROUSE,           /* likewise: that thread goes on, after all that this one has done */
  WRUN_NEW_STACK,       /* a chunk for a thread, and its size */
};

size_t wrun_check(enum wrun_request request, const void *address, size_t size, const void *chunk);

static inline bool wrun_is_checked(void) { return wrun_check(WRUN_IS_CHECKED, NULL, 0, NULL); }
