/* Random collectives, in every form and on every kind of communicator, against a model:
 * each rank can work out what any other sends, and so what it must get. */
#include "check.h"

enum {
  BCAST, GATHER, GATHERV, SCATTER, SCATTERV, ALLGATHER, ALLGATHERV, ALLTOALL, ALLTOALLV, ALLTOALLW,
  REDUCE, ALLREDUCE, REDUCE_SCATTER, REDUCE_SCATTER_BLOCK, SCAN, EXSCAN, KINDS
};
enum { MOST_RANKS = 16, LARGE = 9000, ROOM = MOST_RANKS * (LARGE + 4), UNTOUCHED = 77 };

static uint64_t seed = 2, out[ROOM], in[ROOM];
static int trial, form;

/* A value is a map x -> a*x + b, in its two halves. Composing maps is associative, and does not commute. */
static uint64_t then(uint64_t f, uint64_t g) {
  uint32_t a = (uint32_t)(g >> 32);
  return (uint64_t)(a * (uint32_t)(f >> 32)) << 32 | (uint32_t)(a * (uint32_t)f + (uint32_t)g);
}

static void compose(void *left, void *right, int *n, MPI_Datatype *type) {
  CHECK(*type == MPI_UINT64_T);
  for (int i = 0; i < *n; i++) ((uint64_t *)right)[i] = then(((uint64_t *)left)[i], ((uint64_t *)right)[i]);
}

static uint64_t value(int from, int to, int i) { return (uint64_t)(2 * (from * 31 + i) + 1) << 32 | (unsigned)(trial * 1000 + from * 40 + to); }

static uint64_t reduced(int ranks, int i, MPI_Op op) {
  uint64_t total = value(0, 0, i);
  for (int r = 1; r < ranks; r++) total = op == MPI_SUM ? total + value(r, 0, i) : then(total, value(r, 0, i));
  return total;
}

/* Lays out blocks of differing sizes, with a gap after each. */
static void lay_out(int n, int base, int shift, int *counts, int *displs) {
  for (int r = 0, at = 0; r < n; at += counts[r++] + 1) counts[r] = base + (r + shift) % 3, displs[r] = at;
}

static void fill(uint64_t *p, int n, int from, int to) {
  for (int i = 0; i < n; i++) p[i] = value(from, to, i);
}

static void expect(const uint64_t *p, int n, int from, int to) {
  for (int i = 0; i < n; i++) CHECK(p[i] == value(from, to, i));
}

#define CALL(Name, name, ...)                                       \
  do {                                                              \
    MPI_Request request;                                            \
    if (form == 0) MPI_##Name(__VA_ARGS__);                         \
    if (form == 1) MPI_I##name(__VA_ARGS__, &request);              \
    if (form == 2) MPI_##Name##_init(__VA_ARGS__, MPI_INFO_NULL, &request), MPI_Start(&request); \
    if (form > 0) MPI_Wait(&request, MPI_STATUS_IGNORE);            \
    if (form == 2) MPI_Request_free(&request);                      \
  } while (0)

