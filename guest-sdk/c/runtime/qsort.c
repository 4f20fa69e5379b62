/* A merge sort in place of the C library's smoothsort, which is several times slower.
 * Like glibc's, it keeps equal elements in their order. */
#include <stdlib.h>
#include <string.h>

#include "kernel.h"

typedef int comparison(const void *, const void *);

#define INLINE static inline __attribute__((always_inline))

/* Merges the sorted bytes up to `middle` with those from there to `end`. Inlined, so that a constant size copies fast. */
INLINE void merge(char *out, const char *left, const char *middle, const char *end, size_t size, comparison *compare) {
  const char *right = middle;
  for (; left < middle && right < end; out += size) {
    int first = compare(left, right) <= 0;
    memcpy(out, first ? left : right, size);
    left += first ? size : 0;
    right += first ? 0 : size;
  }
  const char *rest = left < middle ? left : right;
  const char *rest_end = left < middle ? middle : end;
  /* Few are left as a rule, and a bulk copy is slow to start. */
#pragma clang loop vectorize(disable) unroll(disable)
  for (; rest < rest_end; rest += size, out += size)
    memcpy(out, rest, size);
}

/* Sorts into `to`. At first `from` holds the same elements. The two change roles at each level, so nothing is copied back. */
__attribute__((no_builtin("memmove"))) static void merge_sort(char *to, char *from, size_t count, size_t size, comparison *compare) {
  size_t half = count / 2 * size;
  if (count > 3)
    merge_sort(from, to, count / 2, size, compare);
  if (count > 2)
    merge_sort(from + half, to + half, count - count / 2, size, compare);
  if (size == 4)
    merge(to, from, from + half, from + count * size, 4, compare);
  else if (size == 8)
    merge(to, from, from + half, from + count * size, 8, compare);
  else
    merge(to, from, from + half, from + count * size, size, compare);
}

static void swap(char *a, char *b, size_t size) {
  for (size_t k = 0; k < size; k++) {
    char byte = a[k];
    a[k] = b[k];
    b[k] = byte;
  }
}

/* Each gap is 5/11 of the one before, and the last is 1. */
static size_t next_gap(size_t gap) { return gap == 2 ? 1 : gap * 5 / 11; }

/* For an array that leaves no room for a copy. */
static void shell_sort(char *base, size_t count, size_t size, comparison *compare) {
  for (size_t gap = count / 2; gap > 0; gap = next_gap(gap)) {
    for (size_t i = gap; i < count; i++) {
      for (size_t j = i; j >= gap && compare(base + (j - gap) * size, base + j * size) > 0; j -= gap)
        swap(base + (j - gap) * size, base + j * size, size);
    }
  }
}

WEAK void qsort(void *base, size_t count, size_t size, comparison *compare) {
  if (count < 2 || size == 0)
    return;
  char *spare = malloc(count * size);
  if (spare)
    merge_sort(base, memcpy(spare, base, count * size), count, size, compare);
  else
    shell_sort(base, count, size, compare);
  free(spare);
}
