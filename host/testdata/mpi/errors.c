/* A bad call returns its standard class, and writes nothing. */
#include "check.h"

static int x = 5, y[2] = {6, 7};
static void *const beyond = (void *)0xfffffff0u;

static void messages(void) {
  MPI_Datatype pair;
  MPI_Comm freed, copy;
  MPI_Request request = (MPI_Request)12345;
  MPI_Status statuses[1];
  FAILS(COUNT, MPI_Send(&x, -1, MPI_INT, 0, 0, WORLD));
  FAILS(RANK, MPI_Send(&x, 1, MPI_INT, size, 0, WORLD));
  FAILS(TAG, MPI_Send(&x, 1, MPI_INT, 0, -1, WORLD));
  FAILS(TYPE, MPI_Send(&x, 1, (MPI_Datatype)WORLD, 0, 0, WORLD));
  FAILS(BUFFER, MPI_Send(NULL, 1, MPI_INT, 0, 0, WORLD));
  FAILS(BUFFER, MPI_Recv(beyond, 8, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE));
  FAILS(BUFFER, MPI_Bsend(&x, 1, MPI_INT, 0, 0, WORLD));
  FAILS(COUNT, MPI_Send_c(&x, INT64_MAX / 2, MPI_INT, 0, 0, WORLD));
  FAILS(ARG, MPI_Comm_rank(WORLD, NULL));
  for (int bytes, round = 0; round < 2; round++) { /* in the second the SDK knows the size */
    FAILS(ARG, MPI_Type_size(MPI_SHORT, NULL));
    FAILS(ARG, MPI_Type_size(MPI_SHORT, beyond));
    FAILS(TYPE, MPI_Type_size(MPI_DATATYPE_NULL, &bytes));
    CHECK(MPI_Type_size(MPI_SHORT, &bytes) == MPI_SUCCESS && bytes == sizeof(short));
  }
  FAILS(REQUEST, MPI_Wait(&request, MPI_STATUS_IGNORE));
  FAILS(UNSUPPORTED_OPERATION, MPI_Open_port(MPI_INFO_NULL, NULL));
  MPI_Type_contiguous(2, MPI_INT, &pair);
  FAILS(TYPE, MPI_Send(y, 1, pair, 0, 0, WORLD));
  MPI_Comm_dup(WORLD, &freed);
  copy = freed;
  MPI_Comm_free(&freed);
  MPI_Comm_dup(WORLD, &freed);
  FAILS(COMM, MPI_Barrier(copy));

  int in[2] = {0, -1};
  FAILS(TRUNCATE, MPI_Sendrecv(y, 2, MPI_INT, (rank + 1) % size, 0, in, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, statuses));
  MPI_Irecv(in, 1, MPI_INT, MPI_ANY_SOURCE, 1, WORLD, &request);
  MPI_Ssend(y, 2, MPI_INT, (rank + 1) % size, 1, WORLD);
  FAILS(IN_STATUS, MPI_Waitall(1, &request, statuses));
  CHECK(statuses[0].MPI_ERROR == MPI_ERR_TRUNCATE && in[0] == 0 && in[1] == -1);
}

static void collectives(void) {
  float f = 1, g = 2;
  FAILS(ROOT, MPI_Bcast(&x, 1, MPI_INT, size, WORLD));
  FAILS(OP, MPI_Allreduce(&f, &g, 1, MPI_FLOAT, MPI_BAND, WORLD));
  FAILS(OP, MPI_Allreduce(&f, &g, 1, MPI_FLOAT, MPI_REPLACE, WORLD));
  FAILS(BUFFER, MPI_Allreduce(&f, MPI_IN_PLACE, 1, MPI_FLOAT, MPI_SUM, WORLD));
  CHECK(MPI_Bcast(y, rank == 0 ? 2 : 1, MPI_INT, 0, WORLD) == (rank == 0 ? MPI_SUCCESS : MPI_ERR_TRUNCATE) && g == 2);
}

