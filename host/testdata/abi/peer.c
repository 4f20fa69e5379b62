/* Takes part in the collective calls of version1.wat. Its long is an int here, and its long long a long. */
#include "../mpi/check.h"

static void window(void) {
  MPI_Win win;
  long *part;
  MPI_Win_allocate(2 * sizeof *part, sizeof *part, MPI_INFO_NULL, WORLD, &part, &win);
  const int one = 1;
  const long large = 1L << 32;
  int old_int;
  long old_long;
  MPI_Win_lock_all(0, win);
  for (int target = 0; target < size; target++) {
    MPI_Fetch_and_op(&one, &old_int, MPI_INT, target, 0, MPI_SUM, win);
    MPI_Fetch_and_op(&large, &old_long, MPI_LONG, target, 1, MPI_SUM, win);
  }
  MPI_Win_unlock_all(win);
  MPI_Barrier(WORLD);
  CHECK(part[0] == size && part[1] == size * large);
  MPI_Win_free(&win);
}

int main(void) {
  begin();
  window();
  int sum = -1;
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, WORLD);
  CHECK(sum == -size);
  return end();
}
