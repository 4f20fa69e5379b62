/* What LFortran's run-time library, which is built for Emscripten, needs beyond wasi-libc. */
#include <errno.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

int *__errno_location(void) { return &errno; }

int __fpclassifyl(long double x) { return fpclassify(x); }

/* wrun fc points the library's clock and clock_gettime at these, whose names
 * have the same lengths, because wasi-libc's have other types. */
int32_t lfclk(void) { return clock(); }

int lfclk_gettime(int id, struct timespec *t) { return clock_gettime(id == 0 ? CLOCK_REALTIME : CLOCK_MONOTONIC, t); }

/* LFortran sizes a derived type as if an integer(8) needed only 4-byte alignment.
 * Programs that have such a type allocate through these, with room for the padding. */
static size_t padded(int64_t size) { return size > (int64_t)SIZE_MAX / 2 ? SIZE_MAX : (size_t)size * 2; }

void *wrun_f_padded_malloc(int64_t size) { return malloc(padded(size)); }

void *wrun_f_padded_realloc(void *block, int64_t size) { return realloc(block, padded(size)); }
