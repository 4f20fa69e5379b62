/* WebAssembly has no floating-point traps, so none can be enabled. */
#pragma once
#include <features.h>
#include_next <fenv.h>

#ifdef _GNU_SOURCE
static __inline__ int feenableexcept(int flags) { return -1; }
static __inline__ int fedisableexcept(int flags) { return 0; }
#endif
