#include <mpi.h>

int insert(int key, int slots, int size, MPI_Win win) {
  (void)key, (void)slots, (void)size, (void)win;
  return 0;
}
