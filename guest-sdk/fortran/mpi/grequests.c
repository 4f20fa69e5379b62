/* Generalized requests whose callbacks are Fortran procedures. */
#include "bindings.h"

typedef void query_procedure(MPI_Aint *extra_state, MPI_Status *status, MPI_Fint *ierror);
typedef void free_procedure(MPI_Aint *extra_state, MPI_Fint *ierror);
typedef void cancel_procedure(MPI_Aint *extra_state, MPI_Fint *complete, MPI_Fint *ierror);

/* The callbacks get the extra state as it was given, since its variable may be gone or reused by then.
 * Programs written for MPICH expect a callback's change to reach that variable, so a change is stored there too. */
struct grequest {
  query_procedure *query_fn;
  free_procedure *free_fn;
  cancel_procedure *cancel_fn;
  MPI_Aint extra_state;
  MPI_Aint *variable;
};

void *wrun_f_grequest_state(void *query_fn, void *free_fn, void *cancel_fn, MPI_Aint *extra_state) {
  struct grequest *request = wrun_f_mpi_allocate(sizeof *request);
  *request = (struct grequest){query_fn, free_fn, cancel_fn, *extra_state, extra_state};
  return request;
}

static void keep_state(struct grequest *request, MPI_Aint extra_state) {
  if (extra_state == request->extra_state)
    return;
  request->extra_state = extra_state;
  *request->variable = extra_state;
}

int wrun_f_grequest_query(void *state, MPI_Status *status) {
  struct grequest *request = state;
  MPI_Aint extra_state = request->extra_state;
  MPI_Fint ierror = MPI_SUCCESS;
  request->query_fn(&extra_state, status, &ierror);
  keep_state(request, extra_state);
  return ierror;
}

int wrun_f_grequest_cancel(void *state, int complete) {
  struct grequest *request = state;
  MPI_Aint extra_state = request->extra_state;
  MPI_Fint ierror = MPI_SUCCESS;
  request->cancel_fn(&extra_state, &complete, &ierror);
  keep_state(request, extra_state);
  return ierror;
}

int wrun_f_grequest_free(void *state) {
  struct grequest *request = state;
  MPI_Aint extra_state = request->extra_state;
  MPI_Fint ierror = MPI_SUCCESS;
  request->free_fn(&extra_state, &ierror);
  keep_state(request, extra_state);
  free(request);
  return ierror;
}
