/* The MPI calls that need no host. */
#include <string.h>

#include "imports.h"

MPI_Aint PMPI_Aint_add(MPI_Aint base, MPI_Aint disp) { return (MPI_Aint)((uintptr_t)base + (uintptr_t)disp); }
WRUN_PROFILED(MPI_Aint_add);

MPI_Aint PMPI_Aint_diff(MPI_Aint addr1, MPI_Aint addr2) { return (MPI_Aint)((uintptr_t)addr1 - (uintptr_t)addr2); }
WRUN_PROFILED(MPI_Aint_diff);

int PMPI_Get_address(const void *location, MPI_Aint *address) {
  *address = (MPI_Aint)location;
  return MPI_SUCCESS;
}
WRUN_PROFILED(MPI_Get_address);

int PMPI_Address(void *location, MPI_Aint *address) { return PMPI_Get_address(location, address); }
WRUN_PROFILED(MPI_Address);

/* The standard gives this call a meaning only in a profiling layer. */
int PMPI_Pcontrol(int level, ...) {
  (void)level;
  return MPI_SUCCESS;
}
WRUN_PROFILED(MPI_Pcontrol);

int MPI_Status_c2f(const MPI_Status *c_status, MPI_Fint *f_status) {
  if (!c_status || !f_status) return MPI_ERR_ARG;
  memcpy(f_status, c_status, sizeof *c_status);
  return MPI_SUCCESS;
}

int MPI_Status_f2c(const MPI_Fint *f_status, MPI_Status *c_status) {
  if (!c_status || !f_status) return MPI_ERR_ARG;
  memcpy(c_status, f_status, sizeof *c_status);
  return MPI_SUCCESS;
}
