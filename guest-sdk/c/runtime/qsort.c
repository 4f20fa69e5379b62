/* A merge sort in place of the C library's smoothsort, which is several times slower.
 * Like glibc's, it keeps equal elements in their order. */
#include <stdlib.h>
#include <string.h>

#include "kernel.h"

typedef int comparison(const void *, const void *);

#define INLINE static inline __attribute__((always_inline))

/* Merges the sorted bytes up to `middle` with those from there to `end`. Inlined, so that a constant size copies fast. */
INLINE void merge(char *base, char *middle, char *end, char *spare, size_t size, comparison *compare) {
  char *left = base;
  char *right = middle;
  char *out = spare;
  for (; left < middle && right < end; out += size) {
    int first = compare(left, right) <= 0;
    memcpy(out, first ? left : right, size);
    left += first ? size : 0;
    right += first ? 0 : size;
  }
  memmove(base + (out - spare), left, middle - left);
  memcpy(base, spare, out - spare);
}

static void merge_sort(char *base, size_t count, size_t size, comparison *compare, char *spare) {
  char *middle = base + count / 2 * size;
  char *end = base + count * size;
  if (count > 3)
    merge_sort(base, count / 2, size, compare, spare);
  if (count > 2)
    merge_sort(middle, count - count / 2, size, compare, spare);
  if (size == 4)
    merge(base, middle, end, spare, 4, compare);
  else if (size == 8)
    merge(base, middle, end, spare, 8, compare);
  else
    merge(base, middle, end, spare, size, compare);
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
    merge_sort(base, count, size, compare, spare);
  else
    shell_sort(base, count, size, compare);
  free(spare);
}
