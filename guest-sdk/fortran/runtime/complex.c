/* Complex numbers to integer powers, by squaring. */
#include "kinds.h"

#define DEFINE_POWER(name, type)                                                                                       \
  type RUNTIME(name##k)(type base, int64_t exponent) {                                                                 \
    if (exponent < 0)                                                                                                  \
      base = reciprocal(base);                                                                                         \
    type result = 1;                                                                                                   \
    for (uint64_t bits = exponent < 0 ? -(uint64_t)exponent : (uint64_t)exponent; bits; bits /= 2) {                   \
      if (bits % 2)                                                                                                    \
        result *= base;                                                                                                \
      base *= base;                                                                                                    \
    }                                                                                                                  \
    return result;                                                                                                     \
  }                                                                                                                    \
  type RUNTIME(name##i)(type base, int32_t exponent) { return RUNTIME(name##k)(base, exponent); }

/* Division, unlike multiplication, must guard against overflow on the way. */
static double _Complex reciprocal(double _Complex z) {
#pragma STDC CX_LIMITED_RANGE OFF
  return 1 / z;
}

DEFINE_POWER(cpow, float _Complex)
DEFINE_POWER(zpow, double _Complex)
