/* The intrinsics that put an array's elements in other places: RESHAPE, SPREAD, TRANSPOSE, PACK, UNPACK and TRANSFER. */
#include "derived.h"

/* Copies the first `count` elements of an array, starting over at its end, to a buffer. */
static void gather_first(char *to, const struct descriptor *array, int64_t count) {
  size_t size = array->element_size;
  if (count == element_count(array)) {
    wrun_f_gather(to, array);
    return;
  }
  struct cursor c;
  cursor_start(&c, array);
  while (count > 0) {
    int64_t length = count < array->dim[0].extent ? count : array->dim[0].extent;
    wrun_f_copy_line(to, size, c.element, array->dim[0].stride, length, size);
    to += length * size;
    count -= length;
    cursor_advance_from(&c, 1);
  }
}

/* Views the result of RESHAPE with its dimensions in the order in which they are filled. */
static struct descriptor *view_in_order(union descriptor_storage *storage, const struct descriptor *result,
                                        const struct descriptor *order, SOURCE) {
  if (order->dim[0].extent != result->rank)
    wrun_f_fail(file, line, "ORDER and SHAPE differ in size in RESHAPE intrinsic");
  struct descriptor *view = view_of(storage, result);
  unsigned seen = 0;
  for (int i = 0; i < result->rank; i++) {
    long dim = integer_at(order, i);
    if (dim < 1 || dim > result->rank)
      wrun_f_fail(file, line, "Value %ld out of range in ORDER argument to RESHAPE intrinsic", dim);
    if (seen >> dim & 1)
      wrun_f_fail(file, line, "Duplicate value %ld in ORDER argument to RESHAPE intrinsic", dim);
    seen |= 1u << dim;
    view->dim[i] = result->dim[dim - 1];
  }
  return view;
}

void RUNTIME(Reshape)(struct descriptor *result, const struct descriptor *source, const struct descriptor *shape,
                      const struct descriptor *pad, const struct descriptor *order, SOURCE) {
  start_result(result, shape->dim[0].extent, source);
  for (int i = 0; i < result->rank; i++) {
    long extent = integer_at(shape, i);
    if (extent < 0)
      wrun_f_fail(file, line, "SHAPE argument of RESHAPE intrinsic has the negative extent %ld", extent);
    set_extent(&result->dim[i], extent);
  }
  wrun_f_allocate_elements(result, file, line);

  size_t size = result->element_size;
  long count = element_count(result);
  long taken = element_count(source) < count ? element_count(source) : count;
  if (taken < count && (!pad || element_count(pad) == 0))
    wrun_f_fail(file, line, "Incorrect size in SOURCE argument to RESHAPE intrinsic: is %ld, should be %ld", taken,
                count);
  if (pad && pad->element_size != size)
    wrun_f_fail(file, line, "PAD and SOURCE differ in type or length in RESHAPE intrinsic");

  char *sequence = order ? wrun_f_reallocate(NULL, count * size, file, line) : result->base;
  gather_first(sequence, source, taken);
  if (taken < count)
    gather_first(sequence + taken * size, pad, count - taken);
  if (order) {
    union descriptor_storage storage;
    wrun_f_scatter(view_in_order(&storage, result, order, file, line), sequence);
    free(sequence);
  }
  wrun_f_unshare_components(result, file, line);
}

/* Completes a result whose dimensions describe where its elements lie in the source. */
static void copy_from_view(struct descriptor *result, const struct descriptor *source, SOURCE) {
  for (int i = 0; i < result->rank; i++)
    result->dim[i].lower = 1;
  result->base = source->base;
  wrun_f_unshare(result, file, line);
}

void RUNTIME(Spread)(struct descriptor *result, const struct descriptor *source, int dim, int64_t copies, SOURCE) {
  int added = checked_dim(dim, source->rank + 1, "SPREAD", file, line);
  start_result(result, source->rank + 1, source);
  for (int i = 0; i < source->rank; i++)
    result->dim[i < added ? i : i + 1] = source->dim[i];
  result->dim[added] = (struct dimension){.extent = copies > 0 ? copies : 0, .stride = 0};
  copy_from_view(result, source, file, line);
}

void RUNTIME(Transpose)(struct descriptor *result, const struct descriptor *matrix, SOURCE) {
  start_result(result, 2, matrix);
  result->dim[0] = matrix->dim[1];
  result->dim[1] = matrix->dim[0];
  copy_from_view(result, matrix, file, line);
}

/* The number of elements of `array` that `mask` selects. */
static int64_t count_selected(const struct descriptor *array, const struct descriptor *mask) {
  int64_t RUNTIME(Count)(const struct descriptor *, SOURCE, int);
  if (mask->rank == 0)
    return *mask->base ? element_count(array) : 0;
  return RUNTIME(Count)(mask, NULL, 0, 0);
}

