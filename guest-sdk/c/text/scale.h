/* Multiplication by a power of ten in 128 bits, which is all that most conversions to and from decimal need. */
#ifndef WRUN_TEXT_SCALE_H
#define WRUN_TEXT_SCALE_H

#include "bytes.h"

/* A power of ten is split into a multiple of POWER_STEP and a rest, which keeps the tables small. */
enum { POWER_STEP = 28, LARGE_POWERS = 26, LEAST_POWER = -13 * POWER_STEP };
enum { GREATEST_POWER = LEAST_POWER + LARGE_POWERS * POWER_STEP - 1 };

struct wide {
  uint64_t high, low;
};

extern const uint64_t __wrun_powers_of_five[POWER_STEP];
/* The leading 128 bits of 10^LEAST_POWER, 10^(LEAST_POWER + POWER_STEP) and so on, rounded down. */
extern const struct wide __wrun_large_powers[LARGE_POWERS];

/* The number (high + low / 2^64) * 2^exponent, with the top bit of `high` set. */
struct scaled {
  uint64_t high, low;
  int exponent;
  bool exact; /* if not, the true `low` is greater by less than SCALE_ERROR */
};

enum { SCALE_ERROR = 32 };

/* Wasm has no instruction for this. */
TEXT_INLINE struct wide multiply_wide(uint64_t a, uint64_t b) {
  uint64_t a0 = (uint32_t)a;
  uint64_t a1 = a >> 32;
  uint64_t b0 = (uint32_t)b;
  uint64_t b1 = b >> 32;
  uint64_t first = a1 * b0 + (a0 * b0 >> 32);
  uint64_t second = a0 * b1 + (uint32_t)first;
  return (struct wide){a1 * b1 + (first >> 32) + (second >> 32), a * b};
}

TEXT_INLINE void add_wide(struct wide *sum, uint64_t term) {
  sum->low += term;
  sum->high += sum->low < term;
}

/* Returns number * 10^power. The number is not 0, and the power is from LEAST_POWER to GREATEST_POWER. */
TEXT_INLINE struct scaled scale(uint64_t number, int power) {
  unsigned index = (unsigned)(power - LEAST_POWER) / POWER_STEP;
  int large = LEAST_POWER + (int)index * POWER_STEP;
  int small = power - large;

  uint64_t five = __wrun_powers_of_five[small];
  int number_shift = __builtin_clzll(number);
  int five_shift = __builtin_clzll(five);
  struct wide product = multiply_wide(number << number_shift, five << five_shift);
  int exponent = 64 + small - number_shift - five_shift;

  if (large != 0) {
    struct wide factor = __wrun_large_powers[index];
    struct wide sum = multiply_wide(product.high, factor.high);
    add_wide(&sum, multiply_wide(product.high, factor.low).high);
    add_wide(&sum, multiply_wide(product.low, factor.high).high);
    product = sum;
    exponent += (large * 217706 >> 16) + 1; /* 217706 / 2^16 is log2(10) */
  }

  int shift = __builtin_clzll(product.high);
  uint64_t carried = product.low >> 1 >> (63 - shift);
  return (struct scaled){product.high << shift | carried, product.low << shift, exponent - shift, large == 0};
}

/* Rounds away `low` and the last `dropped` bits of `high`, from 0 to 63, with ties to even.
 * It reports false if the number's error could change the result, or if that does not fit. */
TEXT_INLINE bool round_scaled(struct scaled number, int dropped, uint64_t *result) {
  const uint64_t half = 1ull << 63;
  uint64_t kept = number.high >> dropped;
  uint64_t fraction = number.high << 1 << (63 - dropped) | number.low >> dropped;
  if (!number.exact && half - fraction <= SCALE_ERROR)
    return false;
  bool up = fraction > half;
  if (fraction == half)
    up = (kept & 1) || number.low << 1 << (63 - dropped) != 0;
  *result = kept + up;
  return *result >= kept;
}

#endif
