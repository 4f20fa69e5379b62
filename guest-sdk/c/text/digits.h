/* The decimal digits of integers and of floating-point numbers. */
#ifndef WRUN_TEXT_DIGITS_H
#define WRUN_TEXT_DIGITS_H

#include "bytes.h"

/* The number (high * 2^64 + low) * 2^exponent. */
struct binary {
  uint64_t high, low;
  int exponent;
};

/* The number 0.d1d2d3... * 10^point, where zeros follow the `count` digits. The first digit is not 0.
 * Zero has no digits, and its point is 1. */
struct decimal {
  char *digits;
  int count;
  int point;
};

/* Where a number is rounded: after so many significant digits, or so many places after the point. */
struct rounding {
  bool significant;
  int64_t digits;
};

enum { INTEGER_ROOM = 24 }; /* for the digits of 64 bits, in octal or in three groups of eight decimal digits */

/* Rounds a number whose `high` is 0, ties to even. It reports false if the result has over 19 digits, or is too close
 * to call. The digits go into `room`, which has INTEGER_ROOM bytes. */
bool __wrun_round_quickly(const struct binary *number, struct rounding where, char *room, struct decimal *result);

/* Rounds any number but zero, ties to even. `room` has exact_room(number) bytes. */
void __wrun_round_exactly(const struct binary *number, struct rounding where, char *room, struct decimal *result);

/* Each doubling adds under 1/3 of a digit, and each halving under 3/4. The rest is for 128 bits and whole groups. */
TEXT_INLINE size_t exact_room(const struct binary *number) {
  int added = number->exponent >= 0 ? number->exponent / 3 : -number->exponent * 3 / 4;
  return (size_t)added + 56;
}

#define GROUP 100000000 /* digits are made eight at a time */

/* Stores the eight digits of a number below GROUP, and returns how many of the first seven are leading zeros.
 * It halves the number three times, dividing all parts at once in the lanes of one word. */
TEXT_INLINE int write_group(char *to, uint64_t number) {
  uint64_t upper = number * 109951163 >> 40; /* number / 10000 */
  uint64_t fours = upper | (number - upper * 10000) << 32;
  upper = fours * 10486 >> 20 & 0x0000007f0000007f; /* each lane / 100 */
  uint64_t twos = upper | (fours - upper * 100) << 16;
  upper = twos * 103 >> 10 & 0x000f000f000f000f; /* each lane / 10 */
  uint64_t ones = upper | (twos - upper * 10) << 8;
  uint64_t text = ones | 0x3030303030303030;
  __builtin_memcpy(to, &text, 8);
  return __builtin_ctzll(ones | 1ull << 56) >> 3;
}

/* Writes a number so that it ends at `end`, and returns its start. It may use INTEGER_ROOM bytes before `end`. */
TEXT_INLINE char *write_decimal(char *end, uint64_t number) {
  while (number >= GROUP) {
    uint64_t rest = number / GROUP;
    end -= 8;
    write_group(end, number - rest * GROUP);
    number = rest;
  }
  return end - 8 + write_group(end - 8, number);
}

#endif
