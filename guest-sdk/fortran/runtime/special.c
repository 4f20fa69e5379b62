/* ERFC_SCALED, and the forms of BESSEL_JN and BESSEL_YN that give a range of orders. */
#include <math.h>

#include "arrays.h"

double RUNTIME(ErfcScaled8)(double x) {
  if (x < -27)
    return INFINITY;
  if (x < 12) {
    /* exp would magnify the rounding error of the square, so split it into an exact part and a small one. */
    double high = (float)x;
    return exp(high * high) * exp((x - high) * (x + high)) * erfc(x);
  }
  /* Here erfc nears underflow, and the asymptotic series reaches full precision. */
  double sum = 1;
  for (int n = 15; n > 0; n--)
    sum = 1 - sum * (2 * n - 1) / (2 * x * x);
  return sum * (M_2_SQRTPI / 2) / x;
}

float RUNTIME(ErfcScaled4)(float x) { return RUNTIME(ErfcScaled8)(x); }

/* Allocates the result for orders `first` to `last`. */
static void *new_orders(struct descriptor *result, int kind, int first, int last, SOURCE) {
  if (first < 0)
    wrun_f_fail(file, line, "The order of a Bessel function must not be negative (it is %d)", first);
  result->rank = 1;
  set_type(result, wrun_f_type_code(CATEGORY_REAL, kind), kind, NULL);
  set_extent(&result->dim[0], (int64_t)last - first + 1);
  wrun_f_allocate_elements(result, file, line);
  return result->base;
}

/* flang computes the two values at the end from which the recurrence is stable: the highest orders for J, and
 * the lowest for Y. It calls the X0 forms when x is zero. */
#define DEFINE_BESSEL(kind, real)                                                                                      \
  void RUNTIME(BesselJn_##kind)(struct descriptor * result, int first, int last, real x, real at_last,                 \
                                real before_last, SOURCE) {                                                            \
    real *j = new_orders(result, kind, first, last, file, line);                                                       \
    for (int n = last; n >= first; n--) {                                                                              \
      int i = n - first;                                                                                               \
      if (n >= last - 1)                                                                                               \
        j[i] = n == last ? at_last : before_last;                                                                      \
      else                                                                                                             \
        j[i] = 2 / x * (n + 1) * j[i + 1] - j[i + 2];                                                                  \
    }                                                                                                                  \
  }                                                                                                                    \
                                                                                                                       \
  void RUNTIME(BesselYn_##kind)(struct descriptor * result, int first, int last, real x, real at_first,                \
                                real after_first, SOURCE) {                                                            \
    real *y = new_orders(result, kind, first, last, file, line);                                                       \
    for (int i = 0; i <= last - first; i++) {                                                                          \
      if (i <= 1)                                                                                                      \
        y[i] = i == 0 ? at_first : after_first;                                                                        \
      else                                                                                                             \
        y[i] = isinf(y[i - 1]) ? y[i - 1] : 2 / x * (first + i - 1) * y[i - 1] - y[i - 2];                             \
    }                                                                                                                  \
  }                                                                                                                    \
                                                                                                                       \
  void RUNTIME(BesselJnX0_##kind)(struct descriptor * result, int first, int last, SOURCE) {                           \
    real *j = new_orders(result, kind, first, last, file, line);                                                       \
    for (int n = first; n <= last; n++)                                                                                \
      j[n - first] = n == 0 ? 1 : 0;                                                                                   \
  }                                                                                                                    \
                                                                                                                       \
  void RUNTIME(BesselYnX0_##kind)(struct descriptor * result, int first, int last, SOURCE) {                           \
    real *y = new_orders(result, kind, first, last, file, line);                                                       \
    for (int n = first; n <= last; n++)                                                                                \
      y[n - first] = -INFINITY;                                                                                        \
  }

DEFINE_BESSEL(4, float)
DEFINE_BESSEL(8, double)
