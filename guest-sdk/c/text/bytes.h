/* Small operations on bytes and characters. Calls are costly in wasm, and so is a bulk copy of a few bytes. */
#ifndef WRUN_TEXT_BYTES_H
#define WRUN_TEXT_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TEXT_INLINE static inline __attribute__((always_inline))

/* For a function of the C library's, which a program may replace in turn. */
#define REPLACEABLE __attribute__((__weak__))

enum { SHORT_COPY = 16 };

/* Copies up to SHORT_COPY bytes, as a head and a tail that may overlap. It touches no byte beyond them. */
TEXT_INLINE void copy_short(char *to, const char *from, size_t length) {
  if (length >= 8) {
    __builtin_memcpy(to, from, 8);
    __builtin_memcpy(to + length - 8, from + length - 8, 8);
  } else if (length >= 4) {
    __builtin_memcpy(to, from, 4);
    __builtin_memcpy(to + length - 4, from + length - 4, 4);
  } else if (length > 0) {
    to[0] = from[0];
    to[length / 2] = from[length / 2];
    to[length - 1] = from[length - 1];
  }
}

TEXT_INLINE void copy_bytes(char *to, const char *from, size_t length) {
  if (length <= SHORT_COPY) {
    copy_short(to, from, length);
  } else if (length <= 2 * SHORT_COPY) {
    copy_short(to, from, SHORT_COPY);
    copy_short(to + length - SHORT_COPY, from + length - SHORT_COPY, SHORT_COPY);
  } else {
    __builtin_memcpy(to, from, length);
  }
}

/* Returns the index of the first byte that equals c, or `length`. It looks at eight at a time. */
TEXT_INLINE size_t find_byte(const char *bytes, size_t length, char c) {
  const uint64_t ones = 0x0101010101010101;
  size_t i = 0;
  for (; i + 8 <= length; i += 8) {
    uint64_t word;
    __builtin_memcpy(&word, bytes + i, 8);
    word ^= (unsigned char)c * ones;
    uint64_t zeros = (word - ones) & ~word & ones << 7; /* the top bit of the first byte that is 0, and maybe later ones */
    if (zeros)
      return i + (size_t)__builtin_ctzll(zeros) / 8;
  }
  while (i < length && bytes[i] != c)
    i++;
  return i;
}

TEXT_INLINE bool is_digit(int c) { return (unsigned)c - '0' < 10; }

TEXT_INLINE bool is_space(int c) { return c == ' ' || (unsigned)c - '\t' < 5; }

/* For comparing with a lower-case letter. Other characters do not come out unchanged. */
TEXT_INLINE int lower_case(int c) { return c | 0x20; }

/* Returns what a digit or a letter is worth in bases up to 36, and 36 for anything else. */
TEXT_INLINE unsigned digit_value(int c) {
  if (is_digit(c))
    return (unsigned)c - '0';
  unsigned letter = (unsigned)lower_case(c) - 'a';
  return letter < 26 ? letter + 10 : 36;
}

#endif
