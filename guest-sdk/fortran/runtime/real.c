/* The elemental intrinsics on reals that flang does not expand in line. */
#include <float.h>
#include <limits.h>
#include <math.h>

#include "arrays.h"

#define PASTE(a, b, c) a##b##c
#define ENTRY_FOR(name, kind, tail) PASTE(_FortranA##name, kind, tail)

/* An exponent that fits an int, and still takes any number out of range. */
static int clamp_exponent(int64_t exponent) {
  const int limit = 4 * DBL_MAX_EXP;
  if (exponent < -limit)
    return -limit;
  return exponent > limit ? limit : exponent;
}

#define KIND 4
#define real float
#define MATH(name) name##f
#define MODEL(name) FLT_##name
#include "real.h"

#define KIND 8
#define real double
#define MATH(name) name
#define MODEL(name) DBL_##name
#include "real.h"
