/* Making, viewing and copying arrays: what the entry points of the runtime share. */
#pragma once
#include <stdlib.h>
#include <string.h>

#include "descriptor.h"
#include "error.h"

/* For code that the compiler must specialise at each use, or where a call would cost more than the work. */
#define INLINE static inline __attribute__((always_inline))

/* Entry points take arguments that not every one needs. */
#define UNUSED __attribute__((unused))
#define UNUSED_SOURCE UNUSED const char *file, UNUSED int line

/* Copies two pieces of `size` bytes, from the start and the end of the range. They may overlap. */
INLINE void move_ends(char *to, const char *from, size_t bytes, size_t size) {
  typedef char piece __attribute__((vector_size(16)));
  piece head, tail;
  __builtin_memcpy(&head, from, size);
  __builtin_memcpy(&tail, from + bytes - size, size);
  __builtin_memcpy(to, &head, size);
  __builtin_memcpy(to + bytes - size, &tail, size);
}

/* memmove, which in WebAssembly costs too much for a few bytes. */
INLINE void move_bytes(char *to, const char *from, size_t bytes) {
  if (bytes > 32)
    memmove(to, from, bytes);
  else if (bytes >= 16)
    move_ends(to, from, bytes, 16);
  else if (bytes >= 8)
    move_ends(to, from, bytes, 8);
  else if (bytes >= 4)
    move_ends(to, from, bytes, 4);
  else if (bytes >= 2)
    move_ends(to, from, bytes, 2);
  else if (bytes == 1)
    *to = *from;
}

static inline void set_bounds(struct dimension *dim, int64_t lower, int64_t upper) {
  dim->lower = upper < lower ? 1 : lower;
  dim->extent = upper < lower ? 0 : upper - lower + 1;
}

static inline void set_extent(struct dimension *dim, int64_t extent) { set_bounds(dim, 1, extent); }

/* Gives `to` the bounds of `from` in the dimensions that both have. */
static inline void copy_bounds(struct descriptor *to, const struct descriptor *from) {
  for (int i = 0; i < to->rank && i < from->rank; i++)
    set_bounds(&to->dim[i], from->dim[i].lower, from->dim[i].lower + from->dim[i].extent - 1);
}

/* Lays the elements out without gaps, `step` bytes apart. */
static inline void set_strides(struct descriptor *d, int64_t step) {
  for (int i = 0; i < d->rank; i++) {
    d->dim[i].stride = step;
    step *= d->dim[i].extent;
  }
}

/* The rank must be set. An addendum is never dropped, since flang's code reads it without looking at the flags. */
static inline void set_type(struct descriptor *d, int code, size_t element_size, const struct derived_type *type) {
  d->type = code;
  d->element_size = element_size;
  if (type)
    d->flags |= HAS_ADDENDUM;
  if (d->flags & HAS_ADDENDUM)
    addendum_of(d)->type = type;
}

static inline void copy_type(struct descriptor *to, const struct descriptor *from) {
  set_type(to, from->type, from->element_size, derived_type_of(from));
}

/* Starts a descriptor that has no data, type or bounds yet. */
static inline struct descriptor *start_descriptor(void *storage, int rank, enum attribute attribute) {
  struct descriptor *d = storage;
  *d = (struct descriptor){.version = DESCRIPTOR_VERSION, .rank = rank, .type = TYPE_OTHER, .attribute = attribute};
  return d;
}

/* Starts the result of an intrinsic function, whose descriptor flang has set up as unallocated. */
static inline void start_result(struct descriptor *result, int rank, const struct descriptor *mold) {
  result->rank = rank;
  copy_type(result, mold);
}

/* A second descriptor of the same elements, for the caller to change. */
static inline struct descriptor *view_of(void *storage, const struct descriptor *d) {
  struct descriptor *view = storage;
  *view = *d;
  for (int i = 0; i < d->rank; i++)
    view->dim[i] = d->dim[i];
  if (d->flags & HAS_ADDENDUM)
    *addendum_of(view) = *addendum_of(d);
  return view;
}

/* The first elements of all the lines that run along dimension `dim` (from 0). A scalar stays as it is. */
static inline struct descriptor *view_without(union descriptor_storage *storage, const struct descriptor *d, int dim) {
  struct descriptor *view = &storage->descriptor;
  *view = *d;
  view->flags = 0;
  view->rank = d->rank > 0 ? d->rank - 1 : 0;
  for (int i = 0; i < view->rank; i++)
    view->dim[i] = d->dim[i < dim ? i : i + 1];
  return view;
}

static inline bool same_shape(const struct descriptor *a, const struct descriptor *b) {
  if (a->rank != b->rank)
    return false;
  for (int i = 0; i < a->rank; i++)
    if (a->dim[i].extent != b->dim[i].extent)
      return false;
  return true;
}

static inline bool is_assumed_size(const struct descriptor *d) {
  return d->rank > 0 && d->dim[d->rank - 1].extent == -1;
}

/* An optional argument is absent if it has no descriptor, or one without data. */
static inline bool is_present(const struct descriptor *d) { return d && d->base; }

/* Element `index` (from 0) of an integer array of rank 1. */
static inline int64_t integer_at(const struct descriptor *vector, int64_t index) {
  return load_integer(vector->base + index * vector->dim[0].stride, vector->element_size);
}

/* descriptor.c */

size_t wrun_f_type_size(enum category category, int kind);

/* Allocates the elements, given their size and bounds, and `extra` bytes after them. Returns whether it could. */
bool wrun_f_try_allocate(struct descriptor *d, size_t extra);

/* These end the rank if there is no memory. */
void wrun_f_allocate_elements(struct descriptor *d, SOURCE);
void *wrun_f_reallocate(void *block, size_t bytes, SOURCE);

/* Ends the rank unless `argument` of `intrinsic` is absent, a scalar, or has the shape of `array`. */
void wrun_f_check_shape(const struct descriptor *argument, const struct descriptor *array, const char *name,
                        const char *intrinsic, SOURCE);

/* Returns DIM counted from 0, and ends the rank if the array has no such dimension. */
static inline int checked_dim(int dim, int rank, const char *intrinsic, SOURCE) {
  if (dim < 1 || dim > rank)
    wrun_f_fail(file, line, "Dim argument incorrect in %s intrinsic: is %d, should be between 1 and %d", intrinsic, dim,
                rank);
  return dim - 1;
}

/* copy.c */

/* Copies `count` elements of `size` bytes, first to last. A step of 0 repeats the source. */
void wrun_f_copy_line(char *to, int64_t to_step, const char *from, int64_t from_step, int64_t count, size_t size);

/* Copies the bytes of each element of `from`, which is a scalar or has the shape of `to`.
 * A string is cut or padded, and an object of an extended type is cut to its parent. */
void wrun_f_copy_elements(const struct descriptor *to, const struct descriptor *from);

/* Fills `bytes` bytes with blanks of a character kind. */
void wrun_f_fill_blanks(char *to, size_t bytes, int kind);

/* Assigns text to a default character variable, if that is present. Returns whether all of it fitted. */
bool wrun_f_set_text(const struct descriptor *variable, const char *text);
