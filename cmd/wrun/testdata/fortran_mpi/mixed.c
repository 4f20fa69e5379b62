/* The C half of bindings.F90. */
#include <mpi.h>

void c_knows_ignore_(MPI_Fint *status, int *same) { *same = status == MPI_F_STATUS_IGNORE; }

void c_set_attribute_(MPI_Fint *comm, int *key, MPI_Aint *address) {
  static MPI_Aint value = 17;
  MPI_Comm_set_attr(MPI_Comm_f2c(*comm), *key, &value);
  *address = (MPI_Aint)&value;
}

void c_read_attribute_(MPI_Fint *comm, int *key, MPI_Aint *value) {
  MPI_Aint *attribute;
  int found;
  MPI_Comm_get_attr(MPI_Comm_f2c(*comm), *key, &attribute, &found);
  *value = found ? *attribute : -1;
}

void c_wait_(MPI_Fint *handle) {
  MPI_Request request = MPI_Request_f2c(*handle);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  *handle = MPI_Request_c2f(request);
}
