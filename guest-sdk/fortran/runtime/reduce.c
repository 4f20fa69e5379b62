#include "reduce.h"

static void set_line(struct reduction *r, const struct descriptor *array, int dim, const struct descriptor *mask) {
  r->array = array;
  r->elements = array->base;
  r->count = array->dim[dim].extent;
  r->step = array->dim[dim].stride;
  r->mask = mask ? mask->base : NULL;
  r->mask_step = mask && mask->rank > 0 ? mask->dim[dim].stride : 0;
  r->before = 0;
}

/* Whether the elements are evenly spaced, so that they make one line. */
static bool is_one_line(const struct descriptor *d) {
  for (int i = 1; i < d->rank; i++)
    if (d->dim[i].stride != d->dim[i - 1].stride * d->dim[i - 1].extent)
      return false;
  return true;
}

static void scan_columns(struct reduction *r, const struct descriptor *array, const struct descriptor *mask) {
  struct cursor elements, flags;
  cursor_start(&elements, array);
  if (mask)
    cursor_start(&flags, mask);
  for (int64_t total = element_count(array); r->before < total; r->before += r->count) {
    r->scan(r);
    cursor_advance_from(&elements, 1);
    r->elements = elements.element;
    if (mask) {
      cursor_advance_from(&flags, 1);
      r->mask = flags.element;
    }
  }
}

void wrun_f_reduce(struct reduction *r, void *result, const struct descriptor *array, int dim,
                   const struct descriptor *mask, SOURCE) {
  if (dim != 0)
    checked_dim(dim, array->rank, r->intrinsic, file, line);
  if (mask)
    wrun_f_check_shape(mask, array, "MASK", r->intrinsic, file, line);
  r->result = result;
  set_line(r, array, 0, mask);
  int64_t total = element_count(array);
  if (total == 0 || (is_one_line(array) && (!mask || is_one_line(mask)))) {
    r->count = total;
    r->scan(r);
  } else {
    scan_columns(r, array, mask);
  }
  if (r->finish)
    r->finish(r);
}

void wrun_f_reduce_along(struct reduction *r, struct descriptor *result, int type, size_t size,
                         const struct descriptor *array, int dim, const struct descriptor *mask, SOURCE) {
  dim = checked_dim(dim, array->rank, r->intrinsic, file, line);
  union descriptor_storage array_storage, mask_storage;
  struct cursor elements, flags;
  cursor_start(&elements, view_without(&array_storage, array, dim));
  if (mask) {
    wrun_f_check_shape(mask, array, "MASK", r->intrinsic, file, line);
    cursor_start(&flags, view_without(&mask_storage, mask, dim));
  }

  result->rank = array->rank - 1;
  set_type(result, type, size, NULL);
  for (int i = 0; i < result->rank; i++)
    set_extent(&result->dim[i], elements.array->dim[i].extent);
  wrun_f_allocate_elements(result, file, line);

  r->result = result->base;
  r->result_size = size;
  set_line(r, array, dim, mask);
  for (int64_t left = element_count(result); left > 0; left--) {
    r->scan(r);
    if (r->finish)
      r->finish(r);
    r->result += size;
    cursor_advance(&elements);
    r->elements = elements.element;
    if (mask) {
      cursor_advance(&flags);
      r->mask = flags.element;
    }
  }
}

static void store_position(struct reduction *r) { store_integer(r->result, r->result_size, r->position); }

void wrun_f_locate(struct reduction *r, struct descriptor *result, int kind, const struct descriptor *array,
                   const int *dim, const struct descriptor *mask, SOURCE) {
  int type = wrun_f_type_code(CATEGORY_INTEGER, kind);
  if (dim) {
    r->finish = store_position;
    wrun_f_reduce_along(r, result, type, kind, array, *dim, mask, file, line);
    return;
  }
  wrun_f_reduce(r, NULL, array, 0, mask, file, line);
  result->rank = 1;
  set_type(result, type, kind, NULL);
  set_extent(&result->dim[0], array->rank);
  wrun_f_allocate_elements(result, file, line);
  int64_t index = r->position - 1;
  for (int i = 0; i < array->rank; i++) {
    int64_t subscript = 0;
    if (r->position > 0) {
      subscript = index % array->dim[i].extent + 1;
      index /= array->dim[i].extent;
    }
    store_integer(result->base + i * kind, kind, subscript);
  }
}
