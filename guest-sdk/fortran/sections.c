/* Array sections. LFortran passes the address of a section's first element to a
 * routine that expects the elements side by side, whatever the strides are.
 * wrun fc sends every such argument through here. */
#include <string.h>

#include "fortran.h"

enum { MAX_RANK = 15 };

static char *first(const struct array *a, int size) { return a->data + a->offset * size; }

static size_t elements(const struct array *a) {
  size_t count = 1;
  for (int d = 0; d < a->rank; d++) count *= a->dims[d].extent > 0 ? a->dims[d].extent : 0;
  return count;
}

static bool contiguous(const struct array *a) {
  if (!a->data || elements(a) == 0) return true;
  int stride = 1;
  for (int d = 0; d < a->rank; d++) {
    if (a->dims[d].extent > 1 && a->dims[d].stride != stride) return false;
    stride *= a->dims[d].extent;
  }
  return true;
}

static void copy(const struct array *a, int size, char *packed, bool unpack) {
  int index[MAX_RANK] = {0};
  char *element = first(a, size);
  for (size_t left = elements(a); left > 0; left--, packed += size) {
    memcpy(unpack ? element : packed, unpack ? packed : element, size);
    for (int d = 0; d < a->rank; d++) {
      element += a->dims[d].stride * size;
      if (++index[d] < a->dims[d].extent) break;
      element -= a->dims[d].extent * a->dims[d].stride * size;
      index[d] = 0;
    }
  }
}

/* Returns the elements side by side: the array itself, or else a copy. */
void *wrun_f_pack(const struct array *a, int size) {
  if (contiguous(a)) return first(a, size);
  char *packed = wrun_f_allocate(elements(a) * size);
  copy(a, size, packed, false);
  return packed;
}

void wrun_f_unpack(const struct array *a, int size, char *packed, int written) {
  if (packed == first(a, size)) return;
  if (written) copy(a, size, packed, true);
  free(packed);
}

/* For a buffer that MPI keeps using after the call, when a copy would be gone. */
void wrun_f_need_contiguous(const struct array *a) {
  if (!contiguous(a)) wrun_f_stop("this call needs a contiguous array, and was given a section with gaps");
}

void *wrun_f_characters(const struct array *a) {
  wrun_f_need_contiguous(a);
  const struct string *s = (const struct string *)a->data;
  return s->data + a->offset * s->length;
}

/* The count and datatype to pass in place of the program's. */
struct layout {
  int count;
  MPI_Datatype type;
};

/* Describes a section with gaps by a datatype, so that MPI works on it in place. */
void wrun_f_describe(const struct array *a, int size, const int *count, const MPI_Datatype *type, struct layout *layout) {
  *layout = (struct layout){*count, *type};
  if (contiguous(a) || *count <= 0) return;
  int item = 0;
  MPI_Aint lower, extent;
  MPI_Type_size(*type, &item);
  MPI_Type_get_extent(*type, &lower, &extent);
  size_t each = item > 0 && item == extent && size % item == 0 ? size / item : 0;
  bool fits = each > 0 && *count % each == 0 && (a->rank == 1 ? *count / each <= elements(a) : *count / each == elements(a));
  if (!fits) wrun_f_stop("a section with gaps can be given to this call only with its own count and element type");

  MPI_Type_contiguous(each, *type, &layout->type);
  for (int d = 0; d < a->rank; d++) {
    MPI_Datatype inner = layout->type;
    int length = a->rank == 1 ? *count / (int)each : a->dims[d].extent;
    MPI_Type_create_hvector(length, 1, a->dims[d].stride * size, inner, &layout->type);
    MPI_Type_free(&inner);
  }
  MPI_Type_commit(&layout->type);
  layout->count = 1;
}

void wrun_f_forget(const MPI_Datatype *type, struct layout *layout) {
  if (layout->type != *type) MPI_Type_free(&layout->type);
}

/* A dummy's own descriptor, so that it can have its own lower bounds. An absent one has none. */
struct own {
  struct array array;
  struct dimension dims[MAX_RANK];
};

struct array *wrun_f_own_descriptor(const struct array *given, struct own *own, int rank) {
  if (!given) return NULL;
  own->array = *given;
  if (given->data) memcpy(own->dims, given->dims, rank * sizeof *own->dims);
  own->array.dims = own->dims;
  return &own->array;
}

void wrun_f_set_lower(struct array *a, int dimension, int lower) {
  if (a) a->dims[dimension].lower = lower;
}

void wrun_f_set_strides(struct array *a) {
  if (!a) wrun_f_stop("the bounds of this pointer cannot be remapped");
  for (int d = 1; d < a->rank; d++) a->dims[d].stride = a->dims[d - 1].stride * a->dims[d - 1].extent;
}