/* The second round of each check finds its target listed in the short cut. */
static void accesses(MPI_Win win, int *cells) {
  int target = (rank + 1) % size, zero = 0, got = -1;
  float f;
  MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
  memset(cells, 0, 4 * sizeof *cells);
  MPI_Barrier(WORLD);
  FAILS(RMA_SYNC, MPI_Put(&x, 1, MPI_INT, target, 0, 1, MPI_INT, win));
  FAILS(RMA_SYNC, MPI_Win_unlock(target, win));
  FAILS(RMA_SYNC, MPI_Win_complete(win));
  FAILS(LOCKTYPE, MPI_Win_lock(0, target, 0, win));
  FAILS(ASSERT, MPI_Win_fence(1, win));
  FAILS(RMA_FLAVOR, MPI_Win_attach(win, &x, 4));
  MPI_Win_lock(MPI_LOCK_SHARED, target, 0, win);
  for (int round = 0; round < 2; round++) {
    FAILS(RMA_RANGE, MPI_Put(y, 2, MPI_INT, target, 3, 2, MPI_INT, win));
    FAILS(RMA_RANGE, MPI_Get(&got, 1, MPI_INT, target, 1 << 30, 1, MPI_INT, win));
    FAILS(RMA_RANGE, MPI_Fetch_and_op(&x, &got, MPI_INT, target, 4, MPI_SUM, win));
    FAILS(DISP, MPI_Put(&x, 1, MPI_INT, target, -1, 1, MPI_INT, win));
    FAILS(BUFFER, MPI_Put(NULL, 1, MPI_INT, target, 0, 1, MPI_INT, win));
    FAILS(BUFFER, MPI_Fetch_and_op(&x, beyond, MPI_INT, target, 0, MPI_SUM, win));
    FAILS(TYPE, MPI_Put(y, 2, MPI_INT, target, 0, 1, MPI_INT, win));
    FAILS(TYPE, MPI_Accumulate(&x, 1, MPI_INT, target, 0, 1, MPI_FLOAT, MPI_SUM, win));
    FAILS(TYPE, MPI_Compare_and_swap(&x, &x, &f, MPI_FLOAT, target, 0, win));
    FAILS(RANK, MPI_Put(&x, 1, MPI_INT, target + 256, 0, 1, MPI_INT, win));
    FAILS(RMA_SYNC, MPI_Put(&x, 1, MPI_INT, rank, 0, 1, MPI_INT, win));
    FAILS(RMA_SYNC, MPI_Win_flush(rank, win));
    FAILS(RMA_SYNC, MPI_Win_lock(MPI_LOCK_SHARED, target, 0, win));
    FAILS(RMA_SYNC, MPI_Win_fence(0, win));
    FAILS(RMA_SYNC, MPI_Win_free(&win));
    CHECK(got == -1);
    CHECK(MPI_Fetch_and_op(&zero, &f, MPI_INT, target, 0, MPI_SUM, win) == MPI_SUCCESS);
  }
  MPI_Win_unlock(target, win);
  FAILS(RMA_SYNC, MPI_Put(&x, 1, MPI_INT, target, 0, 1, MPI_INT, win));
  FAILS(RMA_SYNC, MPI_Win_flush(target, win));

  /* A fence that is followed by an operation has opened an epoch, also once the guest does such operations itself. */
  for (int round = 0; round < 8; round++) {
    MPI_Win_fence(0, win);
    CHECK(MPI_Get(&got, 1, MPI_INT, target, 0, 1, MPI_INT, win) == MPI_SUCCESS);
    if (round == 3) FAILS(RMA_SYNC, MPI_Win_lock(MPI_LOCK_SHARED, target, 0, win));
    if (round == 7) FAILS(RMA_SYNC, MPI_Win_free(&win));
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    FAILS(RMA_SYNC, MPI_Get(&got, 1, MPI_INT, target, 0, 1, MPI_INT, win));
  }

  /* A fence that is followed by another kind of epoch has opened none. */
  for (int kind = 0; kind < 3; kind++) {
    MPI_Win_fence(0, win);
    if (kind == 0) MPI_Win_lock(MPI_LOCK_SHARED, target, 0, win), MPI_Win_unlock(target, win);
    if (kind == 1) MPI_Win_lock_all(0, win), MPI_Win_unlock_all(win);
    if (kind == 2) MPI_Win_start(MPI_GROUP_EMPTY, 0, win), MPI_Win_complete(win);
    FAILS(RMA_SYNC, MPI_Put(&x, 1, MPI_INT, target, 0, 1, MPI_INT, win));
  }
  MPI_Barrier(WORLD);
  for (int i = 0; i < 4; i++) CHECK(cells[i] == 0);
  MPI_Win_free(&win);
}

/* Only its own node knows what a rank has attached, so the error of a small access may come with the unlock. */
static void dynamic(void) {
  static int cells[30000], ones[30000] = {1};
  MPI_Win win;
  MPI_Aint at;
  int target = (rank + 1) % size;
  MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &win);
  MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
  MPI_Win_attach(win, cells, sizeof cells - sizeof *cells);
  FAILS(RMA_ATTACH, MPI_Win_attach(win, cells, sizeof cells));
  MPI_Get_address(cells, &at);
  MPI_Barrier(WORLD);
  MPI_Win_lock(MPI_LOCK_SHARED, target, 0, win);
  FAILS(RMA_RANGE, MPI_Put(ones, LENGTH(ones), MPI_INT, target, at, LENGTH(ones), MPI_INT, win));
  int code = MPI_Put(y, 2, MPI_INT, target, at + sizeof cells - sizeof y, 2, MPI_INT, win);
  FAILS(RMA_RANGE, code + MPI_Win_unlock(target, win));
  MPI_Win_free(&win);
  CHECK(cells[0] == 0 && cells[LENGTH(cells) - 2] == 0);
}

int main(void) {
  begin();
  MPI_Win win;
  int *cells, own[4];
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  messages();
  collectives();
  FAILS(BASE, MPI_Free_mem(own));
  FAILS(SIZE, MPI_Win_create(own, -1, 1, MPI_INFO_NULL, WORLD, &win));
  FAILS(DISP, MPI_Win_create(own, 4, 0, MPI_INFO_NULL, WORLD, &win));
  FAILS(NO_MEM, MPI_Win_allocate_shared(INT32_MAX, 1, MPI_INFO_NULL, WORLD, &cells, &win));
  MPI_Win_allocate(sizeof own, sizeof *own, MPI_INFO_NULL, WORLD, &cells, &win);
  accesses(win, cells);
  MPI_Win_create(own, sizeof own, sizeof *own, MPI_INFO_NULL, WORLD, &win);
  accesses(win, own);
  dynamic();
  return end();
}
