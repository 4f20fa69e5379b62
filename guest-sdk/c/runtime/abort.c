/* musl's abort would bring all of the signals into every program. Here they come only with a call that can set a handler. */
#include <signal.h>
#include <stdlib.h>

#include "kernel.h"

WEAK long wrun_sys_kill(long process, long number, long, long, long, long);

_Noreturn void abort(void) {
  if (wrun_sys_kill) wrun_sys_kill(0, SIGABRT, 0, 0, 0, 0);
  __builtin_trap();
}
