/* The host calls a user's function through this export, so it needs no function table. */
#include "mpi.h"

enum { OP = 1, OP_LARGE, ERRHANDLER, COPY_ATTR, DELETE_ATTR, ONE_ARG, TWO_ARGS };

/* In wasm32 every pointer, handle and int is an i32, so one type serves all functions with as many arguments. */
__attribute__((export_name("wrun_callback"))) int wrun_callback(int kind, void (*fn)(void), int a, int b, int c, int d,
                                                                int e, int f) {
  MPI_Count large = (unsigned)c;
  switch (kind) {
    case OP:
      ((void (*)(int, int, int *, int *))fn)(a, b, &c, &d);
      return MPI_SUCCESS;
    case OP_LARGE:
      ((void (*)(int, int, MPI_Count *, int *))fn)(a, b, &large, &d);
      return MPI_SUCCESS;
    case ERRHANDLER:
      ((void (*)(int *, int *, ...))fn)(&a, &b);
      return b;
    case COPY_ATTR:
      return ((int (*)(int, int, int, int, int, int))fn)(a, b, c, d, e, f);
    case DELETE_ATTR:
      return ((int (*)(int, int, int, int))fn)(a, b, c, d);
    case ONE_ARG:
      return ((int (*)(int))fn)(a);
    case TWO_ARGS:
      return ((int (*)(int, int))fn)(a, b);
  }
  return MPI_ERR_INTERN;
}
