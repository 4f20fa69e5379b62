// Sample sort: the ranks agree on splitters, and send each key to the rank whose range holds it.
//
//   wrun -n 4 examples/cpp/sample_sort.cpp
#include <mpi.h>

#include <algorithm>
#include <iostream>
#include <numeric>
#include <random>
#include <vector>

namespace {

constexpr int keys_per_rank = 10000;

std::vector<int> starts_of(const std::vector<int> &counts) {
  std::vector<int> starts(counts.size());
  std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
  return starts;
}

// Returns how many of the sorted keys belong to each rank.
std::vector<int> split(const std::vector<int> &keys, int ranks) {
  std::vector<int> mine, samples(ranks * ranks), counts;
  for (int i = 0; i < ranks; i++) mine.push_back(keys[i * keys.size() / ranks]);
  MPI_Allgather(mine.data(), ranks, MPI_INT, samples.data(), ranks, MPI_INT, MPI_COMM_WORLD);
  std::sort(samples.begin(), samples.end());

  auto from = keys.begin();
  for (int i = 1; i <= ranks; i++) {
    auto to = i == ranks ? keys.end() : std::lower_bound(from, keys.end(), samples[i * ranks]);
    counts.push_back(to - from);
    from = to;
  }
  return counts;
}

}  // namespace

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, ranks;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  // Every rank makes the same shuffle of 0, 1, 2, ... and keeps its own part.
  std::vector<int> all(keys_per_rank * ranks);
  std::iota(all.begin(), all.end(), 0);
  std::shuffle(all.begin(), all.end(), std::mt19937(1));
  std::vector<int> keys(all.begin() + rank * keys_per_rank, all.begin() + (rank + 1) * keys_per_rank);
  std::sort(keys.begin(), keys.end());

  std::vector<int> send_counts = split(keys, ranks), receive_counts(ranks);
  MPI_Alltoall(send_counts.data(), 1, MPI_INT, receive_counts.data(), 1, MPI_INT, MPI_COMM_WORLD);
  std::vector<int> sorted(std::reduce(receive_counts.begin(), receive_counts.end()));
  MPI_Alltoallv(keys.data(), send_counts.data(), starts_of(send_counts).data(), MPI_INT, sorted.data(),
                receive_counts.data(), starts_of(receive_counts).data(), MPI_INT, MPI_COMM_WORLD);
  std::sort(sorted.begin(), sorted.end());

  // Each key should now equal its place in the whole.
  int count = sorted.size(), end = 0, in_place = 0, total = 0;
  MPI_Scan(&count, &end, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  for (int i = 0; i < count; i++) in_place += sorted[i] == end - count + i;
  MPI_Reduce(&in_place, &total, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0) std::cout << total << " of " << all.size() << " keys are in their place" << std::endl;

  MPI_Finalize();
}
