/* An attribute that Fortran sets is kept in a box, because C must read it as a pointer to the value. */
#include <search.h>

#include "fortran.h"

static void *boxes;

static int by_address(const void *a, const void *b) { return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b); }

void *wrun_f_box(int value) {
  int *box = wrun_f_allocate(sizeof *box);
  *box = value;
  if (!tsearch(box, &boxes, by_address)) wrun_f_stop("no memory is left for an attribute");
  return box;
}

void wrun_f_free_box(void *attribute) {
  if (tdelete(attribute, &boxes, by_address)) free(attribute);
}

/* Of an attribute that C has set, Fortran gets the address itself. Predefined ones are pointers too. */
int wrun_f_attribute(int keyval, void *attribute) {
  bool predefined = (keyval >= MPI_TAG_UB && keyval <= MPI_UNIVERSE_SIZE) || (keyval > MPI_WIN_BASE && keyval <= MPI_WIN_MODEL);
  return predefined || tfind(attribute, &boxes, by_address) ? *(int *)attribute : (int)attribute;
}
