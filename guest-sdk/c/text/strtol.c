/* strtol and its kin. Unlike musl's, they leave errno alone when there is no number, as glibc's do. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "integer.h"

static uint64_t convert(const char *text, char **end, int base, bool is_signed) {
  if (base < 0 || base == 1 || base > 36) {
    errno = EINVAL;
    return 0;
  }
  const char *at = text;
  while (is_space(*at))
    at++;
  struct integer number = {.negative = *at == '-'};
  if (*at == '-' || *at == '+')
    at++;
  if ((base == 0 || base == 16) && at[0] == '0' && lower_case(at[1]) == 'x' && digit_value(at[2]) < 16) {
    base = 16;
    at += 2;
  } else if (base == 0) {
    base = *at == '0' ? 8 : 10;
  }
  const char *first_digit = at;
  for (; digit_value(*at) < (unsigned)base; at++)
    append_digit(&number, (unsigned)base, digit_value(*at));
  if (end)
    *end = (char *)(at == first_digit ? text : at);
  uint64_t value;
  if (!fit_integer(&number, is_signed, 64, &value))
    errno = ERANGE;
  return value;
}

REPLACEABLE long strtol(const char *restrict text, char **restrict end, int base) {
  return (long)convert(text, end, base, true);
}

REPLACEABLE unsigned long strtoul(const char *restrict text, char **restrict end, int base) {
  return convert(text, end, base, false);
}

REPLACEABLE long long strtoll(const char *restrict text, char **restrict end, int base) {
  return (long long)convert(text, end, base, true);
}

REPLACEABLE unsigned long long strtoull(const char *restrict text, char **restrict end, int base) {
  return convert(text, end, base, false);
}

REPLACEABLE intmax_t strtoimax(const char *restrict text, char **restrict end, int base) {
  return (intmax_t)convert(text, end, base, true);
}

REPLACEABLE uintmax_t strtoumax(const char *restrict text, char **restrict end, int base) {
  return convert(text, end, base, false);
}