static void one_trial(MPI_Comm comm, int side, MPI_Op ordered) {
  const MPI_Datatype T = MPI_UINT64_T;
  int inter, me, mine, peers, counts[MOST_RANKS], displs[MOST_RANKS], out_counts[MOST_RANKS], out_displs[MOST_RANKS];
  MPI_Comm_test_inter(comm, &inter);
  MPI_Comm_rank(comm, &me);
  MPI_Comm_size(comm, &mine);
  peers = mine;
  if (inter) MPI_Comm_remote_size(comm, &peers);
  int kind = draw(&seed, inter ? SCAN : KINDS);
  int scatters = kind == REDUCE_SCATTER || kind == REDUCE_SCATTER_BLOCK;
  int n = draw(&seed, 12) ? draw(&seed, draw(&seed, 4) ? 4 : 200) : LARGE / (scatters ? 4 : 1);
  int root = draw(&seed, 1000), root_here = !inter | (draw(&seed, 2) == side), in_place = draw(&seed, 2) & !inter;
  MPI_Op op = draw(&seed, 2) ? MPI_SUM : ordered;
  form = draw(&seed, 3);
  root %= root_here ? mine : peers;
  int is_root = root_here && me == root, served = !inter || !root_here;
  int root_argument = served ? root : is_root ? MPI_ROOT : MPI_PROC_NULL;
  const void *send = in_place ? MPI_IN_PLACE : out;
  for (int i = 0; i < size * (n + 4); i++) in[i] = UNTOUCHED;
  lay_out(peers, n, kind == ALLTOALLV || kind == ALLTOALLW ? me : 0, counts, displs);
  switch (kind) {
    case BCAST:
      if (is_root) fill(in, n, root, 0);
      CALL(Bcast, bcast, in, n, T, root_argument, comm);
      if (served) expect(in, n, root, 0);
      CHECK(in[n] == UNTOUCHED);
      break;
    case GATHER:
      fill(is_root && in_place ? in + me * n : out, n, me, 0);
      CALL(Gather, gather, is_root ? send : out, n, T, in, n, T, root_argument, comm);
      for (int r = 0; is_root && r < peers; r++) expect(in + r * n, n, r, 0);
      break;
    case SCATTER:
      for (int r = 0; r < peers; r++) fill(out + r * n, n, me, r);
      CALL(Scatter, scatter, out, n, T, is_root && in_place ? MPI_IN_PLACE : in, n, T, root_argument, comm);
      if (served && !(is_root && in_place)) expect(in, n, root, me);
      CHECK(in[n] == UNTOUCHED);
      break;
    case ALLGATHERV:
      fill(in_place ? in + displs[me] : out, n + me % 3, me, 0);
      CALL(Allgatherv, allgatherv, send, n + me % 3, T, in, counts, displs, T, comm);
      for (int r = 0; r < peers; r++) expect(in + displs[r], counts[r], r, 0);
      break;
    case ALLTOALL:
      for (int r = 0; r < peers; r++) fill((in_place ? in : out) + r * n, n, me, r);
      CALL(Alltoall, alltoall, send, n, T, in, n, T, comm);
      for (int r = 0; r < peers; r++) expect(in + r * n, n, r, me);
      break;
    case ALLTOALLW: {
      MPI_Datatype types[MOST_RANKS];
      for (int r = 0; r < peers; r++) {
        fill((in_place ? in : out) + displs[r], counts[r], me, r);
        types[r] = T;
        out_displs[r] = displs[r] * (int)sizeof *in;
      }
      CALL(Alltoallw, alltoallw, send, counts, out_displs, types, in, counts, out_displs, types, comm);
      for (int r = 0; r < peers; r++) expect(in + displs[r], counts[r], r, me);
      break;
    }
    case GATHERV:
      fill(is_root && in_place ? in + displs[me] : out, n + me % 3, me, 0);
      CALL(Gatherv, gatherv, is_root ? send : out, n + me % 3, T, in, counts, displs, T, root_argument, comm);
      for (int r = 0; is_root && r < peers; r++) {
        expect(in + displs[r], counts[r], r, 0);
        CHECK(in[displs[r] + counts[r]] == UNTOUCHED);
      }
      break;
    case SCATTERV:
      for (int r = 0; r < peers; r++) fill(out + displs[r], counts[r], me, r);
      CALL(Scatterv, scatterv, out, counts, displs, T, is_root && in_place ? MPI_IN_PLACE : in, n + me % 3, T, root_argument, comm);
      if (served && !(is_root && in_place)) expect(in, n + me % 3, root, me);
      break;
    case ALLGATHER:
      fill(in_place ? in + me * n : out, n, me, 0);
      CALL(Allgather, allgather, send, n, T, in, n, T, comm);
      for (int r = 0; r < peers; r++) expect(in + r * n, n, r, 0);
      break;
    case ALLTOALLV:
      lay_out(peers, n, me, out_counts, out_displs);
      for (int r = 0; r < peers; r++) fill((in_place ? in : out) + displs[r], counts[r], me, r);
      CALL(Alltoallv, alltoallv, send, out_counts, out_displs, T, in, counts, displs, T, comm);
      for (int r = 0; r < peers; r++) expect(in + displs[r], counts[r], r, me);
      break;
    case REDUCE:
      fill(is_root && in_place ? in : out, n, me, 0);
      CALL(Reduce, reduce, is_root ? send : out, in, n, T, op, root_argument, comm);
      for (int i = 0; i < n; i++) CHECK(in[i] == (is_root ? reduced(peers, i, op) : UNTOUCHED));
      break;
    case REDUCE_SCATTER:
    case REDUCE_SCATTER_BLOCK: {
      int each = inter ? n * peers : n; /* both groups must give as much */
      fill(in_place ? in : out, each * mine, me, 0);
      for (int r = 0; r < mine; r++) counts[r] = each;
      if (kind == REDUCE_SCATTER) CALL(Reduce_scatter, reduce_scatter, send, in, counts, T, op, comm);
      else CALL(Reduce_scatter_block, reduce_scatter_block, send, in, each, T, op, comm);
      for (int i = 0; i < each; i++) CHECK(in[i] == reduced(peers, me * each + i, op));
      break;
    }
    default:
      fill(in_place ? in : out, n, me, 0);
      if (kind == ALLREDUCE) CALL(Allreduce, allreduce, send, in, n, T, op, comm);
      if (kind == SCAN) CALL(Scan, scan, send, in, n, T, op, comm);
      if (kind == EXSCAN) CALL(Exscan, exscan, send, in, n, T, op, comm);
      int ranks = kind == ALLREDUCE ? peers : me + (kind == SCAN);
      for (int i = 0; ranks > 0 && i < n; i++) CHECK(in[i] == reduced(ranks, i, op));
  }
}

