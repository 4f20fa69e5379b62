/* WebAssembly has no floating-point flags or traps: as bits of no mask, these are never set. */
#pragma once
#include_next <fenv.h>

#define FE_DIVBYZERO 0
#define FE_INEXACT 0
#define FE_INVALID 0
#define FE_OVERFLOW 0
#define FE_UNDERFLOW 0

#ifdef _GNU_SOURCE
static __inline__ int feenableexcept(int flags) { return -1; }
static __inline__ int fedisableexcept(int flags) { return 0; }
#endif
