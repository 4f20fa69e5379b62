/* What wrun's pass over flang's IR calls when a program needs more than WebAssembly has.
 * flang gives these places no line, so they end in a trap, for which wrun shows the stack. */
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>

__attribute__((format(printf, 1, 2))) _Noreturn static void fail(const char *format, ...) {
  fflush(stdout);
  fputs("Fortran runtime error: ", stderr);
  va_list values;
  va_start(values, format);
  vfprintf(stderr, format, values);
  va_end(values);
  fputc('\n', stderr);
  __builtin_trap();
}

_Noreturn void wrun_f_no_memory(size_t bytes) {
  fail("out of memory: cannot allocate %zu bytes for an automatic or temporary array", bytes);
}

_Noreturn void wrun_f_no_thunk(int limit) {
  fail("a procedure that passes on its internal procedure may recurse only %d deep", limit);
}

/* The mode is numbered as C's FLT_ROUNDS is. */
void wrun_f_set_rounding(int mode) {
  enum { TO_NEAREST = 1 };
  if (mode != TO_NEAREST)
    fail("WebAssembly has no rounding mode but ieee_nearest");
}
