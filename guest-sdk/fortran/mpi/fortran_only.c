/* The procedures that have no twin in the C API's table. */
#include "bindings.h"

void pmpi_sizeof_(const struct descriptor *x, MPI_Fint *size, MPI_Fint *ierror) {
  *size = x->element_size;
  set_ierror(ierror, MPI_SUCCESS);
}
PROFILED(sizeof);
SYNONYM(sizeof_f08ts, sizeof);

/* Its work is done by being a call that the optimiser cannot see into. */
void pmpi_f_sync_reg_(void *buffer) { __asm__ volatile("" : : "r"(buffer) : "memory"); }
PROFILED(f_sync_reg);
SYNONYM(f_sync_reg_f08ts, f_sync_reg);

/* Both forms of a status have the same bytes. */
void pmpi_status_f2f08_(void *from, void *to, MPI_Fint *ierror) {
  set_ierror(ierror, MPI_Status_f2f08(from, to));
}
PROFILED(status_f2f08);
SYNONYM(status_f2f08_f08, status_f2f08);
SYNONYM(status_f082f, status_f2f08);
SYNONYM(status_f082f_f08, status_f2f08);

/* A marker for MPI_Register_datarep, which is not implemented. */
void mpi_conversion_fn_null_(void) { wrun_f_mpi_refuse("MPI_CONVERSION_FN_NULL cannot be called"); }
void mpi_conversion_fn_null_c_(void) __attribute__((alias("mpi_conversion_fn_null_")));
