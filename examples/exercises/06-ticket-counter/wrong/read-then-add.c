/* Reading and adding are each atomic, but two ranks can read the same number in between.
 * Verdict: wrong-output, with "different tickets"
 */
#include <mpi.h>

int draw(int owner, MPI_Win win) {
  int one = 1, ticket;
  MPI_Fetch_and_op(&one, &ticket, MPI_INT, owner, 0, MPI_NO_OP, win);
  MPI_Win_flush(owner, win);
  MPI_Accumulate(&one, 1, MPI_INT, owner, 0, 1, MPI_INT, MPI_SUM, win);
  MPI_Win_flush(owner, win);
  return ticket;
}
