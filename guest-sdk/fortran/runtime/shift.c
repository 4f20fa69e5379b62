/* CSHIFT and EOSHIFT. */
#include "derived.h"

/* Elements `start` to `start + count - 1` of dimension `dim`. */
static struct descriptor *view_range(union descriptor_storage *storage, const struct descriptor *array, int dim,
                                     int64_t start, int64_t count) {
  struct descriptor *view = view_of(storage, array);
  view->base += start * array->dim[dim].stride;
  view->dim[dim].extent = count;
  return view;
}

static void copy_range(const struct descriptor *to, int64_t to_start, const struct descriptor *from, int64_t from_start,
                       int64_t count, int dim) {
  if (to->rank == 1) {
    int64_t to_step = to->dim[0].stride;
    int64_t from_step = from->dim[0].stride;
    wrun_f_copy_line(to->base + to_start * to_step, to_step, from->base + from_start * from_step, from_step, count,
                     to->element_size);
    return;
  }
  union descriptor_storage to_storage, from_storage;
  wrun_f_copy_elements(view_range(&to_storage, to, dim, to_start, count),
                       view_range(&from_storage, from, dim, from_start, count));
}

/* Shifts every line along `dim` by one amount. The shift is circular if there is no boundary, which is a scalar. */
static void shift_all(const struct descriptor *to, const struct descriptor *from, int dim, int64_t amount,
                      const struct descriptor *boundary) {
  int64_t extent = from->dim[dim].extent;
  if (extent == 0)
    return;
  if (!boundary) {
    if (amount <= -extent || amount >= extent)
      amount %= extent;
    if (amount < 0)
      amount += extent;
    copy_range(to, 0, from, amount, extent - amount, dim);
    copy_range(to, extent - amount, from, 0, amount, dim);
    return;
  }
  int64_t lost = amount <= -extent || amount >= extent ? extent : llabs(amount);
  int64_t kept = extent - lost;
  copy_range(to, amount < 0 ? lost : 0, from, amount < 0 ? 0 : lost, kept, dim);
  union descriptor_storage storage;
  wrun_f_copy_elements(view_range(&storage, to, dim, amount < 0 ? 0 : kept, lost), boundary);
}

static struct descriptor *view_line(union descriptor_storage *storage, const struct descriptor *array, int dim) {
  struct descriptor *view = start_descriptor(storage, 1, ATTRIBUTE_OTHER);
  view->type = array->type;
  view->element_size = array->element_size;
  view->dim[0] = array->dim[dim];
  return view;
}

/* Shifts each line by its own amount, or with its own boundary. */
static void shift_each(const struct descriptor *to, const struct descriptor *from, int dim,
                       const struct descriptor *amounts, const struct descriptor *boundaries, const char *intrinsic,
                       SOURCE) {
  union descriptor_storage storage[4];
  struct descriptor *to_line = view_line(&storage[0], to, dim);
  struct descriptor *from_line = view_line(&storage[1], from, dim);
  struct cursor target, source, amount, boundary;
  cursor_start(&target, view_without(&storage[2], to, dim));
  cursor_start(&source, view_without(&storage[3], from, dim));
  cursor_start(&amount, amounts);
  cursor_start(&boundary, boundaries ? boundaries : amounts);
  wrun_f_check_shape(amounts, source.array, "SHIFT", intrinsic, file, line);
  wrun_f_check_shape(boundaries, source.array, "BOUNDARY", intrinsic, file, line);

  for (int64_t left = element_count(source.array); left > 0; left--) {
    to_line->base = target.element;
    from_line->base = source.element;
    struct descriptor filler = {.base = boundary.element, .element_size = boundary.array->element_size};
    shift_all(to_line, from_line, 0, load_integer(amount.element, amounts->element_size), boundaries ? &filler : NULL);
    cursor_advance(&target);
    cursor_advance(&source);
    cursor_advance(&amount);
    cursor_advance(&boundary);
  }
}

static void shift(struct descriptor *result, const struct descriptor *array, const struct descriptor *amounts,
                  const struct descriptor *boundaries, int dim, const char *intrinsic, SOURCE) {
  dim = checked_dim(dim, array->rank, intrinsic, file, line);
  start_result(result, array->rank, array);
  for (int i = 0; i < array->rank; i++)
    set_extent(&result->dim[i], array->dim[i].extent);
  wrun_f_allocate_elements(result, file, line);
  if (amounts->rank > 0 || (boundaries && boundaries->rank > 0))
    shift_each(result, array, dim, amounts, boundaries, intrinsic, file, line);
  else
    shift_all(result, array, dim, load_integer(amounts->base, amounts->element_size), boundaries);
  if (derived_type_of(result))
    wrun_f_unshare_components(result, file, line);
}

void RUNTIME(Cshift)(struct descriptor *result, const struct descriptor *array, const struct descriptor *amounts,
                     int dim, SOURCE) {
  shift(result, array, amounts, NULL, dim, "CSHIFT", file, line);
}

void RUNTIME(Eoshift)(struct descriptor *result, const struct descriptor *array, const struct descriptor *amounts,
                      const struct descriptor *boundaries, int dim, SOURCE) {
  if (boundaries && boundaries->element_size != array->element_size)
    wrun_f_fail(file, line, "BOUNDARY and ARRAY differ in type or length in EOSHIFT intrinsic");
  if (!boundaries && category_of(array) == CATEGORY_DERIVED)
    wrun_f_fail(file, line, "EOSHIFT of a derived type needs a BOUNDARY argument");

  /* The default is zero or false, or an empty string, which is padded. */
  static const char zeros[32];
  struct descriptor standard = {.base = (char *)zeros};
  if (category_of(array) != CATEGORY_CHARACTER)
    standard.element_size = array->element_size;
  shift(result, array, amounts, boundaries ? boundaries : &standard, dim, "EOSHIFT", file, line);
}

void RUNTIME(CshiftVector)(struct descriptor *result, const struct descriptor *vector, int64_t amount, SOURCE) {
  struct descriptor amounts = {.base = (char *)&amount, .element_size = sizeof amount};
  RUNTIME(Cshift)(result, vector, &amounts, 1, file, line);
}

void RUNTIME(EoshiftVector)(struct descriptor *result, const struct descriptor *vector, int64_t amount,
                            const struct descriptor *boundary, SOURCE) {
  struct descriptor amounts = {.base = (char *)&amount, .element_size = sizeof amount};
  RUNTIME(Eoshift)(result, vector, &amounts, boundary, 1, file, line);
}
