/* MAXVAL, MINVAL, MAXLOC and MINLOC. All four search for the best element. A NaN is chosen only if
 * every selected element is one. */
#include "character.h"
#include "reduce.h"

static void start_search(struct reduction *r) {
  if (r->before == 0)
    r->position = 0;
}

static void choose(struct reduction *r, int64_t i) {
  r->value = r->elements + i * r->step;
  r->position = r->before + i + 1;
}

/* The first loop finds a number to start from. The second may pass over it again, which does no harm. */
#define DEFINE_SCAN(name, type, code, extremum, matches)                                                               \
  static void scan_##extremum##name(struct reduction *r) {                                                             \
    start_search(r);                                                                                                   \
    type best = r->position ? *(const type *)r->value : 0;                                                             \
    for (int64_t i = 0; i < r->count && (!r->position || best != best); i++) {                                         \
      type x = *(const type *)(r->elements + i * r->step);                                                             \
      if (is_selected(r, i) && (!r->position || x == x)) {                                                             \
        best = x;                                                                                                      \
        choose(r, i);                                                                                                  \
      }                                                                                                                \
    }                                                                                                                  \
    int64_t found = -1;                                                                                                \
    bool back = r->back;                                                                                               \
    FOR_EACH_ELEMENT(r, type, if (__builtin_expect(x matches best, 0) && (back || x != best)) {                        \
      best = x;                                                                                                        \
      found = i;                                                                                                       \
    });                                                                                                                \
    if (found >= 0)                                                                                                    \
      choose(r, found);                                                                                                \
  }

ORDERED_TYPES(DEFINE_SCAN, Max, >=)
ORDERED_TYPES(DEFINE_SCAN, Min, <=)

static void scan_strings(struct reduction *r, int better) {
  start_search(r);
  size_t size = r->array->element_size;
  int kind = kind_of(r->array);
  for (int64_t i = 0; i < r->count; i++) {
    if (!is_selected(r, i))
      continue;
    int order = r->position ? wrun_f_compare_strings(r->elements + i * r->step, size, r->value, size, kind) : better;
    if (order == better || (order == 0 && r->back))
      choose(r, i);
  }
}

static void scan_MaxCharacter(struct reduction *r) { scan_strings(r, 1); }
static void scan_MinCharacter(struct reduction *r) { scan_strings(r, -1); }

/* With no element, the result is the worst value of the type. */
static void store_value(struct reduction *r, bool maximum) {
  size_t size = r->array->element_size;
  if (r->position) {
    move_bytes(r->result, r->value, size);
    return;
  }
  int sign = maximum ? -1 : 1;
  switch (r->array->type) {
  case TYPE_REAL4:
    *(float *)r->result = sign * FLT_MAX;
    break;
  case TYPE_REAL8:
    *(double *)r->result = sign * DBL_MAX;
    break;
  default:
    memset(r->result, maximum ? 0 : 0xff, size);
    if (category_of(r->array) == CATEGORY_INTEGER)
      r->result[size - 1] ^= 0x80; /* the sign bit */
  }
}

static void store_Max(struct reduction *r) { store_value(r, true); }
static void store_Min(struct reduction *r) { store_value(r, false); }

INLINE void start(struct reduction *r, const char *intrinsic, reduction_step *scan, reduction_step *finish,
                  bool back) {
  start_reduction(r, intrinsic, scan, finish);
  r->back = back;
}

#define DEFINE_VALUE(name, type, code, extremum, EXTREMUM)                                                             \
  type RUNTIME(extremum##val##name)(const struct descriptor *array, SOURCE, int dim, const struct descriptor *mask) {  \
    type result;                                                                                                       \
    struct reduction r;                                                                                                \
    start(&r, EXTREMUM "VAL", scan_##extremum##name, store_##extremum, false);                                         \
    wrun_f_reduce(&r, &result, array, dim, mask, file, line);                                                          \
    return result;                                                                                                     \
  }

#define DEFINE_LOCATION(name, type, code, extremum, EXTREMUM)                                                          \
  void RUNTIME(extremum##loc##name)(struct descriptor * result, const struct descriptor *array, int kind, SOURCE,      \
                                    const struct descriptor *mask, bool back) {                                        \
    struct reduction r;                                                                                                \
    start(&r, EXTREMUM "LOC", scan_##extremum##name, NULL, back);                                                      \
    wrun_f_locate(&r, result, kind, array, NULL, mask, file, line);                                                    \
  }

#define DEFINE_EXTREMUM(extremum, EXTREMUM)                                                                            \
  ORDERED_TYPES(DEFINE_VALUE, extremum, EXTREMUM)                                                                      \
  ORDERED_TYPES(DEFINE_LOCATION, extremum, EXTREMUM)                                                                   \
  DEFINE_LOCATION(Character, , , extremum, EXTREMUM)                                                                   \
                                                                                                                       \
  static reduction_step *choose_##extremum(const struct descriptor *array, SOURCE) {                                   \
    if (category_of(array) == CATEGORY_CHARACTER)                                                                      \
      return scan_##extremum##Character;                                                                               \
    switch (array->type) { ORDERED_TYPES(RETURN_FUNCTION, scan_##extremum) }                                 \
    wrun_f_unsupported_type(array, file, line);                                                                        \
  }                                                                                                                    \
                                                                                                                       \
  void RUNTIME(extremum##valCharacter)(struct descriptor * result, const struct descriptor *array, SOURCE,             \
                                       const struct descriptor *mask) {                                                \
    start_result(result, 0, array);                                                                                    \
    wrun_f_allocate_elements(result, file, line);                                                                      \
    struct reduction r;                                                                                                \
    start(&r, EXTREMUM "VAL", scan_##extremum##Character, store_##extremum, false);                                    \
    wrun_f_reduce(&r, result->base, array, 0, mask, file, line);                                                       \
  }                                                                                                                    \
                                                                                                                       \
  void RUNTIME(extremum##valDim)(struct descriptor * result, const struct descriptor *array, int dim, SOURCE,          \
                                 const struct descriptor *mask) {                                                      \
    struct reduction r;                                                                                                \
    start(&r, EXTREMUM "VAL", choose_##extremum(array, file, line), store_##extremum, false);                          \
    wrun_f_reduce_along(&r, result, array->type, array->element_size, array, dim, mask, file, line);                   \
  }                                                                                                                    \
                                                                                                                       \
  void RUNTIME(extremum##locDim)(struct descriptor * result, const struct descriptor *array, int kind, int dim,        \
                                 SOURCE, const struct descriptor *mask, bool back) {                                   \
    struct reduction r;                                                                                                \
    start(&r, EXTREMUM "LOC", choose_##extremum(array, file, line), NULL, back);                                       \
    wrun_f_locate(&r, result, kind, array, &dim, mask, file, line);                                                    \
  }

DEFINE_EXTREMUM(Max, "MAX")
DEFINE_EXTREMUM(Min, "MIN")
