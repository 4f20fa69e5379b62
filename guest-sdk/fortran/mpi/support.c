#include "support.h"

#include <stdarg.h>
#include <stdio.h>

_Noreturn void wrun_f_mpi_refuse(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vfprintf(stderr, format, arguments);
  va_end(arguments);
  fputc('\n', stderr);
  PMPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  exit(EXIT_FAILURE);
}

void *wrun_f_mpi_allocate(size_t size) {
  void *block = malloc(size > 0 ? size : 1);
  if (!block)
    wrun_f_mpi_refuse("no memory is left for %zu bytes to pass an argument", size);
  return block;
}
