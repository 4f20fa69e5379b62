/* Leaks are listed, and are no fault. */
#include "cases.h"

static void leaks(void) {
  void *block;
  MPI_Win kept;
  MPI_Datatype type;
  MPI_Request request;
  MPI_Alloc_mem(8, MPI_INFO_NULL, &block);                 // leak:block "MPI_Alloc_mem block" "3 ranks"
  MPI_Win_create(NULL, 0, 1, MPI_INFO_NULL, WORLD, &kept); // leak:window "window"
  for (int i = 0; i < 5 && rank == 2; i++) MPI_Type_contiguous(2, MPI_INT, &type); // leak:type "5 in all, on rank 2"
  MPI_Recv_init(block, 1, MPI_INT, 0, 0, WORLD, &request); // leak:request "request"
}

int main(void) { return run((void (*const[])(void)){leaks, NULL}); }
