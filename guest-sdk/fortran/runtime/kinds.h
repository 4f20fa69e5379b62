/* The numeric types, as lists from which the variants for each kind are generated. A list calls
 * X(name in entry points, C type, type code, further arguments). flang 22 as packaged has no real(16). */
#pragma once
#include <float.h>

#include "arrays.h"

/* Fortran multiplies complex numbers by the plain formula, without C's recovery of infinities. */
#pragma STDC CX_LIMITED_RANGE ON

#define INTEGER_TYPES(X, ...)                                                                                          \
  X(Integer1, int8_t, TYPE_INTEGER1, __VA_ARGS__)                                                                      \
  X(Integer2, int16_t, TYPE_INTEGER2, __VA_ARGS__)                                                                     \
  X(Integer4, int32_t, TYPE_INTEGER4, __VA_ARGS__)                                                                     \
  X(Integer8, int64_t, TYPE_INTEGER8, __VA_ARGS__)                                                                     \
  X(Integer16, __int128, TYPE_INTEGER16, __VA_ARGS__)

#define REAL_TYPES(X, ...)                                                                                             \
  X(Real4, float, TYPE_REAL4, __VA_ARGS__)                                                                             \
  X(Real8, double, TYPE_REAL8, __VA_ARGS__)

#define COMPLEX_TYPES(X, ...)                                                                                          \
  X(Complex4, float _Complex, TYPE_COMPLEX4, __VA_ARGS__)                                                              \
  X(Complex8, double _Complex, TYPE_COMPLEX8, __VA_ARGS__)

#define ORDERED_TYPES(X, ...) INTEGER_TYPES(X, __VA_ARGS__) REAL_TYPES(X, __VA_ARGS__)
#define NUMERIC_TYPES(X, ...) ORDERED_TYPES(X, __VA_ARGS__) COMPLEX_TYPES(X, __VA_ARGS__)

/* A case of a switch on a type code, that returns the function for the type. */
#define RETURN_FUNCTION(name, type, code, prefix)                                                                      \
  case code:                                                                                                           \
    return prefix##name;

/* The type in which an operation on two numeric types is done. */
INLINE int common_type(int a, int b) {
  int low = a < b ? a : b;
  int high = a < b ? b : a;
  if (low >= TYPE_REAL4 && low <= TYPE_REAL8 && high >= TYPE_COMPLEX4)
    low += TYPE_COMPLEX4 - TYPE_REAL4;
  return low > high ? low : high;
}

_Noreturn void wrun_f_unsupported_type(const struct descriptor *d, SOURCE);

/* Returns a new descriptor with a copy of a numeric array or scalar, in a type that is at least as wide. */
struct descriptor *wrun_f_convert(const struct descriptor *from, int type, SOURCE);
void wrun_f_free_converted(struct descriptor *copy);

/* Two operands of one type: each is the argument itself, or a converted copy. */
struct operands {
  const struct descriptor *x, *y;
  struct descriptor *x_copy, *y_copy;
};

INLINE struct operands unify(const struct descriptor *x, const struct descriptor *y, int type, SOURCE) {
  struct descriptor *x_copy = x->type == type ? NULL : wrun_f_convert(x, type, file, line);
  struct descriptor *y_copy = y->type == type ? NULL : wrun_f_convert(y, type, file, line);
  return (struct operands){x_copy ? x_copy : x, y_copy ? y_copy : y, x_copy, y_copy};
}

INLINE void release(struct operands operands) {
  if (operands.x_copy)
    wrun_f_free_converted(operands.x_copy);
  if (operands.y_copy)
    wrun_f_free_converted(operands.y_copy);
}
