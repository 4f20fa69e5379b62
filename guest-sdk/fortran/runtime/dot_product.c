/* DOT_PRODUCT. */
#include "kinds.h"

static int64_t common_length(const struct descriptor *x, const struct descriptor *y, SOURCE) {
  long x_length = x->dim[0].extent;
  long y_length = y->dim[0].extent;
  if (x_length != y_length)
    wrun_f_fail(file, line, "The arguments of DOT_PRODUCT intrinsic differ in size (%ld/%ld)", x_length, y_length);
  return x_length;
}

/* `conjugate` is ~ for complex types, and empty for the others. */
#define DEFINE_DOT(name, type, code, conjugate)                                                                        \
  INLINE type dot_##name(const struct descriptor *x, const struct descriptor *y, SOURCE) {                             \
    int64_t count = common_length(x, y, file, line);                                                                   \
    struct operands operands = unify(x, y, code, file, line);                                                                          \
    const char *a = operands.x->base, *b = operands.y->base;                                                           \
    int64_t a_step = operands.x->dim[0].stride, b_step = operands.y->dim[0].stride;                                    \
    type total = 0;                                                                                                    \
    if (sizeof(type) >= 4 && sizeof(type) <= 8 && a_step == sizeof(type) && b_step == sizeof(type)) {                  \
      for (int64_t i = 0; i < count; i++)                                                                              \
        total += conjugate((const type *)a)[i] * ((const type *)b)[i];                                                 \
    } else {                                                                                                           \
      for (int64_t i = 0; i < count; i++)                                                                              \
        total += conjugate(*(const type *)(a + i * a_step)) * *(const type *)(b + i * b_step);                         \
    }                                                                                                                  \
    release(operands);                                                                                                \
    return total;                                                                                                      \
  }

#define DEFINE_ORDERED(name, type, code, ...)                                                                          \
  type RUNTIME(DotProduct##name)(const struct descriptor *x, const struct descriptor *y, SOURCE) {                     \
    return dot_##name(x, y, file, line);                                                                               \
  }

#define DEFINE_COMPLEX(name, type, code, ...)                                                                          \
  void RUNTIME(CppDotProduct##name)(type * result, const struct descriptor *x, const struct descriptor *y, SOURCE) {   \
    *result = dot_##name(x, y, file, line);                                                                            \
  }

ORDERED_TYPES(DEFINE_DOT, )
COMPLEX_TYPES(DEFINE_DOT, ~)
ORDERED_TYPES(DEFINE_ORDERED, )
COMPLEX_TYPES(DEFINE_COMPLEX, )

bool RUNTIME(DotProductLogical)(const struct descriptor *x, const struct descriptor *y, SOURCE) {
  int64_t count = common_length(x, y, file, line);
  for (int64_t i = 0; i < count; i++)
    if (x->base[i * x->dim[0].stride] && y->base[i * y->dim[0].stride])
      return true;
  return false;
}
