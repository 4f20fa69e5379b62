/* The check that -fcheck=bounds puts before each element and section of an array. */
#include "../runtime/error.h"

/* The extent of the last dimension of an array of assumed size. */
enum { ASSUMED_SIZE = -1 };

/* An element's subscript comes as both first and last. */
void wrun_f_check_subscript(long first, long last, long step, long lower, long extent, long dimension,
                            const char *array, const char *file, long line) {
  if (step == 0)
    wrun_f_fail(file, line, "Zero stride is not allowed, for dimension %ld of array '%s'", dimension, array);
  if (step > 0 ? last < first : last > first)
    return;
  long ends[2] = {first, last - (last - first) % step};
  long upper = lower + extent - 1;
  for (int i = 0; i < 2; i++) {
    if (ends[i] < lower)
      wrun_f_fail(file, line, "Index '%ld' of dimension %ld of array '%s' below lower bound of %ld", ends[i], dimension, array, lower);
    if (ends[i] > upper && extent != ASSUMED_SIZE)
      wrun_f_fail(file, line, "Index '%ld' of dimension %ld of array '%s' above upper bound of %ld", ends[i], dimension, array, upper);
  }
}
