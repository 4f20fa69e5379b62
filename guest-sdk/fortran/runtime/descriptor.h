/* The descriptor in which flang 22 passes arrays, strings and polymorphic objects. It is the
 * CFI_cdesc_t of ISO_Fortran_binding.h, followed by an addendum that gives the dynamic type. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The name by which flang's code calls an entry point of the runtime. */
#define RUNTIME(name) _FortranA##name

enum { MAX_RANK = 15, DESCRIPTOR_VERSION = 20240719 };

enum attribute { ATTRIBUTE_OTHER, ATTRIBUTE_POINTER, ATTRIBUTE_ALLOCATABLE };

enum category {
  CATEGORY_INTEGER,
  CATEGORY_UNSIGNED,
  CATEGORY_REAL,
  CATEGORY_COMPLEX,
  CATEGORY_CHARACTER,
  CATEGORY_LOGICAL,
  CATEGORY_DERIVED,
};

/* The type codes that flang writes. */
enum type_code {
  TYPE_OTHER = -1, /* class(*) with no dynamic type, or type(*) */
  TYPE_INTEGER1 = 7,
  TYPE_INTEGER2,
  TYPE_INTEGER4,
  TYPE_INTEGER8,
  TYPE_INTEGER16,
  TYPE_LOGICAL2 = 13,
  TYPE_LOGICAL4,
  TYPE_LOGICAL8,
  TYPE_REAL2 = 25,
  TYPE_REAL3,
  TYPE_REAL4,
  TYPE_REAL8,
  TYPE_REAL10,
  TYPE_LONG_DOUBLE,
  TYPE_REAL16,
  TYPE_COMPLEX2,
  TYPE_COMPLEX3,
  TYPE_COMPLEX4,
  TYPE_COMPLEX8,
  TYPE_COMPLEX10,
  TYPE_LONG_DOUBLE_COMPLEX,
  TYPE_COMPLEX16,
  TYPE_LOGICAL1,
  TYPE_CHARACTER1,
  TYPE_C_POINTER,
  TYPE_DERIVED,
  TYPE_CHARACTER2,
  TYPE_CHARACTER4,
  TYPE_UNSIGNED1,
  TYPE_UNSIGNED16 = 49,
};

struct dimension {
  int64_t lower;
  int64_t extent; /* -1 in the last dimension of an assumed-size array */
  int64_t stride; /* in bytes, and may be negative */
};

struct descriptor {
  char *base; /* the first element; null if unallocated or disassociated */
  size_t element_size;
  int version;
  uint8_t rank;
  int8_t type;
  uint8_t attribute;
  uint8_t flags;
  struct dimension dim[];
};

enum { HAS_ADDENDUM = 1 };

/* Follows the last dimension, if the flags say so. */
struct addendum {
  const struct derived_type *type;
  int64_t length_parameter; /* flang 22 compiles no type that has one */
};

/* Room for a descriptor of any rank. */
union descriptor_storage {
  struct descriptor descriptor;
  char bytes[sizeof(struct descriptor) + MAX_RANK * sizeof(struct dimension) + sizeof(struct addendum)];
};

static inline struct addendum *addendum_of(const struct descriptor *d) {
  return d->flags & HAS_ADDENDUM ? (struct addendum *)(d->dim + d->rank) : NULL;
}

/* The dynamic type, or null if that is intrinsic. */
static inline const struct derived_type *derived_type_of(const struct descriptor *d) {
  return d->flags & HAS_ADDENDUM ? addendum_of(d)->type : NULL;
}

static inline size_t descriptor_size(const struct descriptor *d) {
  size_t size = sizeof *d + d->rank * sizeof(struct dimension);
  return d->flags & HAS_ADDENDUM ? size + sizeof(struct addendum) : size;
}

