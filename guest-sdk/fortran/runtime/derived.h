/* The life of objects of derived type. Each function takes a scalar or an array, goes by the dynamic
 * type in its descriptor, and does nothing for an intrinsic type. */
#pragma once
#include "arrays.h"
#include "type_info.h"

static inline struct descriptor *component_descriptor(const struct component *component, const char *object) {
  return (struct descriptor *)(object + component->offset);
}

/* Whether objects of the type may have allocatable components, at any depth. */
static inline bool may_own_memory(const struct derived_type *type) { return type && !type->no_destruction; }

/* The bytes that a component takes in its object. */
size_t wrun_f_component_size(const struct component *component);

/* Describes one object of a type. */
struct descriptor *wrun_f_describe_object(union descriptor_storage *storage, const struct derived_type *type,
                                          char *object);

/* Calls `visit` for each allocatable component, allocated or not, but not for those inside another. */
typedef void allocatable_visitor(struct descriptor *component, void *context);
void wrun_f_visit_allocatables(const struct descriptor *d, allocatable_visitor *visit, void *context);

/* Applies default initialisation. */
void wrun_f_initialize(const struct descriptor *d);

/* Calls final subroutines in the standard's order: the type's own, the components', then the parent's. */
void wrun_f_finalize(const struct descriptor *d);

/* Deallocates allocatable components, without finalising them. */
void wrun_f_free_components(const struct descriptor *d);

/* Completes a copy made byte by byte: gives each allocatable component memory of its own. */
void wrun_f_unshare_components(const struct descriptor *d, SOURCE);

/* Gives the descriptor a complete copy of its elements, in new memory. */
void wrun_f_unshare(struct descriptor *d, SOURCE);

/* Deallocates the elements and their components, without finalising them. */
void wrun_f_free_elements(struct descriptor *d);
