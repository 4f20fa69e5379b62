/* The generators of rand, random and rand_r as on Linux, so that a seed gives the numbers it gives there.
 * random is an additive lagged Fibonacci generator whose table comes from Park and Miller's. */
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>

#include "kernel.h"

enum { KINDS = 5, DEFAULT_KIND = 3 };

/* Kind 0 is a plain linear congruential generator. */
static const struct {
  size_t bytes;
  int length, lag;
} kinds[KINDS] = {{8, 1, 0}, {32, 7, 3}, {64, 15, 1}, {128, 31, 3}, {256, 63, 1}};

/* What initstate keeps in its caller's array. */
struct __attribute__((packed, may_alias)) state {
  uint8_t kind, length;
  uint8_t front, rear; /* the entries that are added next */
  uint32_t table[];
};

static struct state *current;

static uint32_t congruential(uint32_t x) { return x * 1103515245 + 12345; }

static inline __attribute__((always_inline)) uint32_t next(struct state *s) {
  if (s->kind == 0) {
    s->table[0] = congruential(s->table[0]) & INT32_MAX;
    return s->table[0];
  }
  uint32_t sum = s->table[s->front] + s->table[s->rear];
  s->table[s->front] = sum;
  s->front = s->front + 1 < s->length ? s->front + 1 : 0;
  s->rear = s->rear + 1 < s->length ? s->rear + 1 : 0;
  return sum >> 1;
}

static struct state *start(void *room, int kind, unsigned seed) {
  struct state *s = room;
  s->kind = kind;
  s->length = kinds[kind].length;
  s->front = kinds[kind].lag;
  s->rear = 0;
  s->table[0] = seed ? seed : 1;
  for (int i = 1; i < s->length; i++) {
    int32_t word = 16807LL * (int32_t)s->table[i - 1] % INT32_MAX;
    s->table[i] = word < 0 ? word + INT32_MAX : word;
  }
  for (int i = 0; kind > 0 && i < 10 * s->length; i++)
    next(s);
  return s;
}

static struct state *state(void) {
  static uint32_t room[32];
  if (!current)
    current = start(room, DEFAULT_KIND, 1);
  return current;
}

WEAK long random(void) { return next(state()); }
WEAK int rand(void) { return next(state()); }
WEAK void srandom(unsigned seed) { start(state(), state()->kind, seed); }
WEAK void srand(unsigned seed) { start(state(), state()->kind, seed); }

WEAK char *setstate(char *room) {
  char *old = (char *)state();
  current = (struct state *)room;
  return old;
}

WEAK char *initstate(unsigned seed, char *room, size_t size) {
  for (int kind = KINDS - 1; kind >= 0; kind--) {
    if (size >= kinds[kind].bytes)
      return setstate((char *)start(room, kind, seed));
  }
  errno = EINVAL;
  return NULL;
}

/* Three steps give 11, 10 and 10 bits. */
WEAK int rand_r(unsigned *seed) {
  int result = 0;
  for (int step = 0; step < 3; step++) {
    *seed = congruential(*seed);
    result = result << 10 ^ (*seed >> 16) % (step == 0 ? 2048 : 1024);
  }
  return result;
}
