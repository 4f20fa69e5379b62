// What happens in the C++ library belongs to the user's line.
#include <mpi.h>

#include <iostream>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

static volatile int eight = 8, sink;

static void harmless() {
  std::map<std::string, std::vector<double>> table;
  try {
    table["a key that is too long for the string itself"].resize(eight);
    throw std::runtime_error(table.begin()->first);
  } catch (const std::exception &e) {
    sink = e.what()[0];
  }
}

int main() {
  MPI_Init(nullptr, nullptr);
  harmless();
  std::vector<int> numbers(8); // overrun:index
  numbers[eight] = 1;          // overrun:index "bytes 32-35"

  std::vector<int> grown(1); // dangling:moved
  int *first = grown.data();
  grown.resize(100); // dangling:moved
  sink = *first;     // dangling:moved

  auto *real = new double[2]();                     // types:new
  MPI_Bcast(real, 2, MPI_FLOAT, 0, MPI_COMM_WORLD); // types:new
  delete[] real;

  std::unique_ptr<int[]> fresh(new int[4]); // unset:printed
  std::cout << fresh[eight - 7] << "\n";    // unset:printed "is printed"
  return MPI_Finalize();
}