/* In a periodic grid of two, both neighbours are the same rank. */
static void neighbours(void) {
  MPI_Comm pair, grid;
  int n, me, periodic = 1, got[2];
  MPI_Comm_split(WORLD, rank % ((size + 1) / 2), 0, &pair);
  MPI_Comm_size(pair, &n);
  MPI_Comm_rank(pair, &me);
  MPI_Cart_create(pair, 1, &n, &periodic, 0, &grid);
  int sent[2] = {10 * me, 10 * me + 1}, other = (me + 1) % n;
  int ones[2] = {1, 1}, forwards[2] = {0, 1}, backwards[2] = {1, 0};
  MPI_Aint bytes[2] = {0, sizeof(int)};
  MPI_Datatype ints[2] = {MPI_INT, MPI_INT};
  for (form = 0; form < 3; form++) {
    got[0] = got[1] = -1;
    CALL(Neighbor_alltoall, neighbor_alltoall, sent, 1, MPI_INT, got, 1, MPI_INT, grid);
    CHECK(HOLDS(got, 10 * other + 1, 10 * other));
    CALL(Neighbor_alltoallv, neighbor_alltoallv, sent, ones, forwards, MPI_INT, got, ones, backwards, MPI_INT, grid);
    CHECK(HOLDS(got, 10 * other, 10 * other + 1));
    CALL(Neighbor_alltoallw, neighbor_alltoallw, sent, ones, bytes, ints, got, ones, bytes, ints, grid);
    CHECK(HOLDS(got, 10 * other + 1, 10 * other));
    CALL(Neighbor_allgather, neighbor_allgather, sent, 1, MPI_INT, got, 1, MPI_INT, grid);
    CHECK(HOLDS(got, 10 * other, 10 * other));
    CALL(Neighbor_allgatherv, neighbor_allgatherv, sent + 1, 1, MPI_INT, got, ones, backwards, MPI_INT, grid);
    CHECK(HOLDS(got, 10 * other + 1, 10 * other + 1));
  }
}

