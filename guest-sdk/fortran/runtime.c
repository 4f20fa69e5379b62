/* What LFortran's run-time library, which is built for Emscripten, needs beyond wasi-libc. */
#include <errno.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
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

/* The library gives 0 for every negative exponent. */
int64_t wrun_f_integer_power(int64_t base, int64_t exponent) {
  if (exponent < 0 && base != 1 && base != -1) return 0;
  uint64_t result = 1, square = base;
  for (; exponent; exponent /= 2, square *= square)
    if (exponent % 2) result *= square;
  return result;
}

void wrun_f_check_common(const char *name, const int *size, int needed) {
  if (needed <= *size) return;
  fprintf(stderr, "common /%s/ has %d bytes in one file and %d in another: link the file with the larger one first\n", name, *size, needed);
  exit(EXIT_FAILURE);
}

/* The library's own takes other types than LFortran's code passes. */
int32_t wrun_f_rotate(uint32_t value, int64_t shift, int64_t size) {
  uint64_t mask = (1ull << size) - 1, bits = value & mask;
  shift = (shift % size + size) % size;
  return (value & ~mask) | ((bits << shift | bits >> (size - shift)) & mask);
}
