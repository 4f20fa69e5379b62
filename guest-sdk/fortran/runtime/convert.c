/* Conversion of the operands of MATMUL, DOT_PRODUCT and FINDLOC to a common type, so that those
 * need one variant for each type and not one for each pair. */
#include "kinds.h"

void wrun_f_unsupported_type(const struct descriptor *d, SOURCE) {
  static const char *const names[] = {"integer", "unsigned", "real", "complex", "character", "logical", "type"};
  wrun_f_fail(file, line, "%s(%d) is not supported in this intrinsic", names[category_of(d)], kind_of(d));
}

#define STORE(name, type, code, value)                                                                                 \
  case code:                                                                                                           \
    *(type *)to = value;                                                                                               \
    break;

/* A value passes through the smallest of these that holds it exactly, so it is rounded only once. */
#define DEFINE_STORE(name, from_type)                                                                                  \
  static void name(char *to, int type, from_type value) {                                                              \
    switch (type) { NUMERIC_TYPES(STORE, value) }                                                                      \
  }

DEFINE_STORE(store_long, int64_t)
DEFINE_STORE(store_int128, __int128)
DEFINE_STORE(store_double, double _Complex)

#define SIZE(name, type, code, ...) [code] = sizeof(type),

struct descriptor *wrun_f_convert(const struct descriptor *from, int type, SOURCE) {
  static const uint8_t sizes[TYPE_UNSIGNED16 + 1] = {NUMERIC_TYPES(SIZE, )};
  int from_type = from->type;
  if (!sizes[from_type] || !sizes[type])
    wrun_f_unsupported_type(from, file, line);
  struct descriptor *result = view_of(wrun_f_reallocate(NULL, descriptor_size(from), file, line), from);
  set_type(result, type, sizes[type], NULL);
  wrun_f_allocate_elements(result, file, line);

  char *to = result->base;
  struct cursor c;
  cursor_start(&c, from);
  for (int64_t left = element_count(from); left > 0; left--) {
    switch (from_type) {
    case TYPE_INTEGER16:
      store_int128(to, type, *(__int128 *)c.element);
      break;
    case TYPE_REAL4:
      store_double(to, type, *(float *)c.element);
      break;
    case TYPE_REAL8:
      store_double(to, type, *(double *)c.element);
      break;
    case TYPE_COMPLEX4:
      store_double(to, type, *(float _Complex *)c.element);
      break;
    case TYPE_COMPLEX8:
      store_double(to, type, *(double _Complex *)c.element);
      break;
    default:
      store_long(to, type, load_integer(c.element, from->element_size));
    }
    to += sizes[type];
    cursor_advance(&c);
  }
  return result;
}

void wrun_f_free_converted(struct descriptor *copy) {
  free(copy->base);
  free(copy);
}
