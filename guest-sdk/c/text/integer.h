/* An integer as it is read, digit by digit: what strtol, scanf and the C++ streams share. */
#ifndef WRUN_TEXT_INTEGER_H
#define WRUN_TEXT_INTEGER_H

#include "bytes.h"

struct integer {
  uint64_t magnitude;
  bool negative;
  bool overflowed;
};

TEXT_INLINE void append_digit(struct integer *number, unsigned base, unsigned digit) {
  /* The first test spares nearly every digit the division. */
  if (number->magnitude > UINT64_MAX / 64 && number->magnitude > (UINT64_MAX - digit) / base)
    number->overflowed = true;
  number->magnitude = number->magnitude * base + digit;
}

/* Gives a number's value in a type of so many bits, and reports whether it fits. If not, it gives the type's limit.
 * A minus sign negates an unsigned value. */
TEXT_INLINE bool fit_integer(const struct integer *number, bool is_signed, int bits, uint64_t *value) {
  uint64_t limit = UINT64_MAX >> (64 - bits);
  if (is_signed)
    limit = limit / 2 + number->negative;
  if (number->overflowed || number->magnitude > limit) {
    *value = is_signed && number->negative ? -limit : limit;
    return false;
  }
  *value = number->negative ? -number->magnitude : number->magnitude;
  return true;
}

#endif
