/* Seeded allocations, each filled with a pattern of its own that must survive all the others. */
#include <errno.h>
#include <malloc.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCKS = 500, STEPS = 60000 };

static struct block {
  unsigned char *bytes;
  size_t size;
} blocks[BLOCKS];

static long faults;

static void expect(const struct block *b, size_t size, int value) {
  for (size_t i = 0; i < size; i += 1 + i / 64)
    faults += b->bytes[i] != (unsigned char)value;
}

static void replace(struct block *b, size_t size, int mark) {
  size_t alignment = 16;
  int way = rand() % 4;
  if (way == 0) {
    b->bytes = realloc(b->bytes, size);
    expect(b, size < b->size ? size : b->size, mark);
  } else {
    free(b->bytes);
  }
  if (way == 1)
    b->bytes = malloc(size);
  if (way == 2) {
    b->bytes = calloc(size, 1);
    expect(b, size, 0);
  }
  if (way == 3) {
    alignment <<= rand() % 10;
    faults += posix_memalign((void **)&b->bytes, alignment, size);
  }
  faults += (uintptr_t)b->bytes % alignment != 0 || malloc_usable_size(b->bytes) < size;
  b->size = size;
  memset(b->bytes, mark, size);
}

int main(void) {
  for (int step = 0; step < STEPS; step++) {
    int n = rand() % BLOCKS;
    int bits = rand() % 100 ? 3 + rand() % 9 : 20;
    expect(&blocks[n], blocks[n].size, n + 1);
    replace(&blocks[n], 1 + rand() % (1 << bits), n + 1);
  }
  printf("%ld faults\n", faults);

  volatile size_t huge = SIZE_MAX - 8;
  void *volatile refused[] = {malloc(huge), calloc(huge / 2, 4), realloc(blocks[0].bytes, huge)};
  printf("%p %p %p %d\n", refused[0], refused[1], refused[2], errno == ENOMEM);
}
