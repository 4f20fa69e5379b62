// An access inside the C++ library belongs to the user's call, and one in the user's lambda to the lambda.
#include <mpi.h>

#include <algorithm>
#include <vector>

int main() {
  MPI_Init(nullptr, nullptr);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  std::vector<int> cells(100 * (rank + 1)), given(100);
  MPI_Win win;
  MPI_Win_create(cells.data(), 100 * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  MPI_Win_fence(0, win);
  if (rank == 0) {
    MPI_Put(given.data(), 50, MPI_INT, 2, 0, 50, MPI_INT, win); // race:sort
    MPI_Put(given.data(), 1, MPI_INT, 2, 60, 1, MPI_INT, win);  // race:element
    MPI_Put(given.data(), 1, MPI_INT, 2, 75, 1, MPI_INT, win);  // race:lambda
  } else if (rank == 2) {
    std::sort(cells.begin(), cells.begin() + 50); // race:sort
    cells[60] = 1;                                // race:element
    std::for_each(cells.begin() + 70, cells.end(), [](int &cell) {
      cell++; // race:lambda
    });
  }
  MPI_Win_fence(0, win);
  MPI_Win_free(&win);
  return MPI_Finalize();
}
