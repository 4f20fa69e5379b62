/* ALL, ANY, COUNT and PARITY. Each keeps its answer so far in `position`. */
#include "reduce.h"

static void scan_count(struct reduction *r) {
  const char *flags = r->elements;
  int64_t step = r->step, count = r->count;
  uint32_t found = 0; /* a rank's memory cannot hold more logicals than this counts */
  if (step == sizeof(int32_t) && r->array->element_size == sizeof(int32_t)) {
    for (int64_t i = 0; i < count; i++)
      found += ((const int32_t *)flags)[i] % 256 != 0;
  } else {
    for (int64_t i = 0; i < count; i++)
      found += flags[i * step] != 0;
  }
  r->position = r->before ? r->position + found : found;
}

INLINE bool line_has(const struct reduction *r, bool wanted) {
  const char *flag = r->elements;
  for (int64_t left = r->count, step = r->step; left > 0; left--) {
    if ((*flag != 0) == wanted)
      return true;
    flag += step;
  }
  return false;
}

static void scan_all(struct reduction *r) { r->position = (!r->before || r->position) && !line_has(r, false); }

static void scan_any(struct reduction *r) { r->position = (r->before && r->position) || line_has(r, true); }

static void scan_parity(struct reduction *r) {
  scan_count(r);
  r->position %= 2;
}

static void store_answer(struct reduction *r) { store_integer(r->result, r->result_size, r->position); }

static int64_t reduce(const char *intrinsic, reduction_step *scan, const struct descriptor *mask, int dim, SOURCE) {
  struct reduction r;
  start_reduction(&r, intrinsic, scan, NULL);
  wrun_f_reduce(&r, NULL, mask, dim, NULL, file, line);
  return r.position;
}

#define DEFINE_LOGICAL(name, intrinsic, scan)                                                                          \
  bool RUNTIME(name)(const struct descriptor *mask, SOURCE, int dim) {                                                 \
    return reduce(intrinsic, scan, mask, dim, file, line);                                                             \
  }                                                                                                                    \
  void RUNTIME(name##Dim)(struct descriptor * result, const struct descriptor *mask, int dim, SOURCE) {                \
    struct reduction r;                                                                                                \
    start_reduction(&r, intrinsic, scan, store_answer);                                                                \
    wrun_f_reduce_along(&r, result, mask->type, mask->element_size, mask, dim, NULL, file, line);                      \
  }

DEFINE_LOGICAL(All, "ALL", scan_all)
DEFINE_LOGICAL(Any, "ANY", scan_any)
DEFINE_LOGICAL(Parity, "PARITY", scan_parity)

int64_t RUNTIME(Count)(const struct descriptor *mask, SOURCE, int dim) {
  return reduce("COUNT", scan_count, mask, dim, file, line);
}

void RUNTIME(CountDim)(struct descriptor *result, const struct descriptor *mask, int dim, int kind, SOURCE) {
  struct reduction r;
  start_reduction(&r, "COUNT", scan_count, store_answer);
  wrun_f_reduce_along(&r, result, wrun_f_type_code(CATEGORY_INTEGER, kind), kind, mask, dim, NULL, file, line);
}