/* Copies between the selected elements of an array and successive elements of a vector. */
INLINE void copy_selected_sized(const struct descriptor *array, const struct descriptor *mask,
                                const struct descriptor *vector, bool into_vector, size_t size) {
  int64_t length = array->dim[0].extent;
  int64_t step = array->dim[0].stride;
  int64_t mask_step = mask->rank > 0 ? mask->dim[0].stride : 0;
  int64_t vector_step = vector->dim[0].stride;
  char *next = vector->base;
  struct cursor elements, flags;
  cursor_start(&elements, array);
  cursor_start(&flags, mask);
  for (int64_t left = element_count(array); left > 0; left -= length) {
    char *element = elements.element;
    const char *flag = flags.element;
    for (int64_t i = 0; i < length; i++) {
      if (*flag) {
        move_bytes(into_vector ? next : element, into_vector ? element : next, size);
        next += vector_step;
      }
      element += step;
      flag += mask_step;
    }
    cursor_advance_from(&elements, 1);
    cursor_advance_from(&flags, 1);
  }
}

INLINE void copy_selected(const struct descriptor *array, const struct descriptor *mask,
                          const struct descriptor *vector, bool into_vector) {
  if (array->element_size == 4)
    copy_selected_sized(array, mask, vector, into_vector, 4);
  else if (array->element_size == 8)
    copy_selected_sized(array, mask, vector, into_vector, 8);
  else
    copy_selected_sized(array, mask, vector, into_vector, array->element_size);
}

static void check_vector(const struct descriptor *vector, long selected, size_t size, const char *intrinsic, SOURCE) {
  if (vector->dim[0].extent < selected)
    wrun_f_fail(file, line, "VECTOR argument of %s intrinsic has %ld elements, but MASK selects %ld", intrinsic,
                (long)vector->dim[0].extent, selected);
  if (vector->element_size != size)
    wrun_f_fail(file, line, "The arguments of %s intrinsic differ in type or length", intrinsic);
}

void RUNTIME(Pack)(struct descriptor *result, const struct descriptor *array, const struct descriptor *mask,
                   const struct descriptor *vector, SOURCE) {
  wrun_f_check_shape(mask, array, "MASK", "PACK", file, line);
  size_t size = array->element_size;
  int64_t selected = count_selected(array, mask);
  if (vector)
    check_vector(vector, selected, size, "PACK", file, line);
  start_result(result, 1, array);
  set_extent(&result->dim[0], vector ? vector->dim[0].extent : selected);
  wrun_f_allocate_elements(result, file, line);
  if (vector)
    wrun_f_copy_elements(result, vector);
  copy_selected(array, mask, result, true);
  wrun_f_unshare_components(result, file, line);
}

void RUNTIME(Unpack)(struct descriptor *result, const struct descriptor *vector, const struct descriptor *mask,
                     const struct descriptor *field, SOURCE) {
  wrun_f_check_shape(field, mask, "FIELD", "UNPACK", file, line);
  check_vector(vector, count_selected(mask, mask), field->element_size, "UNPACK", file, line);
  start_result(result, mask->rank, vector);
  for (int i = 0; i < mask->rank; i++)
    set_extent(&result->dim[i], mask->dim[i].extent);
  wrun_f_allocate_elements(result, file, line);
  wrun_f_copy_elements(result, field);
  copy_selected(result, mask, vector, false);
  wrun_f_unshare_components(result, file, line);
}

/* Fills the result of TRANSFER. Bytes that the source does not give are zero. */
static void transfer(struct descriptor *result, const struct descriptor *source, SOURCE) {
  wrun_f_allocate_elements(result, file, line);
  size_t wanted = element_count(result) * result->element_size;
  size_t given = element_count(source) * source->element_size;
  if (given <= wanted) {
    wrun_f_gather(result->base, source);
    memset(result->base + given, 0, wanted - given);
    return;
  }
  struct cursor c;
  cursor_start(&c, source);
  for (size_t done = 0; done < wanted; done += source->element_size) {
    move_bytes(result->base + done, c.element, wanted - done < source->element_size ? wanted - done : source->element_size);
    cursor_advance(&c);
  }
}

void RUNTIME(TransferSize)(struct descriptor *result, const struct descriptor *source, const struct descriptor *mold,
                           SOURCE, int64_t count) {
  start_result(result, 1, mold);
  set_extent(&result->dim[0], count);
  transfer(result, source, file, line);
}

void RUNTIME(Transfer)(struct descriptor *result, const struct descriptor *source, const struct descriptor *mold,
                       SOURCE) {
  if (mold->rank == 0) {
    start_result(result, 0, mold);
    transfer(result, source, file, line);
    return;
  }
  size_t bytes = element_count(source) * source->element_size;
  size_t size = mold->element_size;
  if (bytes > 0 && size == 0)
    wrun_f_fail(file, line, "MOLD argument of TRANSFER intrinsic has elements of no size, but SOURCE is not empty");
  RUNTIME(TransferSize)(result, source, mold, file, line, bytes > 0 ? (bytes + size - 1) / size : 0);
}
