/* The functions that are one instruction in WebAssembly, for calls that the compiler has not replaced by it. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "kernel.h"

#define INSTRUCTION(type, name) \
  WEAK type name(type x) {      \
    return __builtin_##name(x); \
  }

#define FOR_BOTH_PRECISIONS(name) INSTRUCTION(double, name) INSTRUCTION(float, name##f)

FOR_BOTH_PRECISIONS(ceil)
FOR_BOTH_PRECISIONS(fabs)
FOR_BOTH_PRECISIONS(floor)
FOR_BOTH_PRECISIONS(nearbyint)
FOR_BOTH_PRECISIONS(rint)
FOR_BOTH_PRECISIONS(sqrt)
FOR_BOTH_PRECISIONS(trunc)

INSTRUCTION(int, abs)
INSTRUCTION(long, labs)
INSTRUCTION(long long, llabs)

WEAK intmax_t imaxabs(intmax_t x) {
  return __builtin_labs(x);
}
