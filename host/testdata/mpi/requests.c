/* The calls that test requests, the rarer sends, the buffers of MPI_Bsend, and statuses. */
#include <stddef.h>

#include "check.h"

static int next, previous;

static int tag_of(const MPI_Status *status) {
  int tag;
  MPI_Status_get_tag(status, &tag);
  return tag;
}

/* Sends the next rank its tag as a message, once every rank has got this far. */
static void release(int tag) {
  MPI_Barrier(WORLD);
  MPI_Send(&tag, 1, MPI_INT, next, tag, WORLD);
}

static void testing(void) {
  int got[4] = {0}, flag, index, count, indices[5];
  MPI_Request q[5] = {[4] = MPI_REQUEST_NULL};
  MPI_Status s[5];
  for (int i = 0; i < 4; i++) MPI_Irecv(&got[i], 1, MPI_INT, previous, 10 + i, WORLD, &q[i]);
  MPI_Testany(5, q, &index, &flag, s);
  CHECK(!flag && index == MPI_UNDEFINED);
  MPI_Testsome(5, q, &count, indices, s);
  CHECK(count == 0);
  MPI_Request_get_status(q[0], &flag, s);
  CHECK(!flag);

  release(12);
  do MPI_Request_get_status_any(5, q, &index, &flag, s);
  while (!flag);
  CHECK(index == 2 && tag_of(s) == 12 && q[2] != MPI_REQUEST_NULL);
  MPI_Request_get_status_some(5, q, &count, indices, s);
  CHECK(count == 1 && indices[0] == 2 && q[2] != MPI_REQUEST_NULL);
  MPI_Testall(5, q, &flag, s);
  CHECK(!flag && q[2] != MPI_REQUEST_NULL);
  MPI_Testany(5, q, &index, &flag, s);
  CHECK(flag && index == 2 && got[2] == 12 && q[2] == MPI_REQUEST_NULL);

  release(10);
  do MPI_Testsome(5, q, &count, indices, s);
  while (count == 0);
  CHECK(count == 1 && indices[0] == 0 && tag_of(s) == 10 && got[0] == 10);

  release(11);
  release(13);
  do MPI_Request_get_status_all(5, q, &flag, s);
  while (!flag);
  CHECK(tag_of(&s[3]) == 13 && tag_of(&s[4]) == MPI_ANY_TAG && q[3] != MPI_REQUEST_NULL);
  MPI_Testall(5, q, &flag, s);
  CHECK(flag && tag_of(&s[1]) == 11 && HOLDS(got, 10, 11, 12, 13) && q[1] == MPI_REQUEST_NULL);

  MPI_Testany(5, q, &index, &flag, s);
  CHECK(flag && index == MPI_UNDEFINED);
  MPI_Testsome(5, q, &count, indices, s);
  CHECK(count == MPI_UNDEFINED);
}

/* Each request of a long array is reported once, whatever the order in which they complete. */
static void long_array(void) {
  enum { N = 500, STEP = 7 };
  static int got[N], sent[N];
  static MPI_Request receives[N], sends[N];
  for (int i = 0; i < N; i++) MPI_Irecv(&got[i], 1, MPI_INT, previous, i, WORLD, &receives[i]);
  for (int i = 0; i < N; i++) {
    int index;
    sent[i] = i * STEP % N;
    MPI_Isend(&sent[i], 1, MPI_INT, next, sent[i], WORLD, &sends[i]);
    MPI_Waitany(N, receives, &index, MPI_STATUS_IGNORE);
    CHECK(index >= 0 && got[index] == index && receives[index] == MPI_REQUEST_NULL);
  }
  MPI_Waitall(N, sends, MPI_STATUSES_IGNORE);
}

static void rarer_sends(void) {
  int out = rank, in = -1, flag = 0;
  MPI_Request q[2];
  MPI_Status s;
  MPI_Message message;
  MPI_Isendrecv(&out, 1, MPI_INT, next, 1, &in, 1, MPI_INT, previous, 1, WORLD, q);
  MPI_Wait(q, &s);
  CHECK(in == previous && s.MPI_SOURCE == previous);
  MPI_Isendrecv_replace(&in, 1, MPI_INT, previous, 2, next, 2, WORLD, q);
  MPI_Wait(q, &s);
  CHECK(in == rank && s.MPI_SOURCE == next);

  MPI_Irecv(&in, 1, MPI_INT, previous, 3, WORLD, q);
  MPI_Barrier(WORLD);
  MPI_Rsend(&out, 1, MPI_INT, next, 3, WORLD);
  MPI_Wait(q, &s);
  CHECK(in == previous);

  out = 2 * rank;
  MPI_Isend(&out, 1, MPI_INT, next, 4, WORLD, &q[0]);
  while (!flag) MPI_Improbe(MPI_ANY_SOURCE, 4, WORLD, &flag, &message, &s);
  MPI_Imrecv(&in, 1, MPI_INT, &message, &q[1]);
  MPI_Waitall(2, q, MPI_STATUSES_IGNORE);
  CHECK(in == 2 * previous && message == MPI_MESSAGE_NULL);
}

