/* Intrinsic assignment (Fortran 2008, 7.2.1). */
#include "derived.h"

/* What an assignment may do besides copying. */
enum {
  TAKE_LENGTH = 1, /* an allocatable string takes the length of the value */
  TAKE_TYPE = 2,   /* an allocatable takes its dynamic type */
  CALL_USER = 4,   /* call final subroutines, and the defined assignments of components */
};

struct span {
  const char *start, *end;
};

INLINE struct span span_of(const struct descriptor *d) {
  struct span span = {d->base, d->base + d->element_size};
  for (int i = 0; i < d->rank; i++) {
    int64_t reach = (d->dim[i].extent - 1) * d->dim[i].stride;
    if (reach < 0)
      span.start += reach;
    else
      span.end += reach;
  }
  return span;
}

INLINE bool spans_meet(struct span a, struct span b) { return a.start < b.end && b.start < a.end; }

struct search {
  const struct descriptor *wanted;
  struct span span;
  bool found;
};

static void search_in(struct descriptor *d, void *context) {
  struct search *search = context;
  if (d == search->wanted || (d->base && spans_meet(span_of(d), search->span)))
    search->found = true;
  else if (derived_type_of(d))
    wrun_f_visit_allocatables(d, search_in, search);
}

/* Whether `part` may lie in `whole` or in what that owns, as in list = list%next. */
static bool may_hold(const struct descriptor *whole, const struct descriptor *part) {
  struct search search = {.wanted = part};
  if (part->base)
    search.span = span_of(part);
  search_in((struct descriptor *)whole, &search);
  return search.found;
}

static void assign_by_components(const struct descriptor *to, const struct descriptor *from, SOURCE);

/* Calls the defined assignment of a component's declared type, if one fits. Returns whether it did. */
static bool call_defined_assignment(const struct descriptor *to, const struct descriptor *from,
                                    const struct derived_type *declared) {
  const struct special_binding *special = NULL;
  if (to->rank == 0)
    special = find_special(declared, SPECIAL_SCALAR_ASSIGNMENT);
  if (!special)
    special = find_special(declared, SPECIAL_ELEMENTAL_ASSIGNMENT);
  if (!special)
    return false;

  const struct derived_type *type = derived_type_of(to);
  void (*subroutine)(void *, void *) = (void (*)(void *, void *))special_code(special, type);
  for (int64_t i = 0, count = element_count(to); i < count; i++) {
    union descriptor_storage storage[2];
    void *arguments[2] = {to->base + i * type->size, from->base + i * type->size};
    for (int j = 0; j < 2; j++)
      if (special->descriptor_arguments >> j & 1)
        arguments[j] = wrun_f_describe_object(&storage[j], type, arguments[j]);
    subroutine(arguments[0], arguments[1]);
  }
  return true;
}

/* Gives a value to `to`, none of whose components is allocated. */
static void define(const struct descriptor *to, const struct descriptor *from, int options, SOURCE) {
  const struct derived_type *type = derived_type_of(to);
  if (type && options & CALL_USER && !type->no_defined_assignment) {
    assign_by_components(to, from, file, line);
    return;
  }
  wrun_f_copy_elements(to, from);
  if (may_own_memory(type))
    wrun_f_unshare_components(to, file, line);
}

static void assign_component(const struct component *component, char *to_object, char *from_object, SOURCE) {
  union descriptor_storage to_storage, from_storage;
  struct descriptor *to, *from;
  if (component->genre == COMPONENT_DATA && component->type) {
    to = wrun_f_describe_component(&to_storage, component, to_object);
    from = wrun_f_describe_component(&from_storage, component, from_object);
  } else {
    move_bytes(to_object + component->offset, from_object + component->offset, wrun_f_component_size(component));
    to = component_descriptor(component, to_object);
    from = component_descriptor(component, from_object);
    if (component->genre != COMPONENT_ALLOCATABLE || !from->base)
      return;
    wrun_f_allocate_elements(to, file, line);
    wrun_f_initialize(to);
  }
  if (!component->type || !call_defined_assignment(to, from, component->type))
    define(to, from, CALL_USER, file, line);
}

static void assign_by_components(const struct descriptor *to, const struct descriptor *from, SOURCE) {
  const struct derived_type *type = derived_type_of(to);
  struct cursor target, source;
  cursor_start(&target, to);
  cursor_start(&source, from);
  for (int64_t left = element_count(to); left > 0; left--) {
    for (int64_t i = 0; i < type->components.count; i++)
      assign_component(&type->components.entries[i], target.element, source.element, file, line);
    for (int64_t i = 0; i < type->procedure_components.count; i++) {
      uint64_t offset = type->procedure_components.entries[i].offset;
      *(procedure *)(target.element + offset) = *(procedure *)(source.element + offset);
    }
    cursor_advance(&target);
    cursor_advance(&source);
  }
}

static bool must_allocate(const struct descriptor *to, const struct descriptor *from, int options) {
  if (to->attribute != ATTRIBUTE_ALLOCATABLE)
    return false;
  if (!to->base || (from->rank > 0 && !same_shape(to, from)))
    return true;
  if (options & TAKE_TYPE && (to->type != from->type || derived_type_of(to) != derived_type_of(from)))
    return true;
  return options & TAKE_LENGTH && !derived_type_of(to) && to->element_size != from->element_size;
}

