/* The stand-ins for the checker's functions. toolchain/internal/llvmir/variables.go adds the calls of most. */
#include "../check.h"

#include <stdint.h>

#include "kernel.h"

size_t wrun_check(UNUSED enum wrun_request request, UNUSED const void *address, UNUSED size_t size, UNUSED const void *chunk) {
  return 0;
}

void wrun_check_local(UNUSED void *variable, UNUSED size_t size) {}

/* Comes before an atomic operation that orders nothing. */
void wrun_check_relaxed(void) {}

uint64_t wrun_check_unset(UNUSED const char *origin) {
  return 0;
}

#define DEFINE_HOME(name, Type)                         \
  void wrun_check_home_##name(Type *home, Type value) { \
    *home = value;                                      \
  }

DEFINE_HOME(i32, uint32_t)
DEFINE_HOME(i64, uint64_t)
DEFINE_HOME(float, float)
DEFINE_HOME(double, double)
