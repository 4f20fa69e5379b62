/* Sample sort: the ranks agree on a range of keys for each, and one MPI_Alltoallv takes every key to its rank.
 *
 *   wrun -n 4 sample-sort.c [KEYS]
 *
 * The keys are the numbers below KEYS in a scrambled order, so each must end at the position of its value.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { SCRAMBLE = 7919 }; /* a prime, which must not divide KEYS */

static int all_keys = 100000;

struct keys {
  int *values;
  int count;
};

static int ascending(const void *a, const void *b) {
  int x = *(const int *)a, y = *(const int *)b;
  return (x > y) - (x < y);
}

static void sort(struct keys k) { qsort(k.values, k.count, sizeof(int), ascending); }

static struct keys generate(int rank, int size) {
  struct keys k = {malloc((all_keys / size + 1) * sizeof(int)), 0};
  for (int i = rank; i < all_keys; i += size) k.values[k.count++] = (long long)i * SCRAMBLE % all_keys;
  return k;
}

/* Returns each rank's lowest key. Samples taken at even steps through sorted keys make the ranges about equal. */
static int *choose_splitters(struct keys sorted, int rank, int size) {
  int *picks = malloc(size * sizeof(int));
  for (int i = 0; i < size; i++) picks[i] = sorted.values[i * sorted.count / size];
  struct keys samples = {rank == 0 ? malloc(size * size * sizeof(int)) : NULL, size * size};
  MPI_Gather(picks, size, MPI_INT, samples.values, size, MPI_INT, 0, MPI_COMM_WORLD);
  if (rank == 0) {
    sort(samples);
    for (int i = 0; i < size; i++) picks[i] = samples.values[i * size + size / 2];
  }
  MPI_Bcast(picks, size, MPI_INT, 0, MPI_COMM_WORLD);
  free(samples.values);
  return picks;
}

/* Lays blocks end to end, and returns their total length. */
static int lay_out(const int *counts, int *offsets, int size) {
  int total = 0;
  for (int i = 0; i < size; total += counts[i++]) offsets[i] = total;
  return total;
}

static struct keys redistribute(struct keys sorted, const int *splitters, int size) {
  int send_counts[size], send_offsets[size], receive_counts[size], receive_offsets[size];
  for (int to = 0, i = 0; to < size; to++) {
    int first = i;
    while (i < sorted.count && (to == size - 1 || sorted.values[i] < splitters[to + 1])) i++;
    send_offsets[to] = first;
    send_counts[to] = i - first;
  }
  /* A rank must know how much is coming before it can make room. */
  MPI_Alltoall(send_counts, 1, MPI_INT, receive_counts, 1, MPI_INT, MPI_COMM_WORLD);
  int count = lay_out(receive_counts, receive_offsets, size);
  struct keys mine = {malloc(count * sizeof(int)), count};
  MPI_Alltoallv(sorted.values, send_counts, send_offsets, MPI_INT, mine.values, receive_counts, receive_offsets, MPI_INT,
                MPI_COMM_WORLD);
  return mine;
}

static void report(struct keys mine, int rank) {
  int end, in_place = 0, total, most;
  MPI_Scan(&mine.count, &end, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  for (int i = 0; i < mine.count; i++) in_place += mine.values[i] == end - mine.count + i;
  MPI_Reduce(&in_place, &total, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
  MPI_Reduce(&mine.count, &most, 1, MPI_INT, MPI_MAX, 0, MPI_COMM_WORLD);
  if (rank == 0) printf("%d of %d keys are in place, at most %d on a rank\n", total, all_keys, most);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  if (argc > 1) all_keys = atoi(argv[1]);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);

  struct keys given = generate(rank, size);
  sort(given);
  int *splitters = choose_splitters(given, rank, size);
  struct keys mine = redistribute(given, splitters, size);
  sort(mine);
  report(mine, rank);

  free(given.values);
  free(splitters);
  free(mine.values);
  MPI_Finalize();
  return 0;
}
