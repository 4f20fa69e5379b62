#include <mpi.h>

enum { TOTAL, LARGEST };

void deposit(int amount, int owner, MPI_Win win) {
  (void)amount, (void)owner, (void)win;
  /* Lock the account, read it, change it, write it back, and unlock it. */
}
