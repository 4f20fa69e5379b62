/* RANDOM_NUMBER, RANDOM_SEED and RANDOM_INIT. The generator is Blackman and Vigna's xoshiro256**, and a seed
 * gives the numbers that it gives under gfortran. Until a seed is put, each rank has its own. */
#include <unistd.h>

#include "../../c/waiting.h"
#include "kinds.h"

enum { WORDS = 4, SEED_SIZE = 2 * WORDS };

/* The state is the seed xor these, so that a seed of small numbers is a good one. */
static const uint64_t seed_keys[WORDS] = {0xbd0c5b6e50c2df49, 0xd46061cd46e1df38, 0xbb4f4d4ed6103544,
                                          0x114a583d0756ad39};

struct generator {
  uint64_t words[WORDS];
};

static struct generator generator;
static bool seeded;
static struct wrun_guard guard;

static void seed_by_chance(SOURCE) {
  if (getentropy(&generator, sizeof generator) != 0)
    wrun_f_fail(file, line, "Cannot get a random seed from the system");
  seeded = true;
}

INLINE uint64_t next(struct generator *g) {
  uint64_t *s = g->words;
  uint64_t result = __builtin_rotateleft64(s[1] * 5, 7) * 9;
  uint64_t shifted = s[1] << 17;
  s[2] ^= s[0];
  s[3] ^= s[1];
  s[1] ^= s[2];
  s[0] ^= s[3];
  s[2] ^= shifted;
  s[3] = __builtin_rotateleft64(s[3], 45);
  return result;
}

INLINE void draw_real4(char *to, struct generator *g) { *(float *)to = (int32_t)(next(g) >> 40) * 0x1p-24f; }

INLINE void draw_real8(char *to, struct generator *g) { *(double *)to = (int64_t)(next(g) >> 11) * 0x1p-53; }

INLINE void fill(const struct descriptor *harvest, void draw(char *, struct generator *), SOURCE) {
  if (!seeded)
    seed_by_chance(file, line);
  struct generator g = generator; /* a local copy can stay in registers */
  int64_t length = harvest->rank > 0 ? harvest->dim[0].extent : 1;
  int64_t step = harvest->rank > 0 ? harvest->dim[0].stride : 0;
  struct cursor c;
  cursor_start(&c, harvest);
  for (int64_t left = element_count(harvest); left > 0; left -= length) {
    for (int64_t i = 0; i < length; i++)
      draw(c.element + i * step, &g);
    cursor_advance_from(&c, 1);
  }
  generator = g;
}

void RUNTIME(RandomNumber)(const struct descriptor *harvest, SOURCE) {
  WRUN_GUARDED_BY(guard);
  if (harvest->type == TYPE_REAL4)
    fill(harvest, draw_real4, file, line);
  else if (harvest->type == TYPE_REAL8)
    fill(harvest, draw_real8, file, line);
  else
    wrun_f_unsupported_type(harvest, file, line);
}

void RUNTIME(RandomSeedDefaultPut)(void) { seeded = false; }

/* Every rank is the only image of its own program, so IMAGE_DISTINCT asks for nothing. */
void RUNTIME(RandomInit)(bool repeatable, UNUSED bool image_distinct) {
  WRUN_GUARDED_BY(guard);
  memcpy(generator.words, seed_keys, sizeof seed_keys);
  seeded = repeatable;
}

/* Element `index` of a seed holds half a word, the last element being the low half of the first word. */
static uint32_t *half_for(struct generator *g, int index) { return (uint32_t *)g->words + (SEED_SIZE - 1 - index); }

static void apply_keys(struct generator *g) {
  for (int i = 0; i < WORDS; i++)
    g->words[i] ^= seed_keys[i];
}

static void check_size(const struct descriptor *seed, const char *name, SOURCE) {
  if (seed->dim[0].extent < SEED_SIZE)
    wrun_f_fail(file, line, "Array size of %s is too small: RANDOM_SEED needs %d elements", name, SEED_SIZE);
}

static void put_seed(const struct descriptor *seed, SOURCE) {
  check_size(seed, "PUT", file, line);
  for (int i = 0; i < SEED_SIZE; i++) {
    uint32_t half = integer_at(seed, i);
    memcpy(half_for(&generator, i), &half, sizeof half);
  }
  apply_keys(&generator);
  seeded = true;
}

static void get_seed(const struct descriptor *seed, SOURCE) {
  check_size(seed, "GET", file, line);
  if (!seeded)
    seed_by_chance(file, line);
  struct generator g = generator;
  apply_keys(&g);
  for (int i = 0; i < SEED_SIZE; i++) {
    int32_t half;
    memcpy(&half, half_for(&g, i), sizeof half);
    store_integer(seed->base + i * seed->dim[0].stride, seed->element_size, half);
  }
}

void RUNTIME(RandomSeed)(const struct descriptor *size, const struct descriptor *put, const struct descriptor *get,
                         SOURCE) {
  if (is_present(size) + is_present(put) + is_present(get) > 1)
    wrun_f_fail(file, line, "RANDOM_SEED should have at most one argument present.");
  if (is_present(size))
    store_integer(size->base, size->element_size, SEED_SIZE);
  else if (is_present(put))
    put_seed(put, file, line);
  else if (is_present(get))
    get_seed(get, file, line);
  else
    RUNTIME(RandomSeedDefaultPut)();
}

void RUNTIME(RandomSeedSize)(const struct descriptor *size, SOURCE) { RUNTIME(RandomSeed)(size, NULL, NULL, file, line); }

void RUNTIME(RandomSeedPut)(const struct descriptor *put, SOURCE) { RUNTIME(RandomSeed)(NULL, put, NULL, file, line); }

void RUNTIME(RandomSeedGet)(const struct descriptor *get, SOURCE) { RUNTIME(RandomSeed)(NULL, NULL, get, file, line); }
