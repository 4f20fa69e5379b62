/* The functions of ISO_Fortran_binding.h (Fortran 2018, 18.5.5), by which C code works on descriptors. */
#include "allocate.h"
#include "derived.h"

#define CFI_cdesc_t struct descriptor
#include "../../c/ISO_Fortran_binding.h"

static bool is_valid(const struct descriptor *d) { return d && d->version == DESCRIPTOR_VERSION && d->rank <= MAX_RANK; }

/* The size of a type, or 0 if the caller gives it. */
static size_t size_of_type(int type) {
  static const uint8_t sizes[TYPE_DERIVED] = {
      [TYPE_INTEGER1] = 1, [TYPE_INTEGER2] = 2,   [TYPE_INTEGER4] = 4, [TYPE_INTEGER8] = 8,
      [TYPE_INTEGER16] = 16, [TYPE_REAL4] = 4,    [TYPE_REAL8] = 8,    [TYPE_COMPLEX4] = 8,
      [TYPE_COMPLEX8] = 16, [TYPE_LOGICAL1] = 1, [TYPE_LOGICAL2] = 2, [TYPE_LOGICAL4] = 4,
      [TYPE_LOGICAL8] = 8, [TYPE_C_POINTER] = sizeof(void *),
  };
  return type > 0 && type < TYPE_DERIVED ? sizes[type] : 0;
}

/* flang describes a type(c_ptr) as any other derived type. */
static bool same_type(const struct descriptor *a, const struct descriptor *b) {
  return a->type == b->type || (category_of(a) == CATEGORY_DERIVED && category_of(b) == CATEGORY_DERIVED);
}

void *CFI_address(const struct descriptor *d, const ptrdiff_t subscripts[]) {
  char *element = d->base;
  for (int i = 0; i < d->rank; i++)
    element += (subscripts[i] - d->dim[i].lower) * d->dim[i].stride;
  return element;
}

int CFI_allocate(struct descriptor *d, const ptrdiff_t lower[], const ptrdiff_t upper[], size_t element_size) {
  if (!is_valid(d))
    return CFI_INVALID_DESCRIPTOR;
  if (d->attribute == ATTRIBUTE_OTHER)
    return CFI_INVALID_ATTRIBUTE;
  if (d->attribute == ATTRIBUTE_ALLOCATABLE && d->base)
    return CFI_ERROR_BASE_ADDR_NOT_NULL;
  if (d->rank > 0 && (!lower || !upper))
    return CFI_INVALID_EXTENT;
  if (category_of(d) == CATEGORY_CHARACTER)
    d->element_size = element_size;
  for (int i = 0; i < d->rank; i++)
    set_bounds(&d->dim[i], lower[i], upper[i]);
  if (!allocate_object(d))
    return CFI_ERROR_MEM_ALLOCATION;
  wrun_f_initialize(d);
  return CFI_SUCCESS;
}

int CFI_deallocate(struct descriptor *d) {
  if (!is_valid(d))
    return CFI_INVALID_DESCRIPTOR;
  if (!d->base)
    return CFI_ERROR_BASE_ADDR_NULL;
  if (d->attribute == ATTRIBUTE_OTHER)
    return CFI_INVALID_ATTRIBUTE;
  if (!claim_for_deallocation(d))
    return CFI_INVALID_DESCRIPTOR;
  wrun_f_finalize(d);
  wrun_f_free_elements(d);
  return CFI_SUCCESS;
}

int CFI_establish(struct descriptor *d, void *base, uint8_t attribute, int8_t type, size_t element_size, uint8_t rank,
                  const ptrdiff_t extents[]) {
  if (!d)
    return CFI_INVALID_DESCRIPTOR;
  if (attribute > ATTRIBUTE_ALLOCATABLE)
    return CFI_INVALID_ATTRIBUTE;
  if (rank > MAX_RANK)
    return CFI_INVALID_RANK;
  if (base && attribute == ATTRIBUTE_ALLOCATABLE)
    return CFI_ERROR_BASE_ADDR_NOT_NULL;
  if (type < TYPE_OTHER || type == 0 || type > TYPE_UNSIGNED16)
    return CFI_INVALID_TYPE;
  if (size_of_type(type) > 0)
    element_size = size_of_type(type);
  if (element_size == 0 && (type == TYPE_DERIVED || type == TYPE_OTHER))
    return CFI_INVALID_ELEM_LEN;
  for (int i = 0; base && i < rank; i++)
    if (!extents || extents[i] < 0)
      return CFI_INVALID_EXTENT;

  start_descriptor(d, rank, attribute);
  d->base = base;
  set_type(d, type, element_size, NULL);
  for (int i = 0; i < rank; i++)
    d->dim[i] = (struct dimension){.lower = 0, .extent = base ? extents[i] : 0};
  set_strides(d, element_size);
  return CFI_SUCCESS;
}

