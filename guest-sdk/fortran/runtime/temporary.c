/* The compiler's temporaries: contiguous copies of arguments, array constructors, and the values that
 * FORALL and WHERE save before they assign. */
#include "../mpi/copies.h"
#include "derived.h"

void RUNTIME(CopyInAssign)(struct descriptor *copy, const struct descriptor *variable, SOURCE) {
  view_of(copy, variable);
  copy->attribute = ATTRIBUTE_ALLOCATABLE;
  wrun_f_allocate_elements(copy, file, line);
  wrun_f_copy_elements(copy, variable);
  /* A nonblocking MPI call may need the copy for longer than the call that it is made for. */
  wrun_f_register_copy(copy->base, variable);
}

/* The variable is null if the procedure cannot have changed the copy. */
void RUNTIME(CopyOutAssign)(const struct descriptor *variable, struct descriptor *copy, UNUSED_SOURCE) {
  bool taken_over = wrun_f_return_copy(copy->base);
  if (!taken_over) {
    if (variable)
      wrun_f_copy_elements(variable, copy);
    free(copy->base);
  }
  copy->base = NULL;
}

/* An array constructor under way. flang reserves 80 bytes for it, and gives the array its final extent
 * and its memory at the start if it knows them. */
struct constructor {
  struct descriptor *array;
  int64_t count, capacity;
  bool length_from_values; /* it has no type specification */
  int line;
  const char *file;
};

void RUNTIME(InitArrayConstructorVector)(struct constructor *c, struct descriptor *array, bool length_from_values,
                                         SOURCE) {
  *c = (struct constructor){array, 0, array->base ? array->dim[0].extent : 0, length_from_values, line, file};
}

/* Returns the place for `count` more elements. */
static char *extend(struct constructor *c, int64_t count) {
  struct descriptor *array = c->array;
  int64_t start = c->count;
  c->count += count;
  if (array->dim[0].extent < c->count)
    set_extent(&array->dim[0], c->count);
  if (!array->base || c->count > c->capacity) {
    c->capacity = array->dim[0].extent + c->capacity + 8;
    array->base = wrun_f_reallocate(array->base, c->capacity * array->element_size, c->file, c->line);
    array->dim[0].stride = array->element_size;
  }
  return array->base + start * array->element_size;
}

void RUNTIME(PushArrayConstructorSimpleScalar)(struct constructor *c, const void *value) {
  move_bytes(extend(c, 1), value, c->array->element_size);
}

void RUNTIME(PushArrayConstructorValue)(struct constructor *c, const struct descriptor *value) {
  struct descriptor *array = c->array;
  if (c->length_from_values && category_of(array) == CATEGORY_CHARACTER) {
    if (!array->base)
      array->element_size = value->element_size;
    if (array->element_size != value->element_size)
      wrun_f_fail(c->file, c->line, "Different CHARACTER lengths (%zu/%zu) in array constructor",
                  array->element_size / kind_of(array), value->element_size / kind_of(array));
  }
  union descriptor_storage storage;
  struct descriptor *part = view_of(&storage, value);
  part->base = extend(c, element_count(value));
  copy_type(part, array);
  set_strides(part, part->element_size);
  wrun_f_copy_elements(part, value);
  wrun_f_unshare_components(part, c->file, c->line);
}

/* Saved descriptors. In a stack of values, each has its own copy of the elements. */
struct stack {
  struct descriptor **entries;
  size_t count, capacity;
  const char *file;
  int line;
};

struct stack *RUNTIME(CreateDescriptorStack)(SOURCE) {
  struct stack *stack = wrun_f_reallocate(NULL, sizeof *stack, file, line);
  *stack = (struct stack){.file = file, .line = line};
  return stack;
}

void RUNTIME(PushDescriptor)(struct stack *stack, const struct descriptor *d) {
  if (stack->count == stack->capacity) {
    stack->capacity = 2 * stack->capacity + 8;
    stack->entries =
        wrun_f_reallocate(stack->entries, stack->capacity * sizeof *stack->entries, stack->file, stack->line);
  }
  stack->entries[stack->count] = view_of(wrun_f_reallocate(NULL, descriptor_size(d), stack->file, stack->line), d);
  stack->count++;
}

void RUNTIME(DescriptorAt)(const struct stack *stack, uint64_t index, struct descriptor *result) {
  view_of(result, stack->entries[index]);
}

void RUNTIME(DestroyDescriptorStack)(struct stack *stack) {
  for (size_t i = 0; i < stack->count; i++)
    free(stack->entries[i]);
  free(stack->entries);
  free(stack);
}

struct stack *RUNTIME(CreateValueStack)(SOURCE) { return RUNTIME(CreateDescriptorStack)(file, line); }

void RUNTIME(PushValue)(struct stack *stack, const struct descriptor *value) {
  RUNTIME(PushDescriptor)(stack, value);
  wrun_f_unshare(stack->entries[stack->count - 1], stack->file, stack->line);
}

void RUNTIME(ValueAt)(const struct stack *stack, uint64_t index, struct descriptor *result) {
  RUNTIME(DescriptorAt)(stack, index, result);
}

void RUNTIME(DestroyValueStack)(struct stack *stack) {
  for (size_t i = 0; i < stack->count; i++)
    wrun_f_free_elements(stack->entries[i]);
  RUNTIME(DestroyDescriptorStack)(stack);
}
