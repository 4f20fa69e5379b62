#include <ISO_Fortran_binding.h>
#include <assert.h>

void show_integers(CFI_cdesc_t *values);
void show_reals(CFI_cdesc_t *values);

#define NEW_VECTOR(name, attribute, type)                                                                              \
  CFI_CDESC_T(1) name##_storage;                                                                                       \
  CFI_cdesc_t *name = (CFI_cdesc_t *)&name##_storage;                                                                  \
  CFI_establish(name, NULL, attribute, type, 0, 1, NULL)

void take_sections(CFI_cdesc_t *grid) {
  assert(grid->type == CFI_type_int && CFI_is_contiguous(grid));
  NEW_VECTOR(part, CFI_attribute_other, CFI_type_int);
  CFI_section(part, grid, (CFI_index_t[]){1, 0}, (CFI_index_t[]){1, 2}, (CFI_index_t[]){0, 1});
  show_integers(part);
  CFI_section(part, grid, (CFI_index_t[]){0, 2}, (CFI_index_t[]){3, 2}, (CFI_index_t[]){2, 0});
  show_integers(part);

  int own[] = {7, 8, 9};
  CFI_establish(part, own, CFI_attribute_other, CFI_type_int, 0, 1, (CFI_index_t[]){3});
  show_integers(part);
}

void take_weights(CFI_cdesc_t *points) {
  NEW_VECTOR(weights, CFI_attribute_other, CFI_type_double);
  CFI_select_part(weights, points, sizeof(double), 0);
  show_reals(weights);
}

void allocate_both(CFI_cdesc_t *values, CFI_cdesc_t *alias) {
  CFI_allocate(values, (CFI_index_t[]){0}, (CFI_index_t[]){9}, 0);
  CFI_deallocate(values);
  CFI_allocate(values, (CFI_index_t[]){-1}, (CFI_index_t[]){1}, 0);
  for (CFI_index_t i = -1; i <= 1; i++)
    *(int *)CFI_address(values, &i) = 10 * i;

  NEW_VECTOR(fresh, CFI_attribute_pointer, CFI_type_int);
  CFI_allocate(fresh, (CFI_index_t[]){1}, (CFI_index_t[]){5}, 0);
  CFI_setpointer(alias, fresh, (CFI_index_t[]){4});
}
