/* The tables in which flang 22 describes a derived type. Their layout is that of the types in its
 * module __fortran_type_info, whose pointer components are descriptors. */
#pragma once
#include "descriptor.h"

/* A character(:) pointer. */
struct name {
  const char *text;
  size_t length;
  int64_t unused;
};

/* A pointer to a contiguous array of rank 1, of a derived type. */
#define TABLE_OF(entry)                                                                                                \
  struct {                                                                                                             \
    const entry *entries;                                                                                              \
    int64_t unused_header[3];                                                                                          \
    int64_t count;                                                                                                     \
    int64_t unused_addendum[3];                                                                                        \
  }

/* A bound or a length. */
struct type_value {
  uint8_t genre;
  int64_t value;
};

enum { VALUE_DEFERRED = 1, VALUE_EXPLICIT };

enum component_genre { COMPONENT_DATA = 1, COMPONENT_POINTER, COMPONENT_ALLOCATABLE };

/* A pointer or allocatable component is stored as a descriptor. */
struct component {
  struct name name;
  uint8_t genre;
  uint8_t category;
  uint8_t kind;
  uint8_t rank;
  uint64_t offset;
  struct type_value length;        /* in characters */
  const struct derived_type *type; /* null for intrinsic types and class(*) */
  int64_t unused_type[4];
  TABLE_OF(struct type_value) length_parameters;
  const struct type_value (*bounds)[2]; /* lower and upper, for each dimension of a data component */
  int64_t unused_bounds[10];
  const void *initial_value; /* the component's bytes, or null */
};

typedef void (*procedure)(void);

struct procedure_component {
  struct name name;
  uint64_t offset;
  procedure initial_value;
};

/* A type-bound procedure. */
struct binding {
  procedure code;
  struct name name;
};

enum special {
  SPECIAL_SCALAR_ASSIGNMENT = 1,
  SPECIAL_ELEMENTAL_ASSIGNMENT,
  SPECIAL_READ_FORMATTED,
  SPECIAL_READ_UNFORMATTED,
  SPECIAL_WRITE_FORMATTED,
  SPECIAL_WRITE_UNFORMATTED,
  SPECIAL_ELEMENTAL_FINAL,
  SPECIAL_ASSUMED_RANK_FINAL,
  SPECIAL_SCALAR_FINAL, /* add the rank for an array's */
};

/* A procedure that the runtime calls. */
struct special_binding {
  uint8_t which;
  uint8_t descriptor_arguments; /* bit i is set if argument i is passed by descriptor */
  uint8_t binding;              /* 1 + its index among the type's bindings, or 0 */
  uint8_t flag;                 /* final: the array must be contiguous; I/O: unit and iostat are integer(8) */
  procedure code;
};

struct derived_type {
  TABLE_OF(struct binding) bindings;
  struct name name;
  uint64_t size;
  const struct derived_type *uninstantiated; /* for a type with kind parameters */
  int64_t unused_uninstantiated[4];
  int64_t unused_parameters[12];
  TABLE_OF(struct component) components; /* in order of declaration, the parent first */
  TABLE_OF(struct procedure_component) procedure_components;
  TABLE_OF(struct special_binding) specials; /* sorted by `which` */
  uint32_t special_set;                      /* bit `which` is set for each */
  bool has_parent;
  bool no_initialization;
  bool no_destruction;
  bool no_finalization;
  bool no_defined_assignment;
};

_Static_assert(sizeof(struct component) == 256 && sizeof(struct derived_type) == 440, "flang's layout");

static inline const struct derived_type *parent_of(const struct derived_type *type) {
  return type->has_parent ? type->components.entries[0].type : NULL;
}

/* Returns null if the type has no such procedure. */
static inline const struct special_binding *find_special(const struct derived_type *type, enum special which) {
  uint32_t bit = 1u << which;
  if (!(type->special_set & bit))
    return NULL;
  return &type->specials.entries[__builtin_popcount(type->special_set & (bit - 1))];
}

/* The code to call for an object of the given dynamic type, which may override the binding. */
static inline procedure special_code(const struct special_binding *special, const struct derived_type *type) {
  return special->binding ? type->bindings.entries[special->binding - 1].code : special->code;
}

/* Describes a data component of `object`, with its declared bounds. */
struct descriptor *wrun_f_describe_component(union descriptor_storage *storage, const struct component *component,
                                             char *object);
