/* SUM, PRODUCT, IALL, IANY and IPARITY. */
#include "reduce.h"

#define DEFINE_SCAN(name, type, code, operation, identity, operator)                                                   \
  static void scan_##operation##name(struct reduction *r) {                                                            \
    type total = r->before ? *(type *)r->result : identity;                                                            \
    FOR_EACH_ELEMENT(r, type, total = total operator x);                                                               \
    *(type *)r->result = total;                                                                                        \
  }

#define ARGUMENTS const struct descriptor *array, SOURCE, int dim, const struct descriptor *mask

#define DEFINE_ENTRY(entry, type, scan, intrinsic)                                                                     \
  type RUNTIME(entry)(ARGUMENTS) {                                                                                     \
    type result;                                                                                                       \
    struct reduction r;                                                                                                \
    start_reduction(&r, intrinsic, scan, NULL);                                                                        \
    wrun_f_reduce(&r, &result, array, dim, mask, file, line);                                                          \
    return result;                                                                                                     \
  }

#define DEFINE_ORDERED(name, type, code, operation, intrinsic)                                                         \
  DEFINE_ENTRY(operation##name, type, scan_##operation##name, intrinsic)

#define DEFINE_COMPLEX(name, type, code, operation, intrinsic)                                                         \
  void RUNTIME(Cpp##operation##name)(type * result, ARGUMENTS) {                                                       \
    struct reduction r;                                                                                                \
    start_reduction(&r, intrinsic, scan_##operation##name, NULL);                                                      \
    wrun_f_reduce(&r, result, array, dim, mask, file, line);                                                           \
  }

#define DEFINE_ALONG(TYPES, operation, intrinsic)                                                                      \
  static reduction_step *choose_##operation(const struct descriptor *array, SOURCE) {                                  \
    switch (array->type) { TYPES(RETURN_FUNCTION, scan_##operation) }                                        \
    wrun_f_unsupported_type(array, file, line);                                                                        \
  }                                                                                                                    \
  void RUNTIME(operation##Dim)(struct descriptor * result, const struct descriptor *array, int dim, SOURCE,            \
                               const struct descriptor *mask) {                                                        \
    struct reduction r;                                                                                                \
    start_reduction(&r, intrinsic, choose_##operation(array, file, line), NULL);                                       \
    wrun_f_reduce_along(&r, result, array->type, array->element_size, array, dim, mask, file, line);                   \
  }

#define DEFINE_ARITHMETIC(operation, intrinsic, identity, operator)                                                    \
  NUMERIC_TYPES(DEFINE_SCAN, operation, identity, operator)                                                            \
  ORDERED_TYPES(DEFINE_ORDERED, operation, intrinsic)                                                                  \
  COMPLEX_TYPES(DEFINE_COMPLEX, operation, intrinsic)                                                                  \
  DEFINE_ALONG(NUMERIC_TYPES, operation, intrinsic)

#define DEFINE_BITWISE(operation, intrinsic, identity, operator)                                                       \
  INTEGER_TYPES(DEFINE_SCAN, operation, identity, operator)                                                            \
  DEFINE_ENTRY(operation##1, int8_t, scan_##operation##Integer1, intrinsic)                                            \
  DEFINE_ENTRY(operation##2, int16_t, scan_##operation##Integer2, intrinsic)                                           \
  DEFINE_ENTRY(operation##4, int32_t, scan_##operation##Integer4, intrinsic)                                           \
  DEFINE_ENTRY(operation##8, int64_t, scan_##operation##Integer8, intrinsic)                                           \
  DEFINE_ENTRY(operation##16, __int128, scan_##operation##Integer16, intrinsic)                                        \
  DEFINE_ALONG(INTEGER_TYPES, operation, intrinsic)

DEFINE_ARITHMETIC(Sum, "SUM", 0, +)
DEFINE_ARITHMETIC(Product, "PRODUCT", 1, *)
DEFINE_BITWISE(IAll, "IALL", -1, &)
DEFINE_BITWISE(IAny, "IANY", 0, |)
DEFINE_BITWISE(IParity, "IPARITY", 0, ^)