/* No rank's barrier completes while one has yet to start it. */
static void barriers(void) {
  MPI_Request request;
  for (int persistent = 0; persistent < 2; persistent++) {
    int done = 0;
    if (persistent) MPI_Barrier_init(WORLD, MPI_INFO_NULL, &request);
    if (rank == 0) MPI_Recv(NULL, 0, MPI_INT, size - 1, 0, WORLD, MPI_STATUS_IGNORE);
    if (persistent) MPI_Start(&request);
    else MPI_Ibarrier(WORLD, &request);
    if (rank == size - 1) {
      MPI_Test(&request, &done, MPI_STATUS_IGNORE);
      MPI_Send(NULL, 0, MPI_INT, 0, 0, WORLD);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(!done);
    if (persistent) MPI_Request_free(&request);
  }
}

/* A root or a leaf that need not wait may get far ahead, and reuses its buffer at once. */
static void running_ahead(void) {
  for (int i = 0; i < 300; i++) {
    int value = rank == 0 ? i : -1;
    MPI_Bcast(&value, 1, MPI_INT, 0, WORLD);
    CHECK(value == i);
  }
  for (int i = 0; i < 300; i++) {
    int sum = -1;
    MPI_Reduce(&i, &sum, 1, MPI_INT, MPI_SUM, size - 1, WORLD);
    CHECK(sum == (rank == size - 1 ? i * size : -1));
  }
}

/* Many nonblocking collectives are under way at once, and end in another order. */
static void many_at_once(void) {
  enum { N = 100 };
  int mine[N], sums[N];
  MPI_Request requests[N];
  for (int i = 0; i < N; i++) {
    mine[i] = i + rank;
    MPI_Iallreduce(&mine[i], &sums[i], 1, MPI_INT, MPI_MAX, WORLD, &requests[i]);
    if (i == N / 2) MPI_Barrier(WORLD);
  }
  for (int i = N - 1; i >= 0; i--) {
    MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
    CHECK(sums[i] == i + size - 1);
  }
}

/* Enough data for every way of dividing the work, in a count that nothing divides. */
static void long_vectors(MPI_Op ordered) {
  enum { N = 70001 };
  for (int turn = 0; turn < 4; turn++) {
    MPI_Op op = turn % 2 ? ordered : MPI_SUM;
    fill(turn < 2 ? out : in, N, rank, 0);
    MPI_Allreduce(turn < 2 ? out : MPI_IN_PLACE, in, N, MPI_UINT64_T, op, WORLD);
    for (int i = 0; i < N; i++) CHECK(in[i] == reduced(size, i, op));
    fill(turn < 2 ? out : in, N, rank, 0);
    MPI_Scan(turn < 2 ? out : MPI_IN_PLACE, in, N, MPI_UINT64_T, op, WORLD);
    for (int i = 0; i < N; i++) CHECK(in[i] == reduced(rank + 1, i, op));
    fill(in, N, rank, turn);
    MPI_Bcast(in, N, MPI_UINT64_T, turn % size, WORLD);
    expect(in, N, turn % size, turn);
  }
}

static void persistent_in_any_order(void) {
  int a, b, sums[2];
  MPI_Request requests[2];
  MPI_Allreduce_init(&a, &sums[0], 1, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL, &requests[0]);
  MPI_Allreduce_init(&b, &sums[1], 1, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL, &requests[1]);
  for (a = 1, b = 10; a < 4; a++, b++) {
    MPI_Start(&requests[rank % 2]);
    MPI_Start(&requests[1 - rank % 2]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    CHECK(sums[0] == a * size && sums[1] == b * size);
  }
}

/* However the ranks arrive, a sum of floats has the same bits. */
static void repeatable_sums(void) {
  float mine = rank % 2 ? 1e8f / (rank + 1) : 0.37f * rank - 1e7f, first = 0, sum;
  for (int i = 0; i < 50; i++) {
    for (volatile int spin = (rank * 7 + i * 3) % 5 * 3000; spin > 0;) spin--;
    MPI_Allreduce(&mine, &sum, 1, MPI_FLOAT, MPI_SUM, WORLD);
    if (i == 0) first = sum, MPI_Bcast(&first, 1, MPI_FLOAT, 0, WORLD);
    CHECK(memcmp(&sum, &first, sizeof sum) == 0);
  }
}

int main(void) {
  begin();
  MPI_Op ordered;
  MPI_Comm comms[5] = {WORLD};
  MPI_Op_create(compose, 0, &ordered);
  MPI_Comm_split(WORLD, 0, rank % 3, &comms[1]); /* its ranks alternate between nodes */
  MPI_Comm_split(WORLD, rank % 3 == 1, -rank, &comms[2]);
  int leaders[2] = {size - 1, size - 1};
  while (leaders[0] % 3 == 1) leaders[0]--;
  while (leaders[1] % 3 != 1) leaders[1]--;
  MPI_Intercomm_create(comms[2], 0, WORLD, leaders[rank % 3 != 1], 0, &comms[3]);
  MPI_Intercomm_merge(comms[3], rank % 3 != 1, &comms[4]);
  for (trial = 0; trial < 600; trial++) one_trial(comms[trial % 5], rank % 3 == 1, ordered);
  neighbours();
  barriers();
  running_ahead();
  many_at_once();
  long_vectors(ordered);
  persistent_in_any_order();
  repeatable_sums();
  return end();
}
