/* Default initialisation, deep copies and deallocation of derived types, and tests of dynamic type. */
#include "derived.h"

static size_t component_element_size(const struct component *component) {
  if (component->category == CATEGORY_DERIVED)
    return component->type ? component->type->size : 0;
  if (component->category != CATEGORY_CHARACTER)
    return wrun_f_type_size(component->category, component->kind);
  bool has_length = component->length.genre == VALUE_EXPLICIT && component->length.value > 0;
  return has_length ? component->kind * component->length.value : 0;
}

static int64_t component_count(const struct component *component) {
  int64_t count = 1;
  for (int i = 0; i < component->rank; i++) {
    int64_t extent = component->bounds[i][1].value - component->bounds[i][0].value + 1;
    count *= extent > 0 ? extent : 0;
  }
  return count;
}

size_t wrun_f_component_size(const struct component *component) {
  if (component->genre == COMPONENT_DATA)
    return component_count(component) * component_element_size(component);
  size_t size = sizeof(struct descriptor) + component->rank * sizeof(struct dimension);
  return component->category == CATEGORY_DERIVED ? size + sizeof(struct addendum) : size;
}

/* Starts a descriptor with the component's declared type and rank. */
static struct descriptor *start_component(void *storage, const struct component *component, enum attribute attribute) {
  struct descriptor *d = start_descriptor(storage, component->rank, attribute);
  int code = wrun_f_type_code(component->category, component->kind);
  if (component->category == CATEGORY_DERIVED) {
    d->flags = HAS_ADDENDUM;
    code = component->type ? TYPE_DERIVED : TYPE_OTHER;
  }
  set_type(d, code, component_element_size(component), component->type);
  for (int i = 0; i < d->rank; i++)
    d->dim[i] = (struct dimension){.lower = 1};
  return d;
}

struct descriptor *wrun_f_describe_component(union descriptor_storage *storage, const struct component *component,
                                             char *object) {
  struct descriptor *d = start_component(storage, component, ATTRIBUTE_OTHER);
  d->base = object + component->offset;
  for (int i = 0; i < d->rank; i++)
    set_bounds(&d->dim[i], component->bounds[i][0].value, component->bounds[i][1].value);
  set_strides(d, d->element_size);
  return d;
}

struct descriptor *wrun_f_describe_object(union descriptor_storage *storage, const struct derived_type *type,
                                          char *object) {
  struct descriptor *d = start_descriptor(storage, 0, ATTRIBUTE_OTHER);
  d->base = object;
  set_type(d, TYPE_DERIVED, type->size, type);
  return d;
}

static void initialize_object(char *object, const struct derived_type *type) {
  for (int64_t i = 0; i < type->components.count; i++) {
    const struct component *component = &type->components.entries[i];
    char *place = object + component->offset;
    if (component->genre == COMPONENT_ALLOCATABLE) {
      start_component(place, component, ATTRIBUTE_ALLOCATABLE);
    } else if (component->initial_value) {
      move_bytes(place, component->initial_value, wrun_f_component_size(component));
    } else if (component->genre == COMPONENT_POINTER) {
      start_component(place, component, ATTRIBUTE_POINTER);
    } else if (component->type && !component->type->no_initialization) {
      int64_t count = component_count(component);
      for (int64_t j = 0; j < count; j++)
        initialize_object(place + j * component->type->size, component->type);
    }
  }
  for (int64_t i = 0; i < type->procedure_components.count; i++) {
    const struct procedure_component *component = &type->procedure_components.entries[i];
    *(procedure *)(object + component->offset) = component->initial_value;
  }
}

void wrun_f_initialize(const struct descriptor *d) {
  const struct derived_type *type = derived_type_of(d);
  if (!type || type->no_initialization || !d->base || element_count(d) <= 0)
    return;
  initialize_object(d->base, type);
  if (d->rank > 0) {
    struct descriptor first = {.base = d->base, .element_size = d->element_size};
    wrun_f_copy_elements(d, &first);
  }
}

static void visit_object(char *object, const struct derived_type *type, allocatable_visitor *visit, void *context) {
  for (int64_t i = 0; i < type->components.count; i++) {
    const struct component *component = &type->components.entries[i];
    if (component->genre == COMPONENT_ALLOCATABLE) {
      visit(component_descriptor(component, object), context);
    } else if (component->genre == COMPONENT_DATA && may_own_memory(component->type)) {
      int64_t count = component_count(component);
      for (int64_t j = 0; j < count; j++)
        visit_object(object + component->offset + j * component->type->size, component->type, visit, context);
    }
  }
}

void wrun_f_visit_allocatables(const struct descriptor *d, allocatable_visitor *visit, void *context) {
  const struct derived_type *type = derived_type_of(d);
  if (!may_own_memory(type) || !d->base)
    return;
  struct cursor c;
  cursor_start(&c, d);
  for (int64_t left = element_count(d); left > 0; left--) {
    visit_object(c.element, type, visit, context);
    cursor_advance(&c);
  }
}

static void free_component(struct descriptor *d, UNUSED void *context) {
  if (d->base)
    wrun_f_free_elements(d);
}

void wrun_f_free_components(const struct descriptor *d) { wrun_f_visit_allocatables(d, free_component, NULL); }

void wrun_f_free_elements(struct descriptor *d) {
  if (derived_type_of(d))
    wrun_f_free_components(d);
  free(d->base);
  d->base = NULL;
}

struct statement {
  const char *file;
  int line;
};

static void unshare_component(struct descriptor *d, void *context) {
  const struct statement *statement = context;
  if (d->base)
    wrun_f_unshare(d, statement->file, statement->line);
}

void wrun_f_unshare_components(const struct descriptor *d, SOURCE) {
  struct statement statement = {file, line};
  wrun_f_visit_allocatables(d, unshare_component, &statement);
}

/* Not inlined, to keep its storage off the stack while a long list is copied by recursion. */
__attribute__((noinline)) static void move_to_new_memory(struct descriptor *d, SOURCE) {
  union descriptor_storage storage;
  const struct descriptor *original = view_of(&storage, d);
  wrun_f_allocate_elements(d, file, line);
  wrun_f_copy_elements(d, original);
}

void wrun_f_unshare(struct descriptor *d, SOURCE) {
  move_to_new_memory(d, file, line);
  if (derived_type_of(d))
    wrun_f_unshare_components(d, file, line);
}

void RUNTIME(Initialize)(const struct descriptor *d, UNUSED_SOURCE) { wrun_f_initialize(d); }

void RUNTIME(DestroyWithoutFinalization)(const struct descriptor *d) { wrun_f_free_components(d); }

bool RUNTIME(ClassIs)(const struct descriptor *d, const struct derived_type *ancestor) {
  for (const struct derived_type *type = derived_type_of(d); type; type = parent_of(type))
    if (type == ancestor)
      return true;
  return false;
}

bool RUNTIME(SameTypeAs)(const struct descriptor *a, const struct descriptor *b) {
  const struct derived_type *a_type = derived_type_of(a);
  const struct derived_type *b_type = derived_type_of(b);
  if (!a_type || !b_type)
    return a->type == b->type && a->type != TYPE_OTHER && a_type == b_type;
  /* Kind parameters do not count. */
  return a_type == b_type || (a_type->uninstantiated && a_type->uninstantiated == b_type->uninstantiated);
}

bool RUNTIME(ExtendsTypeOf)(const struct descriptor *a, const struct descriptor *mold) {
  if (derived_type_of(mold))
    return RUNTIME(ClassIs)(a, derived_type_of(mold));
  /* Every type extends a class(*) that has no dynamic type. */
  return !mold->base || a->type == mold->type;
}