static inline enum category category_of(const struct descriptor *d) {
  switch (d->type) {
  case TYPE_INTEGER1 ... TYPE_INTEGER16:
    return CATEGORY_INTEGER;
  case TYPE_LOGICAL2 ... TYPE_LOGICAL8:
  case TYPE_LOGICAL1:
    return CATEGORY_LOGICAL;
  case TYPE_REAL2 ... TYPE_REAL16:
    return CATEGORY_REAL;
  case TYPE_COMPLEX2 ... TYPE_COMPLEX16:
    return CATEGORY_COMPLEX;
  case TYPE_CHARACTER1:
  case TYPE_CHARACTER2:
  case TYPE_CHARACTER4:
    return CATEGORY_CHARACTER;
  case TYPE_UNSIGNED1 ... TYPE_UNSIGNED16:
    return CATEGORY_UNSIGNED;
  default:
    return CATEGORY_DERIVED;
  }
}

/* The kind of an intrinsic type. */
static inline int kind_of(const struct descriptor *d) {
  switch (d->type) {
  case TYPE_CHARACTER1:
    return 1;
  case TYPE_CHARACTER2:
    return 2;
  case TYPE_CHARACTER4:
    return 4;
  case TYPE_REAL3:
  case TYPE_COMPLEX3:
    return 3;
  case TYPE_REAL10:
  case TYPE_COMPLEX10:
    return 10;
  default:
    return category_of(d) == CATEGORY_COMPLEX ? d->element_size / 2 : d->element_size;
  }
}

static inline int64_t element_count(const struct descriptor *d) {
  int64_t count = 1;
  for (int i = 0; i < d->rank; i++)
    count *= d->dim[i].extent;
  return count;
}

/* Whether the elements follow one another in memory, in array element order. */
static inline bool is_contiguous(const struct descriptor *d) {
  int64_t bytes = d->element_size;
  bool gaps = false;
  for (int i = 0; i < d->rank; i++) {
    gaps |= d->dim[i].extent != 1 && d->dim[i].stride != bytes;
    bytes *= d->dim[i].extent;
  }
  return !gaps || bytes == 0;
}

/* Visits the elements in array element order:
 *
 *   struct cursor c;
 *   cursor_start(&c, array);
 *   for (int64_t left = element_count(array); left > 0; left--) {
 *     use(c.element);
 *     cursor_advance(&c);
 *   }
 *
 * After the last element comes the first again, so a scalar stands for an array of any shape. */
struct cursor {
  char *element;
  const struct descriptor *array;
  int64_t index[MAX_RANK]; /* from 0 */
};

static inline void cursor_start(struct cursor *c, const struct descriptor *array) {
  c->element = array->base;
  c->array = array;
  for (int i = 0; i < array->rank; i++)
    c->index[i] = 0;
}

/* Steps in dimension `first` (from 0), and leaves the dimensions before it to the caller's own loops. */
static inline void cursor_advance_from(struct cursor *c, int first) {
  for (int i = first; i < c->array->rank; i++) {
    const struct dimension *dim = &c->array->dim[i];
    c->index[i]++;
    if (c->index[i] < dim->extent) {
      c->element += dim->stride;
      return;
    }
    c->element -= (c->index[i] - 1) * dim->stride;
    c->index[i] = 0;
  }
}

static inline void cursor_advance(struct cursor *c) { cursor_advance_from(c, 0); }

/* Reads an integer or logical of any kind. Of an integer(16), the low half. */
static inline int64_t load_integer(const void *from, size_t size) {
  switch (size) {
  case 1:
    return *(const int8_t *)from;
  case 2:
    return *(const int16_t *)from;
  case 4:
    return *(const int32_t *)from;
  default:
    return *(const int64_t *)from;
  }
}

/* Writes an integer or logical of any kind. */
static inline void store_integer(void *to, size_t size, int64_t value) {
  switch (size) {
  case 1:
    *(int8_t *)to = value;
    break;
  case 2:
    *(int16_t *)to = value;
    break;
  case 4:
    *(int32_t *)to = value;
    break;
  case 8:
    *(int64_t *)to = value;
    break;
  default:
    *(__int128 *)to = value;
  }
}

int wrun_f_type_code(enum category category, int kind);

/* Copy an array's bytes to and from a buffer in which the elements have no gaps. */
void wrun_f_gather(void *buffer, const struct descriptor *array);
void wrun_f_scatter(const struct descriptor *array, const void *buffer);
