/* Buffers that do not fit their call, and what only other MPIs refuse. */
#include <stddef.h>

#include "cases.h"

static void counts(void) {
  int pair[2] = {0};                     // overrun:count
  MPI_Send(pair, 3, MPI_INT, MPI_PROC_NULL, 0, WORLD);
  if (rank == 0) MPI_Send(pair, 3, MPI_INT, 2, 0, WORLD); // overrun:count "room for a count of 2"
  if (rank == 2) MPI_Recv(cells, 3, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
}

static void types(void) {
  double real[2] = {0};                    // types:size
  MPI_Bcast(real, 2, MPI_FLOAT, 0, WORLD); // types:size "double"
  long *whole = calloc(2, sizeof(long));     // types:kind
  MPI_Bcast(whole, 2, MPI_DOUBLE, 0, WORLD); // types:kind "long"
  MPI_Bcast(whole, 16, MPI_BYTE, 0, WORLD);
  free(whole);
  int *rows[2] = {cells, cells};         // types:pointers
  MPI_Bcast(rows, 4, MPI_INT, 0, WORLD); // types:pointers "pointer"
  unsigned natural = 0;                      // sign:sign
  MPI_Bcast(&natural, 1, MPI_INT, 0, WORLD); // sign:sign
}

static void structs(void) {
  struct particle {
    double mass;
    int id;
  } particles[2] = {{0}}; // types:layout
  MPI_Datatype right, wrong;
  MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, offsetof(struct particle, id)}, (MPI_Datatype[]){MPI_DOUBLE, MPI_INT}, &right);
  MPI_Type_create_resized(right, 0, 12, &wrong);
  MPI_Type_commit(&right);
  MPI_Type_commit(&wrong);
  MPI_Bcast(particles, 2, right, 0, WORLD);
  MPI_Bcast(particles, 2, wrong, 0, WORLD); // types:layout
  MPI_Type_free(&right);
  MPI_Type_free(&wrong);
}

static void refused_elsewhere(void) {
  int sums[2];
  MPI_Datatype pair, folded;
  MPI_Type_contiguous(2, MPI_INT, &pair);
  MPI_Type_commit(&pair);
  MPI_Allreduce(ones, sums, 1, pair, MPI_SUM, WORLD);     // portability:derived "derived datatype"
  MPI_Allreduce(ones, sums, 1, MPI_BYTE, MPI_SUM, WORLD); // portability:bytes "MPI_BYTE"
  MPI_Allreduce(ones, sums, 1, MPI_BYTE, MPI_BOR, WORLD);
  MPI_Type_free(&pair);

  MPI_Type_create_hvector(2, 1, 0, MPI_INT, &folded);
  MPI_Type_commit(&folded);
  if (rank == 0) MPI_Send(ones, 1, folded, 2, 0, WORLD);
  if (rank == 2) MPI_Recv(sums, 1, folded, 0, 0, WORLD, MPI_STATUS_IGNORE); // overlap:itself "overlaps itself"
  MPI_Type_free(&folded);

  static int room;
  MPI_Request request;
  if (rank == 0) MPI_Ssend(ones, 2, MPI_INT, 2, 1, WORLD);
  if (rank == 2) MPI_Irecv(&room, 1, MPI_INT, 0, 1, WORLD, &request);
  if (rank == 2) MPI_Request_free(&request); // portability:truncated "too long"
  MPI_Barrier(WORLD);
}

static void notes(void) {
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  MPI_Send(&one, 1, MPI_INT, 99, 0, WORLD); // ignored-error:ignored "MPI_ERR_RANK"
  if (MPI_Send(&one, 1, MPI_INT, 98, 0, WORLD) == MPI_SUCCESS) abort();
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
  if (rank == 2) sink = getchar(); // stdin:stdin
}

int main(void) { return run((void (*[])(void)){counts, types, structs, refused_elsewhere, notes, NULL}); }
