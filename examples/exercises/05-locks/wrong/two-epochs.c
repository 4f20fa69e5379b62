/* The lock is given up between reading and writing. No access races, and yet deposits are lost.
 * Verdict: wrong-output, with "expected: account"
 */
#include <mpi.h>

enum { TOTAL, LARGEST };

void deposit(int amount, int owner, MPI_Win win) {
  int account[2];
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, owner, 0, win);
  MPI_Get(account, 2, MPI_INT, owner, 0, 2, MPI_INT, win);
  MPI_Win_unlock(owner, win);
  account[TOTAL] += amount;
  if (amount > account[LARGEST]) account[LARGEST] = amount;
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, owner, 0, win);
  MPI_Put(account, 2, MPI_INT, owner, 0, 2, MPI_INT, win);
  MPI_Win_unlock(owner, win);
}
