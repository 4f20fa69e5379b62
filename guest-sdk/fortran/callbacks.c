/* The calls that are given Fortran procedures, which take every argument by address. */
#include "fortran.h"

typedef void copy_procedure(int *handle, int *keyval, int *extra, int *in, int *out, bool *flag, int *ierror);
typedef void delete_procedure(int *handle, int *keyval, int *value, int *extra, int *ierror);

/* A key's attributes can outlive it, so this is never freed. */
struct key {
  copy_procedure *copy;
  delete_procedure *delete;
  int extra;
};

static int copy_attribute(int handle, int keyval, struct key *key, void *attribute, void **copy, int *flag) {
  int in = wrun_f_attribute(keyval, attribute), out = 0, error = MPI_SUCCESS;
  bool copied = false;
  key->copy(&handle, &keyval, &key->extra, &in, &out, &copied, &error);
  if (copied && error == MPI_SUCCESS) *copy = in == (int)attribute ? (void *)out : wrun_f_box(out);
  *flag = copied;
  return error;
}

static int delete_attribute(int handle, int keyval, void *attribute, struct key *key) {
  int value = wrun_f_attribute(keyval, attribute), error = MPI_SUCCESS;
  key->delete(&handle, &keyval, &value, &key->extra, &error);
  if (error == MPI_SUCCESS) wrun_f_free_box(attribute);
  return error;
}

#define CREATE_KEYVAL(name, Name)                                                                                   \
  SUBROUTINE(name, copy_procedure *copy, delete_procedure *delete, int *keyval, const int *extra, int *ierror) { \
    struct key *key = wrun_f_allocate(sizeof *key);                                                                 \
    *key = (struct key){copy, delete, *extra};                                                                      \
    *ierror = MPI_##Name((void *)copy_attribute, (void *)delete_attribute, keyval, key);                            \
  }

CREATE_KEYVAL(keyval_create, Keyval_create)
CREATE_KEYVAL(comm_create_keyval, Comm_create_keyval)
CREATE_KEYVAL(type_create_keyval, Type_create_keyval)
CREATE_KEYVAL(win_create_keyval, Win_create_keyval)

#define UNUSED __attribute__((unused))

void mpi_null_copy_fn_(UNUSED int *handle, UNUSED int *keyval, UNUSED int *extra, UNUSED int *in, UNUSED int *out,
                       bool *flag, int *ierror) {
  *flag = false;
  *ierror = MPI_SUCCESS;
}

void mpi_dup_fn_(UNUSED int *handle, UNUSED int *keyval, UNUSED int *extra, int *in, int *out, bool *flag, int *ierror) {
  *out = *in;
  *flag = true;
  *ierror = MPI_SUCCESS;
}

void mpi_null_delete_fn_(UNUSED int *handle, UNUSED int *keyval, UNUSED int *value, UNUSED int *extra, int *ierror) {
  *ierror = MPI_SUCCESS;
}

#define PREDEFINED(object)                                                                  \
  copy_procedure mpi_##object##_null_copy_fn_ __attribute__((alias("mpi_null_copy_fn_"))); \
  copy_procedure mpi_##object##_dup_fn_ __attribute__((alias("mpi_dup_fn_")));             \
  delete_procedure mpi_##object##_null_delete_fn_ __attribute__((alias("mpi_null_delete_fn_")));

PREDEFINED(comm)
PREDEFINED(type)
PREDEFINED(win)

typedef void query_procedure(void *extra, MPI_Status *status, int *ierror);
typedef void free_procedure(void *extra, int *ierror);
typedef void cancel_procedure(void *extra, bool *complete, int *ierror);

struct request {
  query_procedure *query;
  free_procedure *free;
  cancel_procedure *cancel;
  void *extra;
};

static int query_request(void *state, MPI_Status *status) {
  struct request *request = state;
  int error = MPI_SUCCESS;
  request->query(request->extra, status, &error);
  return error;
}

static int free_request(void *state) {
  struct request *request = state;
  int error = MPI_SUCCESS;
  request->free(request->extra, &error);
  free(request);
  return error;
}

static int cancel_request(void *state, int complete) {
  struct request *request = state;
  int error = MPI_SUCCESS;
  request->cancel(request->extra, &(bool){complete}, &error);
  return error;
}

SUBROUTINE(grequest_start, query_procedure *query, free_procedure *release, cancel_procedure *cancel, void *extra,
           MPI_Request *handle, int *ierror) {
  struct request *request = wrun_f_allocate(sizeof *request);
  *request = (struct request){query, release, cancel, extra};
  *ierror = MPI_Grequest_start(query_request, free_request, cancel_request, request, handle);
}

/* An error handler carries no state, so each Fortran procedure needs a C function of its own. */
#define EACH_SLOT(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)
enum { SLOTS = 16 };
static wrun_f_handler *handlers[SLOTS];

#define DEFINE(slot) \
  static void handle_##slot(MPI_Comm *handle, int *code, ...) { handlers[slot]((int *)handle, code); }
#define LIST(slot) handle_##slot,
EACH_SLOT(DEFINE)

MPI_Comm_errhandler_function *wrun_f_errhandler(wrun_f_handler *handler) {
  static MPI_Comm_errhandler_function *const in_c[SLOTS] = {EACH_SLOT(LIST)};
  for (int slot = 0; slot < SLOTS; slot++) {
    if (!handlers[slot]) handlers[slot] = handler;
    if (handlers[slot] == handler) return in_c[slot];
  }
  wrun_f_stop("a Fortran program can use at most 16 different procedures as error handlers");
}
