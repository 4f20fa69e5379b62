/* Strings of kinds 1, 2 and 4. The helpers take the kind as a constant, so each entry point gets its own loop. */
#include "character.h"

#include "arrays.h"

INLINE uint32_t character_at(const char *string, size_t index, int kind) {
  if (kind == 1)
    return ((const uint8_t *)string)[index];
  return kind == 2 ? ((const uint16_t *)string)[index] : ((const uint32_t *)string)[index];
}

INLINE uint64_t word_at(const char *string) {
  uint64_t word;
  __builtin_memcpy(&word, string, sizeof word);
  return word;
}

INLINE size_t trimmed_length(const char *string, size_t length, int kind) {
  while (kind == 1 && length >= 8 && word_at(string + length - 8) == 0x2020202020202020)
    length -= 8;
  while (length > 0 && character_at(string, length - 1, kind) == ' ')
    length--;
  return length;
}

/* The number of characters at the start in which two strings agree. */
INLINE size_t common_prefix(const char *a, const char *b, size_t length, int kind) {
  size_t i = 0;
  while (kind == 1 && i + 8 <= length && word_at(a + i) == word_at(b + i))
    i += 8;
  while (i < length && character_at(a, i, kind) == character_at(b, i, kind))
    i++;
  return i;
}

/* Compares a string with blanks. */
INLINE int compare_with_blanks(const char *string, size_t length, int kind) {
  length = trimmed_length(string, length, kind);
  for (size_t i = 0; i < length; i++)
    if (character_at(string, i, kind) != ' ')
      return character_at(string, i, kind) < ' ' ? -1 : 1;
  return 0;
}

INLINE int compare(const char *a, size_t a_length, const char *b, size_t b_length, int kind) {
  size_t shared = a_length < b_length ? a_length : b_length;
  size_t i = common_prefix(a, b, shared, kind);
  if (i < shared)
    return character_at(a, i, kind) < character_at(b, i, kind) ? -1 : 1;
  if (a_length > shared)
    return compare_with_blanks(a + shared * kind, a_length - shared, kind);
  return -compare_with_blanks(b + shared * kind, b_length - shared, kind);
}

INLINE size_t find_substring(const char *string, size_t length, const char *part, size_t part_length, bool back,
                             int kind) {
  if (part_length > length)
    return 0;
  size_t last = length - part_length;
  if (part_length == 0)
    return back ? last + 1 : 1;
  uint32_t first = character_at(part, 0, kind);
  for (size_t tried = 0; tried <= last; tried++) {
    size_t i = back ? last - tried : tried;
    if (character_at(string, i, kind) == first && common_prefix(string + i * kind, part, part_length, kind) == part_length)
      return i + 1;
  }
  return 0;
}

/* The position of the first or last character that is in the set, or that is not. */
INLINE size_t find_member(const char *string, size_t length, const char *set, size_t set_length, bool back, bool member,
                          int kind) {
  for (size_t tried = 0; tried < length; tried++) {
    size_t i = back ? length - 1 - tried : tried;
    size_t j = 0;
    while (j < set_length && character_at(set, j, kind) != character_at(string, i, kind))
      j++;
    if ((j < set_length) == member)
      return i + 1;
  }
  return 0;
}

#define SEARCH_ARGUMENTS const char *string, size_t length, const char *other, size_t other_length, bool back

#define DEFINE_KIND(kind)                                                                                              \
  int RUNTIME(CharacterCompareScalar##kind)(const char *a, const char *b, size_t a_length, size_t b_length) {          \
    return compare(a, a_length, b, b_length, kind);                                                                    \
  }                                                                                                                    \
  size_t RUNTIME(Index##kind)(SEARCH_ARGUMENTS) {                                                                      \
    return find_substring(string, length, other, other_length, back, kind);                                            \
  }                                                                                                                    \
  size_t RUNTIME(Scan##kind)(SEARCH_ARGUMENTS) {                                                                       \
    return find_member(string, length, other, other_length, back, true, kind);                                         \
  }                                                                                                                    \
  size_t RUNTIME(Verify##kind)(SEARCH_ARGUMENTS) {                                                                     \
    return find_member(string, length, other, other_length, back, false, kind);                                        \
  }

