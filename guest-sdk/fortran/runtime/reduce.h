/* The frame of every reduction. It cuts an array into lines, and a function for the operation and the
 * type scans each. Elements are taken in array element order and in their own precision, as gfortran does. */
#pragma once
#include "kinds.h"

struct reduction;
typedef void reduction_step(struct reduction *r);

struct reduction {
  const char *intrinsic;
  reduction_step *scan;   /* takes in a line, which may be empty */
  reduction_step *finish; /* if not null, completes the result after its last line */
  char *result;
  size_t result_size;

  /* The line. */
  const char *elements;
  int64_t count, step;
  const char *mask; /* null if there is none; only the low byte of a logical is read */
  int64_t mask_step;
  int64_t before; /* how many elements came before it for this result; 0 tells `scan` to start afresh */

  /* For searches. */
  const struct descriptor *array;
  const char *value; /* the best element so far, or what FINDLOC looks for */
  size_t value_size;
  int64_t position; /* of what was found, from 1; else 0 */
  bool back;
};

/* Sets the fields that have no default. An initialiser would clear the others, which takes longer than a short sum. */
INLINE void start_reduction(struct reduction *r, const char *intrinsic, reduction_step *scan, reduction_step *finish) {
  r->intrinsic = intrinsic;
  r->scan = scan;
  r->finish = finish;
}

/* Runs `statement` for each selected element `x` of the line, whose index is `i`.
 * The first loop has a constant step, so that it can be unrolled and vectorised. */
#define FOR_EACH_ELEMENT(r, type, statement)                                                                           \
  do {                                                                                                                 \
    const char *elements = (r)->elements, *mask = (r)->mask;                                                           \
    int64_t count = (r)->count, step = (r)->step, mask_step = (r)->mask_step;                                          \
    if (sizeof(type) >= 4 && sizeof(type) <= 8 && !mask && step == sizeof(type)) {                                     \
      for (int64_t i = 0; i < count; i++) {                                                                            \
        type x = ((const type *)elements)[i];                                                                          \
        statement;                                                                                                     \
      }                                                                                                                \
      break;                                                                                                           \
    }                                                                                                                  \
    for (int64_t i = 0; i < count; i++) {                                                                              \
      if (mask && !mask[i * mask_step])                                                                                \
        continue;                                                                                                      \
      type x = *(const type *)(elements + i * step);                                                                   \
      statement;                                                                                                       \
    }                                                                                                                  \
  } while (0)

static inline bool is_selected(const struct reduction *r, int64_t i) { return !r->mask || r->mask[i * r->mask_step]; }

/* Reduces the whole array into `result`. `dim` is 0, or the DIM argument if the array has rank 1. */
void wrun_f_reduce(struct reduction *r, void *result, const struct descriptor *array, int dim,
                   const struct descriptor *mask, SOURCE);

/* Reduces along `dim`, into a new array whose elements have the given type code and size. */
void wrun_f_reduce_along(struct reduction *r, struct descriptor *result, int type, size_t size,
                         const struct descriptor *array, int dim, const struct descriptor *mask, SOURCE);

/* Runs a search, and gives the subscripts of what it found as integers of a kind. A null `dim` searches the whole array. */
void wrun_f_locate(struct reduction *r, struct descriptor *result, int kind, const struct descriptor *array,
                   const int *dim, const struct descriptor *mask, SOURCE);
