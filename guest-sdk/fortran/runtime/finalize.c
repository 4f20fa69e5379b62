/* Finalisation (Fortran 2008, 4.5.6). */
#include "derived.h"

static void call_final(const struct special_binding *final, struct descriptor *d) {
  void (*subroutine)(void *) = (void (*)(void *))final->code;
  subroutine(final->descriptor_arguments & 1 ? (void *)d : d->base);
}

static void call_elemental_final(const struct special_binding *final, const struct descriptor *d) {
  union descriptor_storage storage;
  struct cursor c;
  cursor_start(&c, d);
  for (int64_t left = element_count(d); left > 0; left--) {
    call_final(final, wrun_f_describe_object(&storage, derived_type_of(d), c.element));
    cursor_advance(&c);
  }
}

/* A section, or the parents of an array's elements, has gaps that the subroutine may not accept. */
static void call_final_on_copy(const struct special_binding *final, const struct descriptor *d) {
  union descriptor_storage storage;
  struct descriptor *copy = view_of(&storage, d);
  wrun_f_allocate_elements(copy, NULL, 0);
  wrun_f_copy_elements(copy, d);
  call_final(final, copy);
  wrun_f_copy_elements(d, copy);
  free(copy->base);
}

/* Not inlined, to keep its storage off the stack while a long list is finalised by recursion. */
__attribute__((noinline)) static void call_own_final(const struct descriptor *d, const struct derived_type *type) {
  union descriptor_storage storage;
  struct descriptor *argument = view_of(&storage, d);
  argument->attribute = ATTRIBUTE_OTHER;
  set_type(argument, TYPE_DERIVED, type->size, type);
  for (int i = 0; i < d->rank; i++)
    argument->dim[i].lower = 1;

  const struct special_binding *final = find_special(type, SPECIAL_SCALAR_FINAL + d->rank);
  if (!final)
    final = find_special(type, SPECIAL_ASSUMED_RANK_FINAL);
  if (final) {
    bool takes_gaps = final->descriptor_arguments & 1 && !final->flag;
    if (takes_gaps || is_contiguous(argument))
      call_final(final, argument);
    else
      call_final_on_copy(final, argument);
    return;
  }
  final = find_special(type, SPECIAL_ELEMENTAL_FINAL);
  if (final)
    call_elemental_final(final, argument);
}

__attribute__((noinline)) static void finalize_data_component(const struct component *component, char *object) {
  union descriptor_storage storage;
  wrun_f_finalize(wrun_f_describe_component(&storage, component, object));
}

static void finalize_components(char *object, const struct derived_type *type) {
  for (int64_t i = type->has_parent ? 1 : 0; i < type->components.count; i++) {
    const struct component *component = &type->components.entries[i];
    if (component->genre == COMPONENT_ALLOCATABLE)
      wrun_f_finalize(component_descriptor(component, object));
    else if (component->genre == COMPONENT_DATA && component->type && !component->type->no_finalization)
      finalize_data_component(component, object);
  }
}

void wrun_f_finalize(const struct descriptor *d) {
  if (!d->base)
    return;
  for (const struct derived_type *type = derived_type_of(d); type && !type->no_finalization; type = parent_of(type)) {
    call_own_final(d, type);
    struct cursor c;
    cursor_start(&c, d);
    for (int64_t left = element_count(d); left > 0; left--) {
      finalize_components(c.element, type);
      cursor_advance(&c);
    }
  }
}

void RUNTIME(Finalize)(const struct descriptor *d, UNUSED_SOURCE) { wrun_f_finalize(d); }

void RUNTIME(Destroy)(const struct descriptor *d) {
  wrun_f_finalize(d);
  wrun_f_free_components(d);
}
