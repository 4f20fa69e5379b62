/* The parts that a directive of printf's and one of scanf's have in common. */
#ifndef WRUN_TEXT_DIRECTIVE_H
#define WRUN_TEXT_DIRECTIVE_H

#include <limits.h>

#include "bytes.h"

/* What a length modifier asks for. As in glibc, ll, L and q all mean long long or long double. */
enum length { LENGTH_CHAR, LENGTH_SHORT, LENGTH_PLAIN, LENGTH_LONG, LENGTH_LONGEST };

/* Reads a length modifier, if there is one. */
TEXT_INLINE enum length parse_length(const char **format) {
  const char *at = *format;
  switch (*at) {
  case 'h':
    *format += at[1] == 'h' ? 2 : 1;
    return at[1] == 'h' ? LENGTH_CHAR : LENGTH_SHORT;
  case 'l':
    *format += at[1] == 'l' ? 2 : 1;
    return at[1] == 'l' ? LENGTH_LONGEST : LENGTH_LONG;
  case 'L':
  case 'q':
    *format += 1;
    return LENGTH_LONGEST;
  case 'j':
  case 't':
  case 'z':
  case 'Z':
    *format += 1;
    return LENGTH_LONG;
  default:
    return LENGTH_PLAIN;
  }
}

/* Reads decimal digits. None give 0, and a number that is too great for an int gives -1. */
TEXT_INLINE int parse_count(const char **format) {
  int64_t count = 0;
  for (; is_digit(**format); ++*format)
    if (count <= INT_MAX)
      count = count * 10 + (**format - '0');
  return count <= INT_MAX ? (int)count : -1;
}

/* Reads an argument's position, such as 2$. If there is none it reads nothing, and returns 0. */
TEXT_INLINE int parse_position(const char **format) {
  const char *at = *format;
  int position = parse_count(&at);
  if (position <= 0 || *at != '$')
    return 0;
  *format = at + 1;
  return position;
}

TEXT_INLINE void store_integer(void *to, enum length length, uint64_t value) {
  switch (length) {
  case LENGTH_CHAR:
    *(unsigned char *)to = (unsigned char)value;
    break;
  case LENGTH_SHORT:
    *(unsigned short *)to = (unsigned short)value;
    break;
  case LENGTH_PLAIN:
    *(unsigned *)to = (unsigned)value;
    break;
  default:
    *(uint64_t *)to = value;
  }
}

#endif
