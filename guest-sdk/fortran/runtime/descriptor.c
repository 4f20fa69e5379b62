/* Type codes, the allocation of elements, and checks of shape. */
#include "arrays.h"

int wrun_f_type_code(enum category category, int kind) {
  static const int8_t reals[] = {[2] = TYPE_REAL2, [3] = TYPE_REAL3,   [4] = TYPE_REAL4,
                                 [8] = TYPE_REAL8, [10] = TYPE_REAL10, [16] = TYPE_REAL16};
  switch (category) {
  case CATEGORY_INTEGER:
    return TYPE_INTEGER1 + __builtin_ctz(kind);
  case CATEGORY_UNSIGNED:
    return TYPE_UNSIGNED1 + __builtin_ctz(kind);
  case CATEGORY_REAL:
    return reals[kind];
  case CATEGORY_COMPLEX:
    return reals[kind] + (TYPE_COMPLEX4 - TYPE_REAL4);
  case CATEGORY_CHARACTER:
    return kind == 1 ? TYPE_CHARACTER1 : TYPE_CHARACTER2 + kind / 4;
  case CATEGORY_LOGICAL:
    return kind == 1 ? TYPE_LOGICAL1 : TYPE_LOGICAL2 + kind / 4;
  default:
    return TYPE_DERIVED;
  }
}

size_t wrun_f_type_size(enum category category, int kind) {
  size_t size = kind;
  if (kind == 3)
    size = 2;
  if (kind == 10)
    size = 16;
  return category == CATEGORY_COMPLEX ? 2 * size : size;
}

bool wrun_f_try_allocate(struct descriptor *d, size_t extra) {
  if ((int64_t)d->element_size < 0) /* a negative length means zero */
    d->element_size = 0;

  /* A rank has at most 4 GiB. Factors below that cannot overflow, and larger ones are too large. */
  uint64_t bytes = d->element_size;
  uint64_t factors = 0;
  bool empty = bytes == 0;
  for (int i = 0; i < d->rank; i++) {
    factors |= bytes | d->dim[i].extent;
    empty |= d->dim[i].extent == 0;
    d->dim[i].stride = bytes;
    bytes *= d->dim[i].extent;
  }
  if (!empty && (factors | bytes) > UINT32_MAX)
    return false;

  /* An empty array is allocated too, so it needs an address. */
  d->base = malloc(bytes + extra > 0 ? bytes + extra : 1);
  return d->base != NULL;
}

static _Noreturn void out_of_memory(double bytes, SOURCE) {
  wrun_f_fail(file, line, "Error allocating %.0f bytes: out of memory", bytes);
}

void wrun_f_allocate_elements(struct descriptor *d, SOURCE) {
  if (wrun_f_try_allocate(d, 0))
    return;
  double bytes = d->element_size;
  for (int i = 0; i < d->rank; i++)
    bytes *= d->dim[i].extent;
  out_of_memory(bytes, file, line);
}

void *wrun_f_reallocate(void *block, size_t bytes, SOURCE) {
  block = realloc(block, bytes > 0 ? bytes : 1);
  if (!block)
    out_of_memory(bytes, file, line);
  return block;
}

void wrun_f_check_shape(const struct descriptor *argument, const struct descriptor *array, const char *name,
                        const char *intrinsic, SOURCE) {
  if (!argument)
    return;
  for (int i = 0; i < argument->rank; i++) {
    long is = argument->dim[i].extent;
    long should_be = array->dim[i].extent;
    if (is != should_be)
      wrun_f_fail(file, line, "Incorrect extent in %s argument of %s intrinsic in dimension %d: is %ld, should be %ld",
                  name, intrinsic, i + 1, is, should_be);
  }
}
