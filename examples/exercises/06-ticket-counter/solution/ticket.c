#include <mpi.h>

int draw(int owner, MPI_Win win) {
  int one = 1, ticket;
  MPI_Fetch_and_op(&one, &ticket, MPI_INT, owner, 0, MPI_SUM, win);
  MPI_Win_flush(owner, win);
  return ticket;
}