static void persistent_modes(void) {
  __typeof__(MPI_Send_init) *inits[] = {MPI_Bsend_init, MPI_Ssend_init, MPI_Rsend_init};
  int out, in, bytes;
  void *attached;
  MPI_Request q[2];
  MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
  for (int mode = 0; mode < LENGTH(inits); mode++) {
    inits[mode](&out, 1, MPI_INT, next, 5, WORLD, &q[0]);
    for (int round = 0; round < 2; round++) {
      out = 10 * mode + round;
      MPI_Irecv(&in, 1, MPI_INT, previous, 5, WORLD, &q[1]);
      MPI_Barrier(WORLD);
      MPI_Start(&q[0]);
      MPI_Waitall(2, q, MPI_STATUSES_IGNORE);
      CHECK(in == out && q[0] != MPI_REQUEST_NULL);
    }
    MPI_Request_free(&q[0]);
  }
  MPI_Buffer_detach(&attached, &bytes);
}

static void partitions_by_range_and_list(void) {
  int out[4] = {1, 2, 3, rank}, in[4];
  MPI_Request q[2];
  MPI_Psend_init(out, 4, 1, MPI_INT, next, 6, WORLD, MPI_INFO_NULL, &q[0]);
  MPI_Precv_init(in, 1, 4, MPI_INT, previous, 6, WORLD, MPI_INFO_NULL, &q[1]);
  MPI_Startall(2, q);
  MPI_Pready_range(1, 2, q[0]);
  MPI_Pready_list(2, (int[]){3, 0}, q[0]);
  MPI_Waitall(2, q, MPI_STATUSES_IGNORE);
  CHECK(HOLDS(in, 1, 2, 3, previous));
  MPI_Request_free(&q[0]);
  MPI_Request_free(&q[1]);
}

