/* strtod and its kin. Ordinary decimal numbers are converted here; musl's slow and exact scanner gets the rest. */
#include "floatscan.h"
#include "shgetc.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "scale.h"

/* The values are those of __floatscan's second parameter. */
enum precision { FLOAT, DOUBLE, LONG_DOUBLE };

/* The number significand * 10^exponent. */
struct parsed {
  uint64_t significand;
  int64_t exponent;
  bool negative;
  bool truncated; /* there were more digits than the significand holds */
  const char *end;
};

#define ROOM_FOR_A_DIGIT 1000000000000000000 /* below this, ten times the significand and 10 still fit */

/* Reads an exponent such as e-7, if there is one, and adds it to the number's. */
TEXT_INLINE void parse_exponent(struct parsed *number) {
  const char *at = number->end;
  if (lower_case(*at) != 'e')
    return;
  bool negative = at[1] == '-';
  at += negative || at[1] == '+' ? 2 : 1;
  if (!is_digit(*at))
    return;
  int64_t exponent = 0;
  for (; is_digit(*at); at++)
    if (exponent < INT64_MAX / 100)
      exponent = exponent * 10 + (*at - '0');
  number->exponent += negative ? -exponent : exponent;
  number->end = at;
}

/* Reads digits, and returns what follows. `place` is -1 after the point, and 0 before it. */
TEXT_INLINE const char *parse_digits(const char *at, struct parsed *number, int place) {
  const char *start = at;
  for (; is_digit(*at) && number->significand < ROOM_FOR_A_DIGIT; at++)
    number->significand = number->significand * 10 + (uint64_t)(*at - '0');
  number->exponent += (at - start) * place;
  for (; is_digit(*at); at++) {
    number->truncated |= *at != '0';
    number->exponent += 1 + place;
  }
  return at;
}

/* Reports false for anything but a decimal number. */
TEXT_INLINE bool parse(const char *at, struct parsed *number) {
  while (is_space(*at))
    at++;
  *number = (struct parsed){.negative = *at == '-'};
  if (*at == '-' || *at == '+')
    at++;
  if (!is_digit(at[0]) && !(at[0] == '.' && is_digit(at[1])))
    return false;
  if (at[0] == '0' && lower_case(at[1]) == 'x')
    return false;
  at = parse_digits(at, number, 0);
  if (*at == '.')
    at = parse_digits(at + 1, number, -1);
  number->end = at;
  parse_exponent(number);
  return true;
}

/* Finds the bits of significand * 10^exponent in the IEEE format with `digits` bits of precision, whose exponents have
 * the given bias. It reports false if the result is not a normal number, or is too close to call. */
static bool round_to_format(uint64_t significand, int exponent, int digits, int bias, uint64_t *bits) {
  struct scaled scaled = scale(significand, exponent);
  int biased = scaled.exponent + 63 + bias;
  uint64_t rounded;
  if (biased < 1 || biased >= 2 * bias || !round_scaled(scaled, 64 - digits, &rounded))
    return false;
  /* The leading bit adds the last 1 to the exponent, or 2 if rounding carried. */
  *bits = ((uint64_t)(biased - 1) << (digits - 1)) + rounded;
  return true;
}

/* As round_to_format, for the magnitude of a parsed number. */
TEXT_INLINE bool convert(const struct parsed *number, int digits, int bias, uint64_t *bits) {
  if (number->significand == 0) {
    *bits = 0;
    return true;
  }
  if (number->exponent < LEAST_POWER || number->exponent > GREATEST_POWER)
    return false;
  if (!round_to_format(number->significand, (int)number->exponent, digits, bias, bits))
    return false;
  if (!number->truncated)
    return true;
  uint64_t above;
  return round_to_format(number->significand + 1, (int)number->exponent, digits, bias, &above) && above == *bits;
}

static long double scan_with_musl(const char *text, enum precision precision, off_t *length) {
  FILE source;
  sh_fromstring(&source, text);
  shlim(&source, 0);
  long double value = __floatscan(&source, precision, 1);
  *length = shcnt(&source);
  if (precision == FLOAT)
    return (float)value;
  return precision == DOUBLE ? (double)value : value;
}

/* Converts with musl's scanner, and reports errors as glibc does. */
__attribute__((noinline)) static long double scan(const char *text, char **end, enum precision precision) {
  static const long double least_normal[] = {FLT_MIN, DBL_MIN, LDBL_MIN};
  int error = errno;
  off_t length;
  long double value = scan_with_musl(text, precision, &length);
  if (end)
    *end = (char *)text + length;
  if (length == 0) {
    errno = error;
    return 0;
  }
  /* musl misses some overflows and underflows. A result at either end of the range is one unless it is exact. */
  bool extreme = isinf(value) || fabsl(value) < least_normal[precision];
  if (extreme && value != scan_with_musl(text, LONG_DOUBLE, &length))
    errno = ERANGE;
  while (is_space(*text))
    text++;
  return copysignl(value, *text == '-' ? -1 : 1); /* musl drops the sign of a NaN */
}

REPLACEABLE double strtod(const char *restrict text, char **restrict end) {
  struct parsed number;
  uint64_t bits;
  if (!parse(text, &number) || !convert(&number, DBL_MANT_DIG, DBL_MAX_EXP - 1, &bits))
    return (double)scan(text, end, DOUBLE);
  if (end)
    *end = (char *)number.end;
  bits |= (uint64_t)number.negative << 63;
  double value;
  __builtin_memcpy(&value, &bits, sizeof value);
  return value;
}

REPLACEABLE float strtof(const char *restrict text, char **restrict end) {
  struct parsed number;
  uint64_t bits;
  if (!parse(text, &number) || !convert(&number, FLT_MANT_DIG, FLT_MAX_EXP - 1, &bits))
    return (float)scan(text, end, FLOAT);
  if (end)
    *end = (char *)number.end;
  uint32_t word = (uint32_t)bits | (uint32_t)number.negative << 31;
  float value;
  __builtin_memcpy(&value, &word, sizeof value);
  return value;
}

REPLACEABLE long double strtold(const char *restrict text, char **restrict end) {
  return scan(text, end, LONG_DOUBLE);
}
