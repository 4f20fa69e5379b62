#include <mpi.h>

int draw(int owner, MPI_Win win) {
  (void)owner, (void)win;
  return 0; /* the counter is one MPI_INT, at displacement 0 */
}
