/* NORM2. The sum of squares is kept relative to the largest magnitude so far, so that it neither overflows
 * nor underflows. The scale starts at 1, as in gfortran, unless the first elements are too small for that. */
#include <math.h>

#include "reduce.h"

struct norm {
  struct reduction reduction;
  union number scale;
};

#define DEFINE_NORM(kind, type, suffix, too_small)                                                                     \
  static void scan_Real##kind(struct reduction *r) {                                                                   \
    type *saved_scale = (type *)&((struct norm *)r)->scale;                                                            \
    type scale = r->before ? *saved_scale : 1;                                                                         \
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
    *saved_scale = scale;                                                                                              \
    *(type *)r->result = sum;                                                                                          \
  }                                                                                                                    \
                                                                                                                       \
  static void finish_Real##kind(struct reduction *r) {                                                                 \
    *(type *)r->result = *(type *)&((struct norm *)r)->scale * sqrt##suffix(*(type *)r->result);                       \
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
DEFINE_NORM(16, long double, l, 0x1p-8000L)

static void norm_along(reduction_step *scan, reduction_step *finish, struct descriptor *result,
                       const struct descriptor *array, int dim, SOURCE) {
  struct norm norm;
  start_reduction(&norm.reduction, "NORM2", scan, finish);
  wrun_f_reduce_along(&norm.reduction, result, array->type, array->element_size, array, dim, NULL, file, line);
}

void RUNTIME(Norm2Dim)(struct descriptor *result, const struct descriptor *array, int dim, SOURCE) {
  if (array->type == TYPE_REAL4)
    norm_along(scan_Real4, finish_Real4, result, array, dim, file, line);
  else if (array->type == TYPE_REAL8)
    norm_along(scan_Real8, finish_Real8, result, array, dim, file, line);
  else
    wrun_f_unsupported_type(array, file, line);
}

void RUNTIME(Norm2DimReal16)(struct descriptor *result, const struct descriptor *array, int dim, SOURCE) {
  norm_along(scan_Real16, finish_Real16, result, array, dim, file, line);
}
