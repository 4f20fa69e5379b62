/* NORM2. The sum of squares is kept relative to the largest magnitude so far, so that it neither overflows
 * nor underflows. The scale starts at 1, as in gfortran, unless the first elements are too small for that. */
#include <math.h>

#include "reduce.h"

struct norm {
  struct reduction reduction;
  double scale;
};

#define DEFINE_NORM(kind, type, suffix, too_small)                                                                     \
  static void scan_Real##kind(struct reduction *r) {                                                                   \
    struct norm *norm = (struct norm *)r; \
    type scale = r->before ? norm->scale : 1;                                                                         \
    type sum = r->before ? *(type *)r->result : 0;                                                                     \
    for (int64_t i = 0; i < r->count; i++) {                                                                           \
      type x = fabs##suffix(*(const type *)(r->elements + i * r->step));                                               \
      if (x > scale) {                                                                                                 \
        sum = 1 + sum * (scale / x) * (scale / x);                                                                     \
        scale = x;                                                                                                     \
      } else if (sum == 0 && x < too_small && x > 0) {                                                                 \
        sum = 1;                                                                                                       \
        scale = x;                                                                                                     \
      } else {                                                                                                         \
        sum += (x / scale) * (x / scale);                                                                              \
      }                                                                                                                \
    }                                                                                                                  \
    norm->scale = scale;                                                                                              \
    *(type *)r->result = sum;                                                                                          \
  }                                                                                                                    \
                                                                                                                       \
  static void finish_Real##kind(struct reduction *r) {                                                                 \
    *(type *)r->result = (type)((struct norm *)r)->scale * sqrt##suffix(*(type *)r->result);                       \
  }                                                                                                                    \
                                                                                                                       \
  type RUNTIME(Norm2_##kind)(const struct descriptor *array, SOURCE, int dim) {                                        \
    type result;                                                                                                       \
    struct norm norm;                                                                                                  \
    start_reduction(&norm.reduction, "NORM2", scan_Real##kind, finish_Real##kind);                                     \
    wrun_f_reduce(&norm.reduction, &result, array, dim, NULL, file, line);                                             \
    return result;                                                                                                     \
  }

DEFINE_NORM(4, float, f, 0x1p-48f)
DEFINE_NORM(8, double, , 0x1p-480)

void RUNTIME(Norm2Dim)(struct descriptor *result, const struct descriptor *array, int dim, SOURCE) {
  struct norm norm;
  if (array->type == TYPE_REAL4)
    start_reduction(&norm.reduction, "NORM2", scan_Real4, finish_Real4);
  else if (array->type == TYPE_REAL8)
    start_reduction(&norm.reduction, "NORM2", scan_Real8, finish_Real8);
  else
    wrun_f_unsupported_type(array, file, line);
  wrun_f_reduce_along(&norm.reduction, result, array->type, array->element_size, array, dim, NULL, file, line);
}
