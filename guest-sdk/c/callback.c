/* The host calls a user's function through this export, so it needs no function table. docs/abi.md lists the kinds. */
#include "mpi.h"

enum { OP = 1, OP_LARGE, ERRHANDLER, COPY_ATTR, DELETE_ATTR, FREE_REQUEST, QUERY_REQUEST, CANCEL_REQUEST };

/* All handles are pointers, so the function types for a communicator serve the other objects too. */
__attribute__((export_name("wrun_callback"))) int wrun_callback(int kind, void (*fn)(void), void *a, void *b, void *c,
                                                                void *d, void *e, void *f) {
  switch (kind) {
    case OP: {
      int count = (int)(intptr_t)c;
      MPI_Datatype type = d;
      ((MPI_User_function *)fn)(a, b, &count, &type);
      return MPI_SUCCESS;
    }
    case OP_LARGE: {
      MPI_Count count = (intptr_t)c;
      MPI_Datatype type = d;
      ((MPI_User_function_c *)fn)(a, b, &count, &type);
      return MPI_SUCCESS;
    }
    case ERRHANDLER: {
      MPI_Comm object = a;
      int code = (int)(intptr_t)b;
      ((MPI_Comm_errhandler_function *)fn)(&object, &code);
      return code;
    }
    case COPY_ATTR:
      return ((MPI_Comm_copy_attr_function *)fn)(a, (int)(intptr_t)b, c, d, e, f);
    case DELETE_ATTR:
      return ((MPI_Comm_delete_attr_function *)fn)(a, (int)(intptr_t)b, c, d);
    case FREE_REQUEST:
      return ((MPI_Grequest_free_function *)fn)(a);
    case QUERY_REQUEST:
      return ((MPI_Grequest_query_function *)fn)(a, b);
    case CANCEL_REQUEST:
      return ((MPI_Grequest_cancel_function *)fn)(a, (int)(intptr_t)b);
  }
  return MPI_ERR_INTERN;
}
