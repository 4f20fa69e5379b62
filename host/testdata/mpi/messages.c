#include "check.h"

static int next, previous;

static void sizes_and_modes(void) {
  enum { MOST = 300000 };
  static char out[MOST], in[MOST], room[2 * MOST];
  int sizes[] = {0, 1, 8, 65536, 65537, MOST};
  __typeof__(MPI_Isend) *sends[] = {MPI_Isend, MPI_Issend, MPI_Ibsend, MPI_Irsend};
  MPI_Buffer_attach(room, sizeof room);
  for (int mode = 0; mode < 4; mode++)
    for (int s = 0; s < 2 * LENGTH(sizes); s++) {
      int n = sizes[s / 2], early = s % 2 || mode == 3, count;
      MPI_Request requests[2];
      MPI_Status statuses[2];
      for (int i = 0; i < n; i++) out[i] = (char)(i * 7 + rank + s);
      if (early) MPI_Irecv(in, MOST, MPI_CHAR, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &requests[0]);
      MPI_Barrier(WORLD);
      sends[mode](out, n, MPI_CHAR, next, s, WORLD, &requests[1]);
      MPI_Barrier(WORLD);
      if (!early) MPI_Irecv(in, MOST, MPI_CHAR, previous, s, WORLD, &requests[0]);
      MPI_Waitall(2, requests, statuses);
      MPI_Get_count(&statuses[0], MPI_CHAR, &count);
      CHECK(count == n && statuses[0].MPI_SOURCE == previous && statuses[0].MPI_TAG == s && requests[0] == MPI_REQUEST_NULL);
      for (int i = 0; i < n; i++) CHECK(in[i] == (char)(i * 7 + previous + s));
    }
  void *detached;
  int bytes;
  MPI_Buffer_detach(&detached, &bytes);
  CHECK(detached == room && bytes == sizeof room);
}

/* Long queues on either side, searched in any order, must still match oldest first. */
static void matching_order(void) {
  enum { N = 600, TAGS = 40 };
  static int tags[N], taken[N], got[N], wanted[N];
  static MPI_Request requests[N];
  uint64_t seed = 1;
  for (int i = 0; i < N; i++) tags[i] = draw(&seed, TAGS);
  for (int i = 0; i < N; i++) {
    int j = draw(&seed, N);
    while (taken[j]) j = (j + 1) % N;
    wanted[i] = draw(&seed, 5) ? tags[j] : MPI_ANY_TAG;
    for (j = 0; taken[j] || (wanted[i] != MPI_ANY_TAG && tags[j] != wanted[i]);) j++;
    taken[j] = i + 1;
  }
  MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
  for (int receives_first = 0; receives_first < 2; receives_first++) {
    for (int turn = 0; turn < 2; turn++) {
      for (int i = 0; i < N; i++)
        if (turn == receives_first) MPI_Bsend(&i, 1, MPI_INT, next, tags[i], WORLD);
        else MPI_Irecv(&got[i], 1, MPI_INT, i % 3 ? previous : MPI_ANY_SOURCE, wanted[i], WORLD, &requests[i]);
      MPI_Barrier(WORLD);
    }
    MPI_Waitall(N, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < N; i++) CHECK(taken[got[i]] == i + 1);
    MPI_Barrier(WORLD);
  }
  void *attached;
  MPI_Buffer_detach(&attached, got);
}

static void probes(void) {
  int values[3] = {rank, rank, rank}, count, flag = 0;
  MPI_Request sends[2];
  MPI_Status status;
  MPI_Message message;
  MPI_Issend(values, 3, MPI_INT, next, 1, WORLD, &sends[0]);
  MPI_Isend(values, 2, MPI_INT, next, 1, WORLD, &sends[1]);
  MPI_Mprobe(previous, 1, WORLD, &message, &status);
  while (!flag) MPI_Iprobe(MPI_ANY_SOURCE, 1, WORLD, &flag, &status);
  MPI_Get_count(&status, MPI_INT, &count);
  CHECK(count == 2);
  int in[3] = {-1, -1, -1};
  MPI_Recv(in, 3, MPI_INT, previous, 1, WORLD, MPI_STATUS_IGNORE);
  CHECK(in[1] == previous && in[2] == -1);
  MPI_Mrecv(in, 3, MPI_INT, &message, MPI_STATUS_IGNORE);
  CHECK(in[2] == previous && message == MPI_MESSAGE_NULL);
  MPI_Waitall(2, sends, MPI_STATUSES_IGNORE);
  MPI_Probe(MPI_PROC_NULL, 0, WORLD, &status);
  CHECK(status.MPI_SOURCE == MPI_PROC_NULL && status.MPI_TAG == MPI_ANY_TAG);
}

static void cancelling(void) {
  enum { LARGE = 1 << 20 };
  static char large[LARGE], pool[LARGE + sizeof(int) + 2 * MPI_BSEND_OVERHEAD];
  int value = 0, flag, bytes;
  void *attached;
  MPI_Request requests[5];
  MPI_Status status;
  MPI_Irecv(&value, 1, MPI_INT, previous, 2, WORLD, &requests[0]);
  MPI_Issend(&value, 1, MPI_INT, next, 3, WORLD, &requests[1]);
  MPI_Isend(&value, 1, MPI_INT, next, 3, WORLD, &requests[2]);
  MPI_Buffer_attach(pool, sizeof pool);
  MPI_Ibsend(&value, 1, MPI_INT, next, 3, WORLD, &requests[3]);
  MPI_Ibsend(large, LARGE, MPI_CHAR, next, 3, WORLD, &requests[4]);
  for (int i = 0; i < LENGTH(requests); i++) {
    MPI_Cancel(&requests[i]);
    MPI_Wait(&requests[i], &status);
    MPI_Test_cancelled(&status, &flag);
    CHECK(flag);
  }
  MPI_Buffer_detach(&attached, &bytes);
  MPI_Barrier(WORLD);
  MPI_Iprobe(previous, 3, WORLD, &flag, MPI_STATUS_IGNORE);
  CHECK(!flag);
}