DEFINE_KIND(1)
DEFINE_KIND(2)
DEFINE_KIND(4)

int wrun_f_compare_strings(const char *a, size_t a_size, const char *b, size_t b_size, int kind) {
  if (kind == 1)
    return RUNTIME(CharacterCompareScalar1)(a, b, a_size, b_size);
  if (kind == 2)
    return RUNTIME(CharacterCompareScalar2)(a, b, a_size / 2, b_size / 2);
  return RUNTIME(CharacterCompareScalar4)(a, b, a_size / 4, b_size / 4);
}

typedef size_t searcher(SEARCH_ARGUMENTS);

/* flang makes the loops of elemental calls itself, so these take scalars. It uses them when BACK may be absent. */
static void search(searcher *const by_kind[3], struct descriptor *result, const struct descriptor *string,
                   const struct descriptor *other, const struct descriptor *back, int result_kind, SOURCE) {
  int kind = kind_of(string);
  size_t position = by_kind[kind / 2](string->base, string->element_size / kind, other->base,
                                      other->element_size / kind, back && *back->base);
  result->rank = 0;
  set_type(result, wrun_f_type_code(CATEGORY_INTEGER, result_kind), result_kind, NULL);
  wrun_f_allocate_elements(result, file, line);
  store_integer(result->base, result_kind, position);
}

#define DEFINE_SEARCH(name)                                                                                            \
  void RUNTIME(name)(struct descriptor * result, const struct descriptor *string, const struct descriptor *other,      \
                     const struct descriptor *back, int kind, SOURCE) {                                                \
    static searcher *const by_kind[] = {RUNTIME(name##1), RUNTIME(name##2), RUNTIME(name##4)};                         \
    search(by_kind, result, string, other, back, kind, file, line);                                                    \
  }

DEFINE_SEARCH(Index)
DEFINE_SEARCH(Scan)
DEFINE_SEARCH(Verify)

size_t wrun_f_trimmed_length(const char *string, size_t length) { return trimmed_length(string, length, 1); }

/* The bytes before the trailing blanks. */
static size_t trimmed_size(const struct descriptor *string) {
  int kind = kind_of(string);
  if (kind == 1)
    return wrun_f_trimmed_length(string->base, string->element_size);
  return kind * trimmed_length(string->base, string->element_size / kind, kind);
}

static char *new_string(struct descriptor *result, const struct descriptor *mold, size_t size, SOURCE) {
  start_result(result, 0, mold);
  result->element_size = size;
  wrun_f_allocate_elements(result, file, line);
  return result->base;
}

void RUNTIME(Trim)(struct descriptor *result, const struct descriptor *string, SOURCE) {
  size_t size = trimmed_size(string);
  move_bytes(new_string(result, string, size, file, line), string->base, size);
}

void RUNTIME(Adjustl)(struct descriptor *result, const struct descriptor *string, SOURCE) {
  int kind = kind_of(string);
  size_t size = string->element_size;
  size_t blanks = 0;
  while (blanks < size && character_at(string->base + blanks, 0, kind) == ' ')
    blanks += kind;
  char *to = new_string(result, string, size, file, line);
  move_bytes(to, string->base + blanks, size - blanks);
  wrun_f_fill_blanks(to + size - blanks, blanks, kind);
}

void RUNTIME(Adjustr)(struct descriptor *result, const struct descriptor *string, SOURCE) {
  size_t size = string->element_size;
  size_t blanks = size - trimmed_size(string);
  char *to = new_string(result, string, size, file, line);
  wrun_f_fill_blanks(to, blanks, kind_of(string));
  move_bytes(to + blanks, string->base, size - blanks);
}

void RUNTIME(Repeat)(struct descriptor *result, const struct descriptor *string, int64_t copies, SOURCE) {
  size_t size = string->element_size;
  if (copies < 0)
    wrun_f_fail(file, line, "Argument NCOPIES of REPEAT intrinsic is negative (its value is %ld)", (long)copies);
  if (size > 0 && (size_t)copies > INT64_MAX / size)
    wrun_f_fail(file, line, "Argument NCOPIES of REPEAT intrinsic is too large");
  char *to = new_string(result, string, copies * size, file, line);
  wrun_f_copy_line(to, size, string->base, 0, copies, size);
}
