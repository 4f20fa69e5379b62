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

/* Weak, because a Fortran program defines it too. */
__attribute__((weak)) MPI_Fint wrun_mpi_special_[22];

static int is_ignored(const void *status) {
  return !status || status == MPI_F_STATUS_IGNORE || status == MPI_F_STATUSES_IGNORE;
}

static int copy_status(void *to, const void *from) {
  if (is_ignored(to) || is_ignored(from)) return MPI_ERR_ARG;
  memcpy(to, from, sizeof(MPI_Status));
  return MPI_SUCCESS;
}

int MPI_Status_c2f(const MPI_Status *from, MPI_Fint *to) { return copy_status(to, from); }
int MPI_Status_f2c(const MPI_Fint *from, MPI_Status *to) { return copy_status(to, from); }
int MPI_Status_c2f08(const MPI_Status *from, MPI_F08_status *to) { return copy_status(to, from); }
int MPI_Status_f082c(const MPI_F08_status *from, MPI_Status *to) { return copy_status(to, from); }
int MPI_Status_f2f08(const MPI_Fint *from, MPI_F08_status *to) { return copy_status(to, from); }
int MPI_Status_f082f(const MPI_F08_status *from, MPI_Fint *to) { return copy_status(to, from); }