static void persistent_and_partitioned(void) {
  int out[6], in[6], one_out, one_in;
  MPI_Request requests[4];
  MPI_Psend_init(out, 3, 2, MPI_INT, next, 4, WORLD, MPI_INFO_NULL, &requests[0]);
  MPI_Precv_init(in, 2, 3, MPI_INT, previous, 4, WORLD, MPI_INFO_NULL, &requests[1]);
  MPI_Send_init(&one_out, 1, MPI_INT, next, 4, WORLD, &requests[2]);
  MPI_Recv_init(&one_in, 1, MPI_INT, previous, 4, WORLD, &requests[3]);
  for (int round = 0; round < 3; round++) {
    int left = 4, arrived = 0, indices[4], count;
    one_out = round + rank;
    MPI_Startall(4, requests);
    for (int part = 2; part >= 0; part--) {
      out[2 * part] = out[2 * part + 1] = 10 * round + part;
      MPI_Pready(part, requests[0]);
    }
    while (!arrived) MPI_Parrived(requests[1], 1, &arrived);
    CHECK(in[5] == 10 * round + 2);
    for (; left > 0; left -= count) MPI_Waitsome(4, requests, &count, indices, MPI_STATUSES_IGNORE);
    MPI_Waitany(4, requests, &count, MPI_STATUS_IGNORE);
    CHECK(left == 0 && count == MPI_UNDEFINED && in[0] == 10 * round && one_in == round + previous);
  }
  for (int i = 0; i < 4; i++) MPI_Request_free(&requests[i]);
}

static void strided_exchange(void) {
  enum { N = 50000 };
  static int data[2 * N];
  MPI_Datatype even;
  MPI_Type_vector(N, 1, 2, MPI_INT, &even);
  MPI_Type_commit(&even);
  for (int i = 0; i < 2 * N; i++) data[i] = i + rank;
  MPI_Sendrecv_replace(data, 1, even, next, 5, previous, 5, WORLD, MPI_STATUS_IGNORE);
  for (int i = 0; i < 2 * N; i++) CHECK(data[i] == i + (i % 2 ? rank : previous));
  MPI_Type_free(&even);
}

/* More than a sender may have waiting, so that its allowance must come back to it. */
static void long_stream(void) {
  static int block[8192];
  for (int i = 0; i < 700; i++)
    if (rank == 0) {
      block[8191] = i;
      MPI_Send(block, LENGTH(block), MPI_INT, size - 1, 6, WORLD);
    } else if (rank == size - 1) {
      MPI_Recv(block, LENGTH(block), MPI_INT, 0, 6, WORLD, MPI_STATUS_IGNORE);
      CHECK(block[8191] == i);
    }
  MPI_Barrier(WORLD);
  /* This needs the sends to be buffered, which they are not under --check. */
  if (getenv("CHECKED")) return;
  MPI_Send(&rank, 1, MPI_INT, next, 7, WORLD);
  MPI_Recv(block, 1, MPI_INT, previous, 7, WORLD, MPI_STATUS_IGNORE);
}

/* All ranks send rank 0 messages of sizes that take different routes. Each sender's keep their order. */
static void mixed_sizes_keep_order(void) {
  enum { EACH = 400 };
  static int block[20000];
  int lengths[] = {1, 6, 7, 60, 500, 1100, LENGTH(block)}, count;
  int *due = calloc(size, sizeof *due);
  uint64_t seed = rank;
  for (int i = 0; rank > 0 && i < EACH; i++) {
    int n = lengths[draw(&seed, draw(&seed, 8) ? 4 : LENGTH(lengths))];
    block[0] = block[n - 1] = i;
    MPI_Send(block, n, MPI_INT, 0, 8, WORLD);
  }
  for (int i = 0; rank == 0 && i < EACH * (size - 1); i++) {
    MPI_Status status;
    MPI_Recv(block, LENGTH(block), MPI_INT, MPI_ANY_SOURCE, 8, WORLD, &status);
    MPI_Get_count(&status, MPI_INT, &count);
    CHECK(block[0] == due[status.MPI_SOURCE]++ && block[count - 1] == block[0]);
  }
  free(due);
}

static int query(void *state, MPI_Status *status) { return ++*(int *)state, status->MPI_TAG = 9, MPI_SUCCESS; }
static int release(void *state) { return *(int *)state += 10, MPI_SUCCESS; }
static int cancel(void *state, int complete) { return *(int *)state += complete ? 1000 : 100, MPI_SUCCESS; }

static void generalized(void) {
  int calls = 0, flag;
  MPI_Request request;
  MPI_Status status;
  MPI_Grequest_start(query, release, cancel, &calls, &request);
  MPI_Test(&request, &flag, &status);
  MPI_Cancel(&request);
  MPI_Grequest_complete(request);
  MPI_Wait(&request, &status);
  CHECK(!flag && calls == 111 && status.MPI_TAG == 9);
}

int main(void) {
  begin();
  next = (rank + 1) % size, previous = (rank + size - 1) % size;
  sizes_and_modes();
  matching_order();
  probes();
  cancelling();
  persistent_and_partitioned();
  strided_exchange();
  long_stream();
  mixed_sizes_keep_order();
  generalized();
  return end();
}
