/* Pointer assignment and ASSOCIATED. */
#include "arrays.h"

void RUNTIME(PointerAssociateScalar)(struct descriptor *pointer, void *target) { pointer->base = target; }

void RUNTIME(PointerAssociate)(struct descriptor *pointer, const struct descriptor *target) {
  pointer->base = target->base;
  pointer->version = DESCRIPTOR_VERSION;
  pointer->rank = target->rank;
  pointer->attribute = ATTRIBUTE_POINTER;
  copy_type(pointer, target);
  for (int i = 0; i < target->rank; i++)
    pointer->dim[i] = target->dim[i];
}

void RUNTIME(PointerAssociateLowerBounds)(struct descriptor *pointer, const struct descriptor *target,
                                          const struct descriptor *lower_bounds) {
  RUNTIME(PointerAssociate)(pointer, target);
  for (int i = 0; i < pointer->rank; i++)
    pointer->dim[i].lower = pointer->dim[i].extent > 0 ? integer_at(lower_bounds, i) : 1;
}

/* `bounds` has a column of two for each dimension. The target has rank 1 or is contiguous. */
void RUNTIME(PointerAssociateRemappingMonomorphic)(struct descriptor *pointer, const struct descriptor *target,
                                                   const struct descriptor *bounds, SOURCE) {
  long available = element_count(target);
  int64_t step = target->rank == 1 ? target->dim[0].stride : (int64_t)target->element_size;
  pointer->base = target->base;
  for (int i = 0; i < pointer->rank; i++) {
    const char *column = bounds->base + i * bounds->dim[1].stride;
    int64_t lower = load_integer(column, bounds->element_size);
    int64_t upper = load_integer(column + bounds->dim[0].stride, bounds->element_size);
    set_bounds(&pointer->dim[i], lower, upper);
  }
  set_strides(pointer, step);
  long needed = element_count(pointer);
  if (available >= 0 && needed > available) /* an assumed-size target has a negative count */
    wrun_f_fail(file, line, "Target of rank remapping is too small (%ld < %ld)", available, needed);
}

void RUNTIME(PointerAssociateRemapping)(struct descriptor *pointer, const struct descriptor *target,
                                        const struct descriptor *bounds, SOURCE) {
  copy_type(pointer, target);
  RUNTIME(PointerAssociateRemappingMonomorphic)(pointer, target, bounds, file, line);
}

bool RUNTIME(PointerIsAssociatedWith)(const struct descriptor *pointer, const struct descriptor *target) {
  if (!target)
    return pointer->base != NULL;
  if (!pointer->base || pointer->base != target->base || !same_shape(pointer, target))
    return false;
  /* A target must have storage, but types without components are let through, as by other compilers. */
  if (target->element_size == 0 && target->type != TYPE_DERIVED)
    return false;
  if (pointer->element_size != target->element_size)
    return false;
  for (int i = 0; i < pointer->rank; i++) {
    int64_t extent = pointer->dim[i].extent;
    if (extent == 0 || (extent > 1 && pointer->dim[i].stride != target->dim[i].stride))
      return false;
  }
  return true;
}
