/* FINDLOC. */
#include "character.h"
#include "reduce.h"

INLINE void search(struct reduction *r, bool matches(const struct reduction *, const char *)) {
  if (r->before == 0)
    r->position = 0;
  if (r->position && !r->back)
    return;
  int64_t direction = r->back ? -1 : 1;
  int64_t i = r->back ? r->count - 1 : 0;
  for (int64_t left = r->count; left > 0; left--) {
    if (matches(r, r->elements + i * r->step) && is_selected(r, i)) {
      r->position = r->before + i + 1;
      return;
    }
    i += direction;
  }
}

#define DEFINE_SCAN(name, type, code, ...)                                                                             \
  INLINE bool matches_##name(const struct reduction *r, const char *x) {                                               \
    return *(const type *)x == *(const type *)r->value;                                                                \
  }                                                                                                                    \
  static void scan_##name(struct reduction *r) { search(r, matches_##name); }

NUMERIC_TYPES(DEFINE_SCAN, )

static bool matches_logical(const struct reduction *r, const char *x) { return !*x == !*r->value; }

static bool matches_string(const struct reduction *r, const char *x) {
  return wrun_f_compare_strings(x, r->array->element_size, r->value, r->value_size, kind_of(r->array)) == 0;
}

static void scan_logical(struct reduction *r) { search(r, matches_logical); }
static void scan_string(struct reduction *r) { search(r, matches_string); }

static reduction_step *choose_scan(const struct descriptor *array, SOURCE) {
  if (category_of(array) == CATEGORY_LOGICAL)
    return scan_logical;
  if (category_of(array) == CATEGORY_CHARACTER)
    return scan_string;
  switch (array->type) { NUMERIC_TYPES(RETURN_FUNCTION, scan_) }
  wrun_f_unsupported_type(array, file, line);
}

static void find(struct descriptor *result, const struct descriptor *array, const struct descriptor *value, int kind,
                 const int *dim, const struct descriptor *mask, bool back, SOURCE) {
  struct operands operands = {.x = array, .y = value};
  if (category_of(array) <= CATEGORY_COMPLEX)
    operands = unify(array, value, common_type(array->type, value->type), file, line);
  struct reduction r;
  start_reduction(&r, "FINDLOC", choose_scan(operands.x, file, line), NULL);
  r.value = operands.y->base;
  r.value_size = value->element_size;
  r.back = back;
  wrun_f_locate(&r, result, kind, operands.x, dim, mask, file, line);
  release(operands);
}

void RUNTIME(Findloc)(struct descriptor *result, const struct descriptor *array, const struct descriptor *value,
                      int kind, SOURCE, const struct descriptor *mask, bool back) {
  find(result, array, value, kind, NULL, mask, back, file, line);
}

void RUNTIME(FindlocDim)(struct descriptor *result, const struct descriptor *array, const struct descriptor *value,
                         int kind, int dim, SOURCE, const struct descriptor *mask, bool back) {
  find(result, array, value, kind, &dim, mask, back, file, line);
}
