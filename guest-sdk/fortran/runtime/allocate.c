/* ALLOCATE, DEALLOCATE and MOVE_ALLOC, for allocatables and pointers. flang sets the type and the bounds
 * by calls of their own before it asks for the memory. */
#include "allocate.h"

#include "derived.h"

/* gfortran's values for STAT=. */
enum { STAT_DEALLOCATION = 1, STAT_ALLOCATION = 5014 };

/* The statement's STAT= and ERRMSG=, and its place. */
#define STATEMENT bool has_stat, const struct descriptor *errmsg, SOURCE

static int report(int stat, const char *message, STATEMENT) {
  if (!has_stat)
    wrun_f_fail(file, line, "%s", message);
  wrun_f_set_text(errmsg, message);
  return stat;
}

/* An allocatable that is allocated must stay as it is until the statement fails. */
static bool is_taken(const struct descriptor *d) { return d->attribute == ATTRIBUTE_ALLOCATABLE && d->base; }

static void give_type(struct descriptor *d, int rank, int code, size_t size, const struct derived_type *type) {
  if (is_taken(d))
    return;
  d->base = NULL;
  d->rank = rank;
  set_type(d, code, size, type);
}

void RUNTIME(AllocatableInitIntrinsicForAllocate)(struct descriptor *d, int category, int kind, int rank,
                                                  UNUSED int corank) {
  give_type(d, rank, wrun_f_type_code(category, kind), wrun_f_type_size(category, kind), NULL);
}

void RUNTIME(AllocatableInitCharacterForAllocate)(struct descriptor *d, int64_t length, int kind, int rank,
                                                  UNUSED int corank) {
  give_type(d, rank, wrun_f_type_code(CATEGORY_CHARACTER, kind), length > 0 ? length * kind : 0, NULL);
}

void RUNTIME(AllocatableInitDerivedForAllocate)(struct descriptor *d, const struct derived_type *type, int rank,
                                                UNUSED int corank) {
  give_type(d, rank, TYPE_DERIVED, type->size, type);
}

/* The descriptor of a pointer whose status is undefined may hold anything. */
static struct descriptor *as_pointer(struct descriptor *d) {
  if (d->version != DESCRIPTOR_VERSION || d->attribute != ATTRIBUTE_POINTER)
    start_descriptor(d, 0, ATTRIBUTE_POINTER);
  return d;
}

void RUNTIME(PointerNullifyIntrinsic)(struct descriptor *d, int category, int kind, int rank, int corank) {
  RUNTIME(AllocatableInitIntrinsicForAllocate)(as_pointer(d), category, kind, rank, corank);
}

void RUNTIME(PointerNullifyCharacter)(struct descriptor *d, int64_t length, int kind, int rank, int corank) {
  RUNTIME(AllocatableInitCharacterForAllocate)(as_pointer(d), length, kind, rank, corank);
}

void RUNTIME(PointerNullifyDerived)(struct descriptor *d, const struct derived_type *type, int rank, int corank) {
  RUNTIME(AllocatableInitDerivedForAllocate)(as_pointer(d), type, rank, corank);
}

void RUNTIME(AllocatableSetBounds)(struct descriptor *d, int dim, int64_t lower, int64_t upper) {
  if (!is_taken(d))
    set_bounds(&d->dim[dim], lower, upper);
}

void RUNTIME(AllocatableApplyMold)(struct descriptor *d, const struct descriptor *mold, int rank) {
  if (is_taken(d))
    return;
  d->rank = rank;
  copy_type(d, mold);
  copy_bounds(d, mold);
}

static int allocate(struct descriptor *d, STATEMENT) {
  if (is_taken(d))
    return report(STAT_ALLOCATION, "Attempt to allocate an allocated object", has_stat, errmsg, file, line);
  if (!allocate_object(d))
    return report(STAT_ALLOCATION, "Allocation would exceed memory limit", has_stat, errmsg, file, line);
  return 0;
}

int RUNTIME(PointerAllocate)(struct descriptor *d, STATEMENT, UNUSED void *device_copy) {
  int stat = allocate(d, has_stat, errmsg, file, line);
  if (stat == 0 && derived_type_of(d))
    wrun_f_initialize(d);
  return stat;
}

int RUNTIME(AllocatableAllocate)(struct descriptor *d, UNUSED void *device_stream, STATEMENT, void *device_copy) {
  return RUNTIME(PointerAllocate)(d, has_stat, errmsg, file, line, device_copy);
}

int RUNTIME(AllocatableAllocateSource)(struct descriptor *d, const struct descriptor *source, STATEMENT) {
  if (!is_taken(d) && source->rank > 0 && !same_shape(d, source))
    return report(STAT_ALLOCATION, "The object to allocate and SOURCE= differ in shape", has_stat, errmsg, file, line);
  int stat = allocate(d, has_stat, errmsg, file, line);
  if (stat == 0) {
    wrun_f_copy_elements(d, source);
    wrun_f_unshare_components(d, file, line);
  }
  return stat;
}

static void destroy(struct descriptor *d) {
  if (derived_type_of(d))
    wrun_f_finalize(d);
  wrun_f_free_elements(d);
}

int RUNTIME(AllocatableDeallocate)(struct descriptor *d, STATEMENT) {
  if (!d->base)
    return report(STAT_DEALLOCATION, "Attempt to deallocate an unallocated object", has_stat, errmsg, file, line);
  if (!claim_for_deallocation(d))
    return report(STAT_DEALLOCATION, "Attempt to deallocate a pointer that is not the whole of an allocated target",
                  has_stat, errmsg, file, line);
  destroy(d);
  return 0;
}

/* A polymorphic object without a value has its declared type, which is null for class(*). */
static void reset_type(struct descriptor *d, const struct derived_type *declared) {
  if (declared)
    set_type(d, TYPE_DERIVED, declared->size, declared);
  else
    set_type(d, TYPE_OTHER, 0, NULL);
}

int RUNTIME(AllocatableDeallocatePolymorphic)(struct descriptor *d, const struct derived_type *declared, STATEMENT) {
  int stat = RUNTIME(AllocatableDeallocate)(d, has_stat, errmsg, file, line);
  if (stat == 0)
    reset_type(d, declared);
  return stat;
}

/* `declared` is the declared type of a polymorphic `from`, or null. */
int RUNTIME(MoveAlloc)(struct descriptor *to, struct descriptor *from, const struct derived_type *declared,
                       UNUSED bool has_stat, UNUSED const struct descriptor *errmsg, UNUSED_SOURCE) {
  /* Detach the value first, since `from` may be a component of `to`. */
  union descriptor_storage storage;
  const struct descriptor *moved = view_of(&storage, from);
  from->base = NULL;
  if (declared)
    reset_type(from, declared);
  if (to->base)
    destroy(to);
  if (!moved->base)
    return 0;
  to->base = moved->base;
  copy_type(to, moved);
  for (int i = 0; i < to->rank; i++)
    to->dim[i] = moved->dim[i];
  return 0;
}

#define SAME_FOR_POINTERS(name)                                                                                        \
  extern __typeof__(RUNTIME(Allocatable##name)) RUNTIME(Pointer##name)                                                 \
      __attribute__((alias("_FortranAAllocatable" #name)))

SAME_FOR_POINTERS(SetBounds);
SAME_FOR_POINTERS(ApplyMold);
SAME_FOR_POINTERS(AllocateSource);
SAME_FOR_POINTERS(Deallocate);
SAME_FOR_POINTERS(DeallocatePolymorphic);
