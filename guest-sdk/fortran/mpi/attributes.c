/* Attributes, by the standard's rules between languages. Fortran reads what C has set as the address itself.
 * C reads what Fortran has set as a pointer to the integer, so such a value is kept in a box. A box holds an
 * MPI_Aint, whose first bytes serve a reader that expects the default integer of MPI_Attr_put. */
#include <search.h>
#include <string.h>

#include "bindings.h"

/* The integers are all MPI_Aint, or in the procedures of MPI_Keyval_create all default ones. */
typedef void copy_procedure(MPI_Fint *object, MPI_Fint *keyval, void *extra_state, void *in, void *out, MPI_Fint *flag,
                            MPI_Fint *ierror);
typedef void delete_procedure(MPI_Fint *object, MPI_Fint *keyval, void *value, void *extra_state, MPI_Fint *ierror);

struct keyval_state {
  copy_procedure *copy_fn;
  delete_procedure *delete_fn;
  MPI_Aint extra_state;
  MPI_Aint narrow; /* true for MPI_Keyval_create; this wide so that there is no padding to compare */
};

static void *boxes;
static void *keyval_states;

static int by_address(const void *a, const void *b) {
  return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

static int by_contents(const void *a, const void *b) { return memcmp(a, b, sizeof(struct keyval_state)); }

/* Returns the tree's equal of an item, which is added if there is none. */
static void *find_or_add(void *item, void **tree, int (*compare)(const void *, const void *)) {
  void **node = tsearch(item, tree, compare);
  if (!node)
    wrun_f_mpi_refuse("no memory is left for an attribute");
  return *node;
}

static bool is_box(void *attribute) { return tfind(attribute, &boxes, by_address); }

void *wrun_f_new_attribute(MPI_Aint value) {
  MPI_Aint *box = wrun_f_mpi_allocate(sizeof *box);
  *box = value;
  return find_or_add(box, &boxes, by_address);
}

void wrun_f_free_attribute(void *attribute) {
  if (!is_box(attribute))
    return;
  tdelete(attribute, &boxes, by_address);
  free(attribute);
}

MPI_Aint wrun_f_attribute_value(int keyval, void *attribute) {
  switch (keyval) {
  case MPI_TAG_UB ... MPI_UNIVERSE_SIZE:
  case MPI_WIN_DISP_UNIT:
  case MPI_WIN_CREATE_FLAVOR:
  case MPI_WIN_MODEL:
    return *(int *)attribute;
  case MPI_WIN_SIZE:
    return *(MPI_Aint *)attribute;
  case MPI_WIN_BASE:
    return (MPI_Aint)attribute;
  }
  return is_box(attribute) ? *(MPI_Aint *)attribute : (MPI_Aint)attribute;
}

/* A key's attributes can outlive it, so its state is never freed. Keys that are alike share one. */
void *wrun_f_keyval_state(void *copy_fn, void *delete_fn, MPI_Aint extra_state, bool narrow) {
  struct keyval_state *state = wrun_f_mpi_allocate(sizeof *state);
  *state = (struct keyval_state){copy_fn, delete_fn, extra_state, narrow};
  struct keyval_state *shared = find_or_add(state, &keyval_states, by_contents);
  if (shared != state)
    free(state);
  return shared;
}

int wrun_f_copy_attribute(MPI_Comm object, int keyval, void *extra, void *attribute, void *copy, int *flag) {
  struct keyval_state state = *(struct keyval_state *)extra;
  MPI_Fint handle = FORTRAN_HANDLE(object);
  MPI_Aint in = wrun_f_attribute_value(keyval, attribute);
  MPI_Aint out = 0;
  MPI_Fint ierror = MPI_SUCCESS;
  *flag = false;
  state.copy_fn(&handle, &keyval, &state.extra_state, &in, &out, flag, &ierror);
  if (!*flag || ierror != MPI_SUCCESS)
    return ierror;

  if (state.narrow)
    out = (MPI_Fint)out;
  /* A plain duplicate of C's pointer stays C's pointer. */
  bool duplicate = out == (state.narrow ? (MPI_Fint)in : in);
  *(void **)copy = duplicate && !is_box(attribute) ? attribute : wrun_f_new_attribute(out);
  return MPI_SUCCESS;
}

int wrun_f_delete_attribute(MPI_Comm object, int keyval, void *attribute, void *extra) {
  struct keyval_state state = *(struct keyval_state *)extra;
  MPI_Fint handle = FORTRAN_HANDLE(object);
  MPI_Aint value = wrun_f_attribute_value(keyval, attribute);
  MPI_Fint ierror = MPI_SUCCESS;
  state.delete_fn(&handle, &keyval, &value, &state.extra_state, &ierror);
  if (ierror == MPI_SUCCESS)
    wrun_f_free_attribute(attribute);
  return ierror;
}

/* The predefined callbacks, which a program may also call itself. */
#define UNUSED __attribute__((unused))

void mpi_null_copy_fn_(UNUSED MPI_Fint *object, UNUSED MPI_Fint *keyval, UNUSED void *extra_state, UNUSED void *in,
                       UNUSED void *out, MPI_Fint *flag, MPI_Fint *ierror) {
  *flag = false;
  *ierror = MPI_SUCCESS;
}

void mpi_dup_fn_(UNUSED MPI_Fint *object, UNUSED MPI_Fint *keyval, UNUSED void *extra_state, void *in, void *out,
                 MPI_Fint *flag, MPI_Fint *ierror) {
  *(MPI_Fint *)out = *(MPI_Fint *)in;
  *flag = true;
  *ierror = MPI_SUCCESS;
}

void mpi_comm_dup_fn_(UNUSED MPI_Fint *object, UNUSED MPI_Fint *keyval, UNUSED void *extra_state, void *in, void *out,
                      MPI_Fint *flag, MPI_Fint *ierror) {
  *(MPI_Aint *)out = *(MPI_Aint *)in;
  *flag = true;
  *ierror = MPI_SUCCESS;
}

void mpi_null_delete_fn_(UNUSED MPI_Fint *object, UNUSED MPI_Fint *keyval, UNUSED void *value, UNUSED void *extra_state,
                         MPI_Fint *ierror) {
  *ierror = MPI_SUCCESS;
}

#define SAME_AS(original) __attribute__((alias(#original)))

copy_procedure mpi_comm_null_copy_fn_ SAME_AS(mpi_null_copy_fn_);
copy_procedure mpi_type_null_copy_fn_ SAME_AS(mpi_null_copy_fn_);
copy_procedure mpi_win_null_copy_fn_ SAME_AS(mpi_null_copy_fn_);
copy_procedure mpi_type_dup_fn_ SAME_AS(mpi_comm_dup_fn_);
copy_procedure mpi_win_dup_fn_ SAME_AS(mpi_comm_dup_fn_);
delete_procedure mpi_comm_null_delete_fn_ SAME_AS(mpi_null_delete_fn_);
delete_procedure mpi_type_null_delete_fn_ SAME_AS(mpi_null_delete_fn_);
delete_procedure mpi_win_null_delete_fn_ SAME_AS(mpi_null_delete_fn_);
