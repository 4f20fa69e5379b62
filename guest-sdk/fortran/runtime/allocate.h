/* The mark on memory that was allocated through a pointer. DEALLOCATE looks for it, so that a pointer to
 * a section or to a variable is an error and does not corrupt the heap. It follows the elements.
 * A checked rank has no marks: one would hide an overrun of its own length, and the checker knows each block's size. */
#pragma once
#include "../../c/check.h"
#include "arrays.h"

typedef uintptr_t pointer_mark __attribute__((aligned(1), may_alias));

static inline pointer_mark *mark_of(const struct descriptor *d) {
  return (pointer_mark *)(d->base + element_count(d) * d->element_size);
}

/* Asks the checker whether a pointer's target is all of a block. */
static inline bool is_whole_block(const struct descriptor *d) {
  (void)*(volatile char *)d->base; /* so that a target that is already freed is reported with its lines */
  size_t bytes = element_count(d) * d->element_size;
  return wrun_check(WRUN_BLOCK_SIZE, d->base, 0, NULL) == (bytes > 0 ? bytes : 1);
}

/* Allocates the elements of an allocatable or a pointer, and returns whether it could. */
static inline bool allocate_object(struct descriptor *d) {
  if (d->attribute != ATTRIBUTE_POINTER || wrun_is_checked())
    return wrun_f_try_allocate(d, 0);
  if (!wrun_f_try_allocate(d, sizeof(pointer_mark)))
    return false;
  *mark_of(d) = ~(uintptr_t)d->base;
  return true;
}

/* Whether the elements may be freed. If so, the mark is removed, to catch a second attempt through another pointer. */
static inline bool claim_for_deallocation(const struct descriptor *d) {
  if (d->attribute != ATTRIBUTE_POINTER)
    return true;
  if (wrun_is_checked())
    return is_whole_block(d);
  if (*mark_of(d) != ~(uintptr_t)d->base)
    return false;
  *mark_of(d) = 0;
  return true;
}
