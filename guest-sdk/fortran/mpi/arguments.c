/* Takes arguments from Fortran's forms to C's and back. */
#include <string.h>

#include "bindings.h"

_Static_assert(sizeof *SPECIAL == sizeof wrun_mpi_special_, "mpi.h and bindings.h describe the same common block");

void *wrun_f_special_address(const void *argument) {
  if (argument == &SPECIAL->in_place)
    return MPI_IN_PLACE;
  if (argument == &SPECIAL->buffer_automatic)
    return MPI_BUFFER_AUTOMATIC;
  if (argument == &SPECIAL->unweighted)
    return MPI_UNWEIGHTED;
  if (argument == &SPECIAL->weights_empty)
    return MPI_WEIGHTS_EMPTY;
  return NULL; /* MPI_BOTTOM, and all that say to ignore something */
}

void *wrun_f_detached_address(void *buffer) {
  return buffer == MPI_BUFFER_AUTOMATIC ? &SPECIAL->buffer_automatic : buffer;
}

void *wrun_f_open_buffer(const struct descriptor *buffer, bool written) {
  /* An unallocated array has no bounds to read. Ranks pass one where a buffer matters only at the root. */
  if (!buffer->base || is_contiguous(buffer))
    return c_address(buffer->base);
  return wrun_f_open_section(buffer, written);
}

char *wrun_f_c_string(const char *string, size_t length, bool trim_start) {
  const char *end = string + length;
  while (end > string && end[-1] == ' ')
    end--;
  while (trim_start && string < end && *string == ' ')
    string++;
  char *text = wrun_f_mpi_allocate(end - string + 1);
  memcpy(text, string, end - string);
  text[end - string] = '\0';
  return text;
}

void wrun_f_return_string(char *string, size_t length, const char *room) {
  if (room[0] == UNWRITTEN)
    return;
  size_t used = strnlen(room, length);
  memcpy(string, room, used);
  memset(string + used, ' ', length - used);
}

void wrun_f_widen(struct wide_array *wide, const MPI_Fint *narrow, int64_t count) {
  /* MPI reports a negative count. */
  wide->count = count > 0 ? count : 0;
  wide->elements = wide->few;
  if (wide->count > (int64_t)(sizeof wide->few / sizeof *wide->few))
    wide->elements = wrun_f_mpi_allocate(wide->count * sizeof *wide->elements);
  for (int64_t i = 0; i < wide->count; i++)
    wide->elements[i] = narrow[i];
}

void wrun_f_narrow(MPI_Fint *narrow, const struct wide_array *wide) {
  for (int64_t i = 0; i < wide->count; i++)
    narrow[i] = wide->elements[i];
}

void wrun_f_free_wide(struct wide_array *wide) {
  if (wide->elements != wide->few)
    free(wide->elements);
}

int wrun_f_narrow_address(MPI_Fint *narrow, MPI_Aint address) {
  *narrow = address;
  if (*narrow == address)
    return MPI_SUCCESS;
  PMPI_Comm_call_errhandler(MPI_COMM_SELF, MPI_ERR_VALUE_TOO_LARGE);
  return MPI_ERR_VALUE_TOO_LARGE;
}

void wrun_f_count_from_one(MPI_Fint *indices, int count) {
  for (int i = 0; i < count; i++) {
    if (indices[i] != MPI_UNDEFINED)
      indices[i]++;
  }
}

/* Both leave the error of a null communicator, or of one without a topology, to the program's own call. */
int wrun_f_peer_count(MPI_Fint handle) {
  MPI_Comm comm = C_HANDLE(Comm, handle);
  int is_inter = 0;
  int count = 0;
  if (comm == MPI_COMM_NULL || PMPI_Comm_test_inter(comm, &is_inter) != MPI_SUCCESS)
    return 0;
  if (is_inter)
    PMPI_Comm_remote_size(comm, &count);
  else
    PMPI_Comm_size(comm, &count);
  return count;
}

struct degree wrun_f_degree(MPI_Fint handle) {
  MPI_Comm comm = C_HANDLE(Comm, handle);
  struct degree degree = {0, 0};
  int topology = MPI_UNDEFINED;
  if (comm != MPI_COMM_NULL)
    PMPI_Topo_test(comm, &topology);

  if (topology == MPI_CART) {
    int dimensions = 0;
    PMPI_Cartdim_get(comm, &dimensions);
    degree.in = 2 * dimensions;
    degree.out = degree.in;
  } else if (topology == MPI_GRAPH) {
    int rank = 0;
    PMPI_Comm_rank(comm, &rank);
    PMPI_Graph_neighbors_count(comm, rank, &degree.in);
    degree.out = degree.in;
  } else if (topology == MPI_DIST_GRAPH) {
    int weighted;
    PMPI_Dist_graph_neighbors_count(comm, &degree.in, &degree.out, &weighted);
  }
  return degree;
}
