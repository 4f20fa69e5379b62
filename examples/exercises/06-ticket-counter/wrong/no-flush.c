/* The ticket is read before it has come.
 * Verdict: check, with "MPI_Fetch_and_op"
 */
#include <mpi.h>

int draw(int owner, MPI_Win win) {
  int one = 1, ticket;
  MPI_Fetch_and_op(&one, &ticket, MPI_INT, owner, 0, MPI_SUM, win);
  return ticket;
}
