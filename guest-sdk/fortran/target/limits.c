/* What wrun's pass over flang's IR calls when a program needs more than WebAssembly has.
 * flang gives these places no line, so they end in a trap, for which wrun shows the stack. */
#include <stddef.h>

#include "../runtime/error.h"

_Noreturn void wrun_f_no_memory(size_t bytes) {
  wrun_f_trap("out of memory: cannot allocate %zu bytes for an automatic or temporary array", bytes);
}

_Noreturn void wrun_f_no_thunk(int limit) {
  wrun_f_trap("a procedure that passes on its internal procedure may recurse only %d deep", limit);
}

/* The mode is numbered as C's FLT_ROUNDS is. */
void wrun_f_set_rounding(int mode) {
  enum { TO_NEAREST = 1 };
  if (mode != TO_NEAREST)
    wrun_f_trap("WebAssembly has no rounding mode but ieee_nearest");
}
