/* Data that is large enough for ranks to share the work on it, in pieces whose ends fall inside elements. */
#include "check.h"

enum { MOST_RANKS = 16, N = 40001, UNTOUCHED = -1 };

static int *out, *in;

static int value(int from, int to, int i) { return (i * MOST_RANKS + from) * MOST_RANKS + to; }

/* Blocks are uneven, and some are empty. With a step of 2, every other int is a gap. */
static void all_to_all(int in_place, int step) {
  int counts[MOST_RANKS], displs[MOST_RANKS], total = 0;
  MPI_Datatype type;
  MPI_Type_create_resized(MPI_INT, 0, step * sizeof(int), &type);
  MPI_Type_commit(&type);
  for (int peer = 0; peer < size; peer++) {
    counts[peer] = (rank + peer + 1) % 3 * N / 2;
    displs[peer] = total;
    total += counts[peer];
  }
  for (int i = 0; i < total * step; i++) in[i] = UNTOUCHED;
  for (int peer = 0; peer < size; peer++)
    for (int i = 0; i < counts[peer]; i++) (in_place ? in : out)[(displs[peer] + i) * step] = value(rank, peer, i);
  MPI_Alltoallv(in_place ? MPI_IN_PLACE : out, counts, displs, type, in, counts, displs, type, WORLD);
  for (int peer = 0; peer < size; peer++)
    for (int i = 0; i < counts[peer] * step; i++)
      CHECK(in[displs[peer] * step + i] == (i % step ? UNTOUCHED : value(peer, rank, i / step)));
  MPI_Type_free(&type);
}

static const void *operand(int in_place, int count) {
  for (int i = 0; i < count; i++) (in_place ? in : out)[i] = i + rank;
  return in_place ? MPI_IN_PLACE : out;
}

static void expect_sums(int ranks, int first, int count) {
  for (int i = 0; i < count; i++) CHECK(in[i] == ranks * (first + i) + ranks * (ranks - 1) / 2);
}

static void reductions(int in_place) {
  int part = N / size + 1;
  MPI_Scan(operand(in_place, N), in, N, MPI_INT, MPI_SUM, WORLD);
  expect_sums(rank + 1, 0, N);
  MPI_Exscan(operand(in_place, N), in, N, MPI_INT, MPI_SUM, WORLD);
  expect_sums(rank, 0, rank ? N : 0);
  MPI_Reduce_scatter_block(operand(in_place, size * part), in, part, MPI_INT, MPI_SUM, WORLD);
  expect_sums(size, rank * part, part);
}

static void message_with_gaps(void) {
  MPI_Datatype sent, received;
  MPI_Type_vector(N, 1, 2, MPI_INT, &sent);
  MPI_Type_vector(N, 1, 3, MPI_INT, &received);
  MPI_Type_commit(&sent);
  MPI_Type_commit(&received);
  int previous = (rank + size - 1) % size;
  MPI_Sendrecv(operand(0, 2 * N), 1, sent, (rank + 1) % size, 0, in, 1, received, previous, 0, WORLD, MPI_STATUS_IGNORE);
  for (int i = 0; i < N; i++) CHECK(in[3 * i] == 2 * i + previous);
  MPI_Type_free(&sent);
  MPI_Type_free(&received);
}

/* Only the rank whose room is too small gets an error. */
static void truncation(void) {
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  int code = MPI_Scatter(operand(0, size * N), N, MPI_INT, in, rank == 1 ? N - 1 : N, MPI_INT, 0, WORLD);
  CHECK(code == (rank == 1 ? MPI_ERR_TRUNCATE : MPI_SUCCESS));
  if (rank != 1) expect_sums(1, rank * N, N);
}

int main(void) {
  begin();
  out = malloc(2 * size * N * sizeof *out);
  in = malloc(2 * size * N * sizeof *in);
  for (int in_place = 0; in_place < 2; in_place++) {
    all_to_all(in_place, 1);
    all_to_all(in_place, 2);
    reductions(in_place);
  }
  message_with_gaps();
  truncation();
  return end();
}