int CFI_is_contiguous(const struct descriptor *d) { return is_valid(d) && d->base && is_contiguous(d); }

/* Checks the arguments of a function that describes a part of `source`. */
static int check_part(const struct descriptor *result, const struct descriptor *source) {
  if (!is_valid(result) || !is_valid(source))
    return CFI_INVALID_DESCRIPTOR;
  if (result->attribute == ATTRIBUTE_ALLOCATABLE)
    return CFI_INVALID_ATTRIBUTE;
  if (source->rank == 0)
    return CFI_INVALID_RANK;
  return source->base ? CFI_SUCCESS : CFI_ERROR_BASE_ADDR_NULL;
}

static bool is_in_bounds(const struct dimension *dim, int64_t subscript) {
  return subscript >= dim->lower && (dim->extent < 0 || subscript < dim->lower + dim->extent);
}

int CFI_section(struct descriptor *result, const struct descriptor *source, const ptrdiff_t lower[],
                const ptrdiff_t upper[], const ptrdiff_t strides[]) {
  int status = check_part(result, source);
  if (status != CFI_SUCCESS)
    return status;
  if (!upper && is_assumed_size(source))
    return CFI_INVALID_DESCRIPTOR;
  if (!same_type(result, source))
    return CFI_INVALID_TYPE;
  if (result->element_size != source->element_size)
    return CFI_INVALID_ELEM_LEN;

  struct dimension dims[MAX_RANK];
  int rank = 0;
  char *base = source->base;
  for (int i = 0; i < source->rank; i++) {
    const struct dimension *dim = &source->dim[i];
    int64_t first = lower ? lower[i] : dim->lower;
    int64_t last = upper ? upper[i] : dim->lower + dim->extent - 1;
    int64_t stride = strides ? strides[i] : 1;
    if (stride == 0 && first != last) /* a stride of 0 is a single subscript */
      return CFI_ERROR_OUT_OF_BOUNDS;
    int64_t extent = stride == 0 ? 1 : (last - first + stride) / stride;
    if (extent <= 0)
      extent = 0;
    else if (is_in_bounds(dim, first) && is_in_bounds(dim, first + (extent - 1) * stride))
      base += (first - dim->lower) * dim->stride;
    else
      return CFI_ERROR_OUT_OF_BOUNDS;
    if (stride != 0) {
      dims[rank] = (struct dimension){0, extent, stride * dim->stride};
      rank++;
    }
  }
  if (rank != result->rank)
    return CFI_INVALID_RANK;
  result->base = base;
  memcpy(result->dim, dims, rank * sizeof *dims);
  return CFI_SUCCESS;
}

int CFI_select_part(struct descriptor *result, const struct descriptor *source, size_t displacement,
                    size_t element_size) {
  int status = check_part(result, source);
  if (status != CFI_SUCCESS)
    return status;
  if (result->rank != source->rank)
    return CFI_INVALID_RANK;
  if (is_assumed_size(source))
    return CFI_INVALID_DESCRIPTOR;
  if (category_of(result) != CATEGORY_CHARACTER)
    element_size = result->element_size;
  if (element_size > source->element_size || displacement > source->element_size - element_size)
    return CFI_INVALID_ELEM_LEN;
  result->base = source->base + displacement;
  result->element_size = element_size;
  for (int i = 0; i < source->rank; i++)
    result->dim[i] = (struct dimension){0, source->dim[i].extent, source->dim[i].stride};
  return CFI_SUCCESS;
}

int CFI_setpointer(struct descriptor *result, struct descriptor *source, const ptrdiff_t lower[]) {
  if (!is_valid(result) || (source && !is_valid(source)))
    return CFI_INVALID_DESCRIPTOR;
  if (result->attribute != ATTRIBUTE_POINTER)
    return CFI_INVALID_ATTRIBUTE;
  if (!source) {
    result->base = NULL;
    return CFI_SUCCESS;
  }
  if (result->rank != source->rank)
    return CFI_INVALID_RANK;
  if (!same_type(result, source))
    return CFI_INVALID_TYPE;
  if (result->element_size != source->element_size)
    return CFI_INVALID_ELEM_LEN;
  if (!source->base && source->attribute != ATTRIBUTE_POINTER)
    return CFI_ERROR_BASE_ADDR_NULL;
  if (is_assumed_size(source))
    return CFI_INVALID_DESCRIPTOR;
  result->base = source->base;
  for (int i = 0; i < source->rank; i++) {
    result->dim[i] = source->dim[i];
    if (lower)
      result->dim[i].lower = lower[i];
  }
  return CFI_SUCCESS;
}