static void reallocate(struct descriptor *to, const struct descriptor *from, int options, SOURCE) {
  if (!to->base && to->rank != from->rank)
    wrun_f_fail(file, line, "Assignment of scalar to unallocated array");
  free(to->base);
  if (options & TAKE_TYPE || (options & TAKE_LENGTH && !derived_type_of(to)))
    copy_type(to, from);
  copy_bounds(to, from);
  wrun_f_allocate_elements(to, file, line);
  if (options & CALL_USER && derived_type_of(to) && !derived_type_of(to)->no_defined_assignment)
    wrun_f_initialize(to);
}

static void check_conformance(const struct descriptor *to, const struct descriptor *from, SOURCE) {
  if (element_count(to) == 0 && element_count(from) == 0)
    return;
  for (int i = 0; i < from->rank; i++)
    if (to->dim[i].extent != from->dim[i].extent)
      wrun_f_fail(file, line, "Array bound mismatch for dimension %d in assignment (%ld/%ld)", i + 1,
                  (long)to->dim[i].extent, (long)from->dim[i].extent);
  if (!to->base && to->element_size > 0 && element_count(to) > 0)
    wrun_f_fail(file, line, "Assignment to a variable that is not allocated or associated");
}

__attribute__((noinline)) static void assign_in_full(struct descriptor *to, const struct descriptor *from, int options,
                                                     SOURCE) {
  if (!from->base && from->element_size > 0 && element_count(from) > 0)
    wrun_f_fail(file, line, "Assignment from a variable that is not allocated or associated");
  bool allocate = must_allocate(to, from, options);
  if (!allocate)
    check_conformance(to, from, file, line);

  /* The value is that from before any part of the variable changes. */
  union descriptor_storage storage;
  struct descriptor *copy = NULL;
  if (may_hold(from, to) || (may_own_memory(derived_type_of(to)) && may_hold(to, from))) {
    copy = view_of(&storage, from);
    wrun_f_unshare(copy, file, line);
    from = copy;
  }

  if (derived_type_of(to)) {
    if (options & CALL_USER)
      wrun_f_finalize(to);
    wrun_f_free_components(to);
  }
  if (allocate)
    reallocate(to, from, options, file, line);
  define(to, from, options, file, line);
  if (copy)
    wrun_f_free_elements(copy);
}

static struct descriptor *view_backwards(union descriptor_storage *storage, const struct descriptor *d) {
  struct descriptor *view = view_of(storage, d);
  for (int i = 0; i < d->rank; i++) {
    view->base += (d->dim[i].extent - 1) * d->dim[i].stride;
    view->dim[i].stride = -d->dim[i].stride;
  }
  return view;
}

/* Sections that overlap but have the same ascending strides, as in a(2:n) = a(1:n-1), need no temporary:
 * one of the two directions reads each element before it is written. Returns whether it copied. */
__attribute__((noinline)) static bool shift_in_place(const struct descriptor *to, const struct descriptor *from) {
  if (from->rank != to->rank)
    return false;
  for (int i = 0; i < to->rank; i++)
    if (to->dim[i].stride != from->dim[i].stride || to->dim[i].stride < 0)
      return false;
  union descriptor_storage to_storage, from_storage;
  if (to->base <= from->base)
    wrun_f_copy_elements(to, from);
  else
    wrun_f_copy_elements(view_backwards(&to_storage, to), view_backwards(&from_storage, from));
  return true;
}

/* Whether the assignment only copies bytes into a variable that stays as it is. */
INLINE bool is_plain_copy(const struct descriptor *to, const struct descriptor *from) {
  if (!to->base || !from->base || to->type != from->type || to->element_size != from->element_size)
    return false;
  const struct derived_type *type = derived_type_of(to);
  if (type && (type != derived_type_of(from) || !type->no_destruction || !type->no_defined_assignment))
    return false;
  return from->rank == 0 || same_shape(to, from);
}

static void assign(struct descriptor *to, const struct descriptor *from, int options, SOURCE) {
  if (!is_plain_copy(to, from))
    assign_in_full(to, from, options, file, line);
  else if (!spans_meet(span_of(to), span_of(from)))
    wrun_f_copy_elements(to, from);
  else if (!shift_in_place(to, from))
    assign_in_full(to, from, options, file, line);
}

void RUNTIME(Assign)(struct descriptor *to, const struct descriptor *from, SOURCE) {
  assign(to, from, TAKE_LENGTH | CALL_USER, file, line);
}

void RUNTIME(AssignExplicitLengthCharacter)(struct descriptor *to, const struct descriptor *from, SOURCE) {
  assign(to, from, CALL_USER, file, line);
}

void RUNTIME(AssignPolymorphic)(struct descriptor *to, const struct descriptor *from, SOURCE) {
  assign(to, from, TAKE_LENGTH | TAKE_TYPE | CALL_USER, file, line);
}

/* The variable is the compiler's own, and holds garbage if it is allocated. */
void RUNTIME(AssignTemporary)(struct descriptor *to, const struct descriptor *from, SOURCE) {
  if (may_own_memory(derived_type_of(to)))
    wrun_f_initialize(to);
  assign(to, from, TAKE_LENGTH | TAKE_TYPE, file, line);
}
