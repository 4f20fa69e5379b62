/* Inquiries about bounds and layout, which flang leaves to the runtime for assumed-rank arrays and variable DIM. */
#include "arrays.h"
#include "type_info.h"

static int64_t lower_bound(const struct dimension *dim) { return dim->extent == 0 ? 1 : dim->lower; }

int64_t RUNTIME(Size)(const struct descriptor *array, UNUSED_SOURCE) { return element_count(array); }

int64_t RUNTIME(SizeDim)(const struct descriptor *array, int dim, SOURCE) {
  return array->dim[checked_dim(dim, array->rank, "SIZE", file, line)].extent;
}

int64_t RUNTIME(LboundDim)(const struct descriptor *array, int dim, SOURCE) {
  return lower_bound(&array->dim[checked_dim(dim, array->rank, "LBOUND", file, line)]);
}

void RUNTIME(Lbound)(char *result, const struct descriptor *array, int kind, UNUSED_SOURCE) {
  for (int i = 0; i < array->rank; i++)
    store_integer(result + i * kind, kind, lower_bound(&array->dim[i]));
}

void RUNTIME(Ubound)(char *result, const struct descriptor *array, int kind, UNUSED_SOURCE) {
  for (int i = 0; i < array->rank; i++)
    store_integer(result + i * kind, kind, lower_bound(&array->dim[i]) + array->dim[i].extent - 1);
}

void RUNTIME(Shape)(char *result, const struct descriptor *array, int kind, UNUSED_SOURCE) {
  for (int i = 0; i < array->rank; i++)
    store_integer(result + i * kind, kind, array->dim[i].extent);
}

bool RUNTIME(IsContiguous)(const struct descriptor *array) { return is_contiguous(array); }

bool RUNTIME(IsContiguousUpTo)(const struct descriptor *array, int dims) {
  union descriptor_storage storage;
  struct descriptor *leading = view_of(&storage, array);
  if (dims < array->rank)
    leading->rank = dims;
  return is_contiguous(leading);
}

bool RUNTIME(IsAssumedSize)(const struct descriptor *array) { return is_assumed_size(array); }

enum lower_bounds { BOUNDS_KEPT, BOUNDS_FROM_ONE, BOUNDS_FROM_ZERO };

/* Makes the descriptor that passes an assumed-rank array on. A null type leaves the type as it is. */
void RUNTIME(CopyAndUpdateDescriptor)(struct descriptor *to, const struct descriptor *from,
                                      const struct derived_type *type, uint8_t attribute, enum lower_bounds bounds) {
  view_of(to, from);
  to->attribute = attribute;
  if (type)
    set_type(to, TYPE_DERIVED, type->size, type);
  for (int i = 0; bounds != BOUNDS_KEPT && i < to->rank; i++)
    to->dim[i].lower = bounds == BOUNDS_FROM_ONE ? 1 : 0;
}
