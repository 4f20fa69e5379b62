#include "check.h"

static void expect(MPI_Comm comm, int its_rank, int its_size) {
  int r, n, sum;
  MPI_Comm_rank(comm, &r);
  MPI_Comm_size(comm, &n);
  MPI_Allreduce(&r, &sum, 1, MPI_INT, MPI_SUM, comm);
  CHECK(r == its_rank && n == its_size && sum == n * (n - 1) / 2);
}

static int compare(MPI_Comm a, MPI_Comm b) {
  int result;
  MPI_Comm_compare(a, b, &result);
  return result;
}

int main(void) {
  begin();
  MPI_Comm dup, reversed, half, made, inter, pairs, merged;
  MPI_Request request;
  MPI_Group group;
  int odd = rank % 2, half_size = (size + !odd) / 2, got, n;

  MPI_Comm_idup(WORLD, &dup, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Request sends[2];
  MPI_Isend(&(int){1}, 1, MPI_INT, (rank + 1) % size, 0, WORLD, &sends[0]);
  MPI_Isend(&(int){2}, 1, MPI_INT, (rank + 1) % size, 0, dup, &sends[1]);
  MPI_Recv(&got, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, dup, MPI_STATUS_IGNORE);
  CHECK(got == 2);
  MPI_Recv(&got, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
  MPI_Waitall(2, sends, MPI_STATUSES_IGNORE);

  MPI_Comm_split(WORLD, 0, -rank, &reversed);
  expect(reversed, size - 1 - rank, size);
  MPI_Comm_split(WORLD, odd, 0, &half);
  expect(half, rank / 2, half_size);
  CHECK(compare(WORLD, WORLD) == MPI_IDENT && compare(WORLD, dup) == MPI_CONGRUENT);
  CHECK(compare(WORLD, reversed) == MPI_SIMILAR && compare(WORLD, half) == MPI_UNEQUAL);

  MPI_Comm_group(half, &group);
  MPI_Comm_create(WORLD, group, &made);
  expect(made, rank / 2, half_size);
  MPI_Comm_free(&made);
  CHECK(made == MPI_COMM_NULL);
  for (int i = 0; odd && i < 2; i++) {
    MPI_Comm_create_group(WORLD, group, 5, &made);
    expect(made, rank / 2, half_size);
  }

  MPI_Intercomm_create(half, 0, WORLD, !odd, 7, &inter);
  MPI_Comm_remote_size(inter, &n);
  CHECK(n == size - half_size);
  MPI_Comm_split(inter, rank / 2, 0, &pairs);
  CHECK((pairs == MPI_COMM_NULL) == ((rank ^ 1) >= size));
  if (pairs != MPI_COMM_NULL) {
    MPI_Sendrecv(&rank, 1, MPI_INT, 0, 0, &got, 1, MPI_INT, 0, 0, pairs, MPI_STATUS_IGNORE);
    CHECK(got == (rank ^ 1));
  }
  MPI_Intercomm_merge(inter, !odd, &merged);
  expect(merged, rank / 2 + (odd ? 0 : size / 2), size);

  for (int i = 0; i < 300; i++) MPI_Comm_dup(dup, &made), MPI_Comm_free(&dup), dup = made;
  expect(dup, rank, size);
  return end();
}
