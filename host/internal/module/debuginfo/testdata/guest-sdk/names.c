#include <mpi.h>

void wrun_step(void) {
  MPI_Barrier(MPI_COMM_WORLD); /* in wrun_ */
}

void mpi_exchange_(void) {
  MPI_Barrier(MPI_COMM_WORLD); /* in mpi_ */
}

int MPI_Finalize(void) {
  return PMPI_Finalize(); /* in a profiler */
}

void mpi_fail_(void) {
  __builtin_trap(); /* trap */
}

int main(void) {
  wrun_step();
  mpi_exchange_();
  MPI_Finalize();
  mpi_fail_(); /* fail */
}
