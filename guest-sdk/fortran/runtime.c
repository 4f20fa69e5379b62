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

/* Address 0 can be written in WebAssembly, so no allocation may return it. */
void *wrun_f_realloc(void *block, int64_t size) {
  block = size > (int64_t)SIZE_MAX ? NULL : realloc(block, size > 0 ? size : 1);
  if (block) return block;
  fprintf(stderr, "out of memory: cannot allocate %lld bytes\n", size);
  exit(EXIT_FAILURE);
}

void *wrun_f_malloc(int64_t size) { return wrun_f_realloc(NULL, size); }

int64_t wrun_f_times(int64_t size, int extent) {
  if (extent <= 0) return 0;
  return size > INT64_MAX / 2 / extent ? INT64_MAX / 2 : size * extent;
}

/* LFortran sizes a derived type as if an integer(8) needed only 4-byte alignment.
 * Programs that have such a type allocate through these, with room for the padding. */
void *wrun_f_padded_malloc(int64_t size) { return wrun_f_malloc(2 * size); }

void *wrun_f_padded_realloc(void *block, int64_t size) { return wrun_f_realloc(block, 2 * size); }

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
