/* random_number and random_seed, by SplitMix64. Until a seed is put, each rank has its own. */
#include <unistd.h>

#include "fortran.h"

static uint64_t state;
static bool seeded;

static uint64_t next(void) {
  if (!seeded) seeded = !getentropy(&state, sizeof state);
  uint64_t z = state += 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return z ^ z >> 31;
}

void wrun_random_r4_(float *x) { *x = (next() >> 40) * 0x1p-24f; }

void wrun_random_r8_(double *x) { *x = (next() >> 11) * 0x1p-53; }

void wrun_random_forget_(void) { seeded = false; }

/* A seed is the two halves of the state. */
void wrun_random_put_(const uint32_t *low, const uint32_t *high) { state = (uint64_t)*high << 32 | *low, seeded = true; }

void wrun_random_get_(uint32_t *low, uint32_t *high) {
  if (!seeded) next();
  *low = state, *high = state >> 32;
}
