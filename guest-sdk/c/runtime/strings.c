/* The functions on bytes and strings that Zig's copy of musl lacks, or has a byte at a time. */
#define _GNU_SOURCE
#include <ctype.h>
#include <locale.h>
#include <stdbool.h>
#include <string.h>

#include "kernel.h"

typedef uint64_t __attribute__((may_alias, aligned(1))) word;

/* The builtins become WebAssembly's own instructions. */

WEAK void *memcpy(void *restrict to, const void *restrict from, size_t size) {
  return __builtin_memcpy(to, from, size);
}

WEAK void *memmove(void *to, const void *from, size_t size) {
  return __builtin_memmove(to, from, size);
}

WEAK void *memset(void *to, int byte, size_t size) {
  return __builtin_memset(to, byte, size);
}

WEAK void bzero(void *to, size_t size) {
  __builtin_memset(to, 0, size);
}

WEAK int memcmp(const void *left, const void *right, size_t size) {
  const unsigned char *a = left, *b = right;
  size_t i = 0;
  while (i + sizeof(word) <= size && *(const word *)(a + i) == *(const word *)(b + i)) i += sizeof(word);
  for (; i < size; i++)
    if (a[i] != b[i]) return a[i] - b[i];
  return 0;
}

/* Has the top bit of the first zero byte set, and of none before it. */
static inline uint64_t zero_bytes(uint64_t bytes) {
  return (bytes - 0x0101010101010101) & ~bytes & 0x8080808080808080;
}

WEAK size_t strlen(const char *text) {
  const char *at = text;
  /* An aligned word cannot cross the end of the memory. */
  for (; (uintptr_t)at % sizeof(word) != 0; at++)
    if (*at == '\0') return at - text;
  while (!zero_bytes(*(const word *)at)) at += sizeof(word);
  return at - text + __builtin_ctzl(zero_bytes(*(const word *)at)) / 8;
}

static inline int compare(const char *left, const char *right, size_t most, bool ignores_case) {
  for (size_t i = 0; i < most; i++) {
    int a = (unsigned char)left[i], b = (unsigned char)right[i];
    int difference = ignores_case ? tolower(a) - tolower(b) : a - b;
    if (difference != 0 || a == '\0') return difference;
  }
  return 0;
}

WEAK int strcmp(const char *left, const char *right) {
  return compare(left, right, SIZE_MAX, false);
}

WEAK int strncmp(const char *left, const char *right, size_t most) {
  return compare(left, right, most, false);
}

WEAK int strcasecmp(const char *left, const char *right) {
  return compare(left, right, SIZE_MAX, true);
}

WEAK int strncasecmp(const char *left, const char *right, size_t most) {
  return compare(left, right, most, true);
}

WEAK int strcasecmp_l(const char *left, const char *right, UNUSED locale_t locale) {
  return strcasecmp(left, right);
}

WEAK int strncasecmp_l(const char *left, const char *right, size_t most, UNUSED locale_t locale) {
  return strncasecmp(left, right, most);
}
