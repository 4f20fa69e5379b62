/* Copies of elements between arrays with any strides. Assignment, copy-in and copy-out, and the
 * intrinsics that rearrange arrays all come here. */
#include "arrays.h"

/* With a constant size, each element is one load and one store. */
INLINE void copy_sized(char *to, int64_t to_step, const char *from, int64_t from_step, int64_t count, size_t size) {
  char element __attribute__((vector_size(16)));
  if (from_step == 0 && to_step == (int64_t)size) {
    char value[16];
    __builtin_memcpy(value, from, size);
    for (int64_t i = 0; i < count; i++)
      __builtin_memcpy(to + i * size, value, size);
    return;
  }
  for (; count > 0; count--) {
    __builtin_memcpy(&element, from, size);
    __builtin_memcpy(to, &element, size);
    to += to_step;
    from += from_step;
  }
}

void wrun_f_copy_line(char *to, int64_t to_step, const char *from, int64_t from_step, int64_t count, size_t size) {
  if (count <= 0)
    return;
  if (to_step == from_step && (size_t)llabs(to_step) == size) {
    int64_t lowest = to_step < 0 ? (count - 1) * to_step : 0;
    move_bytes(to + lowest, from + lowest, count * size);
    return;
  }
  switch (size) {
  case 1:
    copy_sized(to, to_step, from, from_step, count, 1);
    break;
  case 2:
    copy_sized(to, to_step, from, from_step, count, 2);
    break;
  case 4:
    copy_sized(to, to_step, from, from_step, count, 4);
    break;
  case 8:
    copy_sized(to, to_step, from, from_step, count, 8);
    break;
  case 16:
    copy_sized(to, to_step, from, from_step, count, 16);
    break;
  default:
    for (int64_t i = 0; i < count; i++)
      move_bytes(to + i * to_step, from + i * from_step, size);
  }
}

/* A copy, as lines in the first `merged` dimensions and loops over the others. */
struct plan {
  const struct dimension *to, *from;
  int merged;
  int64_t count, to_step, from_step;
  size_t size;
};

static void copy_lines(const struct plan *plan, char *to, const char *from, int dim) {
  int64_t to_stride = plan->to[dim].stride;
  int64_t from_stride = plan->from[dim].stride;
  for (int64_t left = plan->to[dim].extent; left > 0; left--) {
    if (dim == plan->merged)
      wrun_f_copy_line(to, plan->to_step, from, plan->from_step, plan->count, plan->size);
    else
      copy_lines(plan, to, from, dim - 1);
    to += to_stride;
    from += from_stride;
  }
}

/* Copies the first `size` bytes of each element. */
static void copy_array(const struct descriptor *to, const struct descriptor *from, size_t size) {
  static const struct dimension repeated[MAX_RANK];
  const struct dimension *to_dim = to->dim;
  const struct dimension *from_dim = from->rank > 0 ? from->dim : repeated;

  /* Make the line as long as both arrays allow. */
  int64_t count = 1, to_step = size, from_step = size;
  int merged = 0;
  for (; merged < to->rank; merged++) {
    if (count == 1) {
      to_step = to_dim[merged].stride;
      from_step = from_dim[merged].stride;
    } else if (to_dim[merged].stride != count * to_step || from_dim[merged].stride != count * from_step) {
      struct plan plan = {to_dim, from_dim, merged, count, to_step, from_step, size};
      copy_lines(&plan, to->base, from->base, to->rank - 1);
      return;
    }
    count *= to_dim[merged].extent;
  }
  wrun_f_copy_line(to->base, to_step, from->base, from_step, count, size);
}

static void copy_padded(const struct descriptor *to, const struct descriptor *from) {
  size_t size = from->element_size;
  copy_array(to, from, size);
  struct cursor c;
  cursor_start(&c, to);
  for (int64_t left = element_count(to); left > 0; left--) {
    wrun_f_fill_blanks(c.element + size, to->element_size - size, kind_of(to));
    cursor_advance(&c);
  }
}

void wrun_f_copy_elements(const struct descriptor *to, const struct descriptor *from) {
  if (to->element_size > from->element_size)
    copy_padded(to, from);
  else
    copy_array(to, from, to->element_size);
}

static struct descriptor *view_buffer(union descriptor_storage *storage, const void *buffer,
                                      const struct descriptor *array) {
  struct descriptor *view = view_of(storage, array);
  view->base = (char *)buffer;
  set_strides(view, view->element_size);
  return view;
}

void wrun_f_gather(void *buffer, const struct descriptor *array) {
  union descriptor_storage storage;
  copy_array(view_buffer(&storage, buffer, array), array, array->element_size);
}

void wrun_f_scatter(const struct descriptor *array, const void *buffer) {
  union descriptor_storage storage;
  copy_array(array, view_buffer(&storage, buffer, array), array->element_size);
}

void wrun_f_fill_blanks(char *to, size_t bytes, int kind) {
  static const uint32_t blank = ' ';
  wrun_f_copy_line(to, kind, (const char *)&blank, 0, bytes / kind, kind);
}

bool wrun_f_set_text(const struct descriptor *variable, const char *text) {
  if (!is_present(variable))
    return true;
  size_t length = strlen(text);
  struct descriptor value = {.base = (char *)text, .element_size = length};
  wrun_f_copy_elements(variable, &value);
  return length <= variable->element_size;
}