/* A buffer has room for one message, so each send after the first needs the flush before it. */
static void buffers(void) {
  enum { LARGE = 100000 };
  static char room[LARGE + MPI_BSEND_OVERHEAD], out[LARGE], in[3][LARGE];
  MPI_Session session;
  MPI_Group group;
  MPI_Comm comm;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
  MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
  MPI_Comm_create_from_group(group, "buffers", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
  enum { PROCESS, COMM, SESSION };
  for (int owner = PROCESS; owner <= SESSION; owner++) {
    MPI_Request receives[3], flush;
    void *attached;
    int bytes;
    if (owner == PROCESS) MPI_Buffer_attach(room, sizeof room);
    if (owner == COMM) MPI_Comm_attach_buffer(comm, room, sizeof room);
    if (owner == SESSION) MPI_Session_attach_buffer(session, room, sizeof room);
    for (int i = 0; i < 3; i++) MPI_Irecv(in[i], LARGE, MPI_CHAR, previous, 7, comm, &receives[i]);
    for (int i = 0; i < 3; i++) {
      out[LARGE - 1] = (char)(10 * owner + i);
      MPI_Bsend(out, LARGE, MPI_CHAR, next, 7, comm);
      if (i == 0 && owner == PROCESS) MPI_Buffer_flush();
      if (i == 0 && owner == COMM) MPI_Comm_flush_buffer(comm);
      if (i == 0 && owner == SESSION) MPI_Session_flush_buffer(session);
      if (i == 1 && owner == PROCESS) MPI_Buffer_iflush(&flush);
      if (i == 1 && owner == COMM) MPI_Comm_iflush_buffer(comm, &flush);
      if (i == 1 && owner == SESSION) MPI_Session_iflush_buffer(session, &flush);
      if (i == 1) MPI_Wait(&flush, MPI_STATUS_IGNORE);
    }
    if (owner == PROCESS) MPI_Buffer_detach(&attached, &bytes);
    if (owner == COMM) MPI_Comm_detach_buffer(comm, &attached, &bytes);
    if (owner == SESSION) MPI_Session_detach_buffer(session, &attached, &bytes);
    CHECK(attached == room && bytes == sizeof room);
    MPI_Waitall(3, receives, MPI_STATUSES_IGNORE);
    for (int i = 0; i < 3; i++) CHECK(in[i][LARGE - 1] == 10 * owner + i);
  }
  MPI_Comm_disconnect(&comm);
  CHECK(comm == MPI_COMM_NULL);
  MPI_Session_finalize(&session);
}

static void statuses(void) {
  MPI_Status s;
  MPI_Count elements;
  int source, error, cancelled;
  MPI_Status_set_source(&s, 3);
  MPI_Status_set_tag(&s, 4);
  MPI_Status_set_error(&s, MPI_ERR_TAG);
  MPI_Status_set_cancelled(&s, 1);
  MPI_Status_set_elements_x(&s, MPI_INT, 5000000000);
  CHECK(s.MPI_SOURCE == 3 && s.MPI_TAG == 4 && s.MPI_ERROR == MPI_ERR_TAG);
  MPI_Status_get_source(&s, &source);
  MPI_Status_get_error(&s, &error);
  MPI_Test_cancelled(&s, &cancelled);
  MPI_Get_elements_x(&s, MPI_INT, &elements);
  CHECK(source == 3 && error == MPI_ERR_TAG && cancelled && elements == 5000000000);
}

static void one_sided(void) {
  int *mine, value = rank + 1, old = -1, done = 0;
  MPI_Win win;
  MPI_Request q;
  MPI_Win_allocate(4 * sizeof(int), sizeof(int), MPI_INFO_NULL, WORLD, &mine, &win);
  MPI_Win_lock_all(0, win);
  MPI_Rput(&value, 1, MPI_INT, next, 0, 1, MPI_INT, win, &q);
  MPI_Wait(&q, MPI_STATUS_IGNORE);
  value = 20;
  MPI_Put(&value, 1, MPI_INT, next, 1, 1, MPI_INT, win);
  MPI_Win_flush_local(next, win);
  value = 30;
  MPI_Put(&value, 1, MPI_INT, next, 2, 1, MPI_INT, win);
  MPI_Win_flush_local_all(win);
  value = 100;
  MPI_Win_flush(next, win);
  MPI_Rget_accumulate(&value, 1, MPI_INT, &old, 1, MPI_INT, next, 0, 1, MPI_INT, MPI_SUM, win, &q);
  MPI_Wait(&q, MPI_STATUS_IGNORE);
  CHECK(old == rank + 1);
  MPI_Win_unlock_all(win);
  MPI_Barrier(WORLD);

  MPI_Group all, origin, target;
  MPI_Win_get_group(win, &all);
  MPI_Group_incl(all, 1, &previous, &origin);
  MPI_Group_incl(all, 1, &next, &target);
  MPI_Win_post(origin, 0, win);
  MPI_Win_test(win, &done);
  CHECK(!done);
  MPI_Barrier(WORLD);
  MPI_Win_start(target, 0, win);
  MPI_Put(&rank, 1, MPI_INT, next, 3, 1, MPI_INT, win);
  MPI_Win_complete(win);
  while (!done) MPI_Win_test(win, &done);
  CHECK(HOLDS(mine, previous + 101, 20, 30, previous));
  MPI_Win_free(&win);
}

/* The first few operations of a loop go to the host, and the rest stay in the guest where they can. Long accumulates come between. */
static void repeated_one_sided(void) {
  enum { ROUNDS = 300, LONG = 64 };
  struct cells { double sums[LONG]; float single; int count, mark; } *mine;
  double ones[LONG];
  MPI_Win win;
  MPI_Request q[2];
  MPI_Status s[2];
  MPI_Win_allocate(sizeof *mine, 1, MPI_INFO_NULL, WORLD, &mine, &win);
  memset(mine, 0, sizeof *mine);
  for (int i = 0; i < LONG; i++) ones[i] = 1;
  MPI_Barrier(WORLD);
  MPI_Win_lock_all(0, win);
  for (int i = 0; i < ROUNDS; i++) {
    int back = -1, index;
    MPI_Accumulate(ones, 1, MPI_DOUBLE, 0, 0, 1, MPI_DOUBLE, MPI_SUM, win);
    MPI_Accumulate(&(float){0.5f}, 1, MPI_FLOAT, 0, offsetof(struct cells, single), 1, MPI_FLOAT, MPI_SUM, win);
    MPI_Accumulate(&i, 1, MPI_INT, 0, offsetof(struct cells, count), 1, MPI_INT, MPI_SUM, win);
    if (i == ROUNDS / 2) MPI_Accumulate(ones, LONG, MPI_DOUBLE, 0, 0, LONG, MPI_DOUBLE, MPI_SUM, win);
    MPI_Rput(&i, 1, MPI_INT, next, offsetof(struct cells, mark), 1, MPI_INT, win, &q[0]);
    MPI_Win_flush_all(win);
    MPI_Rget(&back, 1, MPI_INT, next, offsetof(struct cells, mark), 1, MPI_INT, win, &q[1]);
    if (i % 3 == 0) MPI_Wait(&q[1], MPI_STATUS_IGNORE);
    if (i % 3 == 1) MPI_Waitany(2, q, &index, s);
    MPI_Waitall(2, q, s);
    CHECK(back == i && q[0] == MPI_REQUEST_NULL && q[1] == MPI_REQUEST_NULL);
  }
  MPI_Win_unlock_all(win);
  MPI_Barrier(WORLD);
  if (rank == 0) {
    CHECK(mine->sums[0] == size * (ROUNDS + 1) && mine->sums[1] == size);
    CHECK(mine->single == size * ROUNDS / 2 && mine->count == size * ROUNDS * (ROUNDS - 1) / 2);
  }
  MPI_Win_free(&win);
}

int main(void) {
  begin();
  next = (rank + 1) % size;
  previous = (rank + size - 1) % size;
  testing();
  long_array();
  rarer_sends();
  persistent_modes();
  partitions_by_range_and_list();
  buffers();
  statuses();
  one_sided();
  repeated_one_sided();
  return end();
}
