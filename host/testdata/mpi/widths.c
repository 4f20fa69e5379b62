/* Longs, addresses, handles and opaque values have 64 bits, and none is cut to 32 on its way through the host. */
#include <limits.h>
#include <stddef.h>

#include "check.h"

#define GIB (1L << 30)
#define STATE ((void *)0x8badf00d12345678)

/* A value whose lower half alone is good. */
#define WILD(value) ((__typeof__(value))((uintptr_t)(value) + 4 * GIB))

/* Displacements that some step of careless arithmetic turns into 0. */
static const MPI_Aint far[] = {4 * GIB, 1L << 61, 1L << 62, LONG_MAX - 7, LONG_MAX};

static void longs(void) {
  long mine = 5 * GIB, sum;
  MPI_Allreduce(&mine, &sum, 1, MPI_LONG, MPI_SUM, WORLD);
  CHECK(sum == size * mine);
  struct {
    long value;
    int index;
  } pairs[2] = {{rank * 4 * GIB, rank}, {-rank * 4 * GIB, rank}};
  MPI_Allreduce(MPI_IN_PLACE, pairs, 2, MPI_LONG_INT, MPI_MAXLOC, WORLD);
  CHECK(pairs[0].value == (size - 1) * 4 * GIB && pairs[0].index == size - 1 && pairs[1].index == 0);

  unsigned char external[8];
  MPI_Aint written = 0, read = 0;
  MPI_Pack_external("external32", (long[]){-2}, 1, MPI_LONG, external, sizeof external, &written);
  MPI_Unpack_external("external32", external, written, &read, &sum, 1, MPI_LONG);
  CHECK(written == 4 && external[3] == 0xfe && sum == -2);

  MPI_Datatype sparse;
  MPI_Aint lb, extent;
  MPI_Type_create_hvector(3, 1, -5 * GIB, MPI_AINT, &sparse);
  MPI_Type_get_extent(sparse, &lb, &extent);
  CHECK(lb == -10 * GIB && extent == 10 * GIB + 8);
  MPI_Type_free(&sparse);
}

static int calls;

static int copy(MPI_Comm comm, int key, void *state, void *value, void *copied, int *flag) {
  CHECK(comm == WORLD && key != MPI_KEYVAL_INVALID && state == STATE);
  *(uintptr_t *)copied = ~(uintptr_t)value;
  *flag = 1;
  return MPI_SUCCESS;
}

static int forget(MPI_Comm comm, int key, void *value, void *state) {
  CHECK(comm != MPI_COMM_NULL && key != MPI_KEYVAL_INVALID && state == STATE);
  calls += (uintptr_t)value == ~(uintptr_t)STATE;
  return MPI_SUCCESS;
}

static int release(void *state) {
  calls += state == STATE;
  return MPI_SUCCESS;
}

static int query(void *state, MPI_Status *status) {
  MPI_Status_set_elements_c(status, MPI_BYTE, 5 * GIB);
  return release(state);
}

static int cancel(void *state, int complete) {
  CHECK(complete);
  return release(state);
}

static void opaque_values(void) {
  int key, found;
  void *value;
  MPI_Comm duplicate;
  MPI_Comm_create_keyval(copy, forget, &key, STATE);
  MPI_Comm_set_attr(WORLD, key, STATE);
  MPI_Comm_dup(WORLD, &duplicate);
  MPI_Comm_get_attr(duplicate, key, &value, &found);
  CHECK(found && (uintptr_t)value == ~(uintptr_t)STATE);
  MPI_Comm_free(&duplicate);

  MPI_Request request;
  MPI_Status status;
  MPI_Count bytes;
  MPI_Grequest_start(query, release, cancel, STATE, &request);
  MPI_Grequest_complete(request);
  MPI_Cancel(&request);
  MPI_Wait(&request, &status);
  MPI_Get_count_c(&status, MPI_BYTE, &bytes);
  CHECK(calls == 4 && bytes == 5 * GIB);
}

static MPI_Aint bias;

static void add_biased(void *in, void *inout, int *count, MPI_Datatype *type) {
  CHECK(*count == 1 && *type != MPI_DATATYPE_NULL);
  *(long *)((uintptr_t)inout + bias) += *(long *)((uintptr_t)in + bias);
}

/* Only the data must lie in memory, and not the address that a datatype counts from. */
static void biased_buffers(void) {
  MPI_Op add;
  MPI_Op_create(add_biased, 1, &add);
  long value;
  const MPI_Aint biases[] = {(MPI_Aint)&value, 5 * GIB, -5 * GIB, 1L << 62};
  for (int i = 0; i < LENGTH(biases); i++) {
    MPI_Datatype type;
    bias = biases[i];
    value = 1;
    MPI_Type_create_hindexed_block(1, 1, &bias, MPI_LONG, &type);
    MPI_Type_commit(&type);
    CHECK(MPI_Allreduce(MPI_IN_PLACE, (void *)((uintptr_t)&value - bias), 1, type, add, WORLD) == MPI_SUCCESS);
    CHECK(value == size);
    FAILS(BUFFER, MPI_Bcast(WILD((void *)((uintptr_t)&value - bias)), 1, type, 0, WORLD));
    MPI_Type_free(&type);
  }
  MPI_Op_free(&add);
}

static void wild_arguments(void) {
  int x = 3, all[size];
  MPI_Request requests[] = {MPI_REQUEST_NULL, WILD(MPI_REQUEST_NULL)};
  MPI_Datatype type;
  MPI_Win win;
  void *block;
  FAILS(COMM, MPI_Barrier(WILD(WORLD)));
  FAILS(REQUEST, MPI_Waitall(2, requests, MPI_STATUSES_IGNORE));
  FAILS(TYPE, MPI_Type_create_struct(1, (int[]){1}, (MPI_Aint[]){0}, (MPI_Datatype[]){WILD(MPI_INT)}, &type));
  FAILS(OP, MPI_Allreduce(&x, all, 1, MPI_INT, WILD(MPI_SUM), WORLD));
  FAILS(BUFFER, MPI_Send((void *)4096, 1, MPI_INT, 0, 0, WORLD));
  FAILS(BUFFER, MPI_Send((void *)-4L, 1, MPI_INT, 0, 0, WORLD));
  FAILS(BUFFER, MPI_Send(WILD(&x), 1, MPI_INT, 0, 0, WORLD));
  FAILS(ARG, MPI_Comm_rank(WORLD, (int *)4096));
  FAILS(ARG, MPI_Comm_rank(WORLD, (int *)-2L));
  for (int round = 0; round < 2; round++) { /* in the second the SDK knows the size */
    FAILS(ARG, MPI_Type_size(MPI_INT, WILD(&x)));
    FAILS(TYPE, MPI_Type_size(WILD(MPI_INT), &x));
    MPI_Type_size(MPI_INT, all);
  }
  for (int i = 0; i < LENGTH(far); i++) {
    FAILS(BUFFER, MPI_Gatherv_c(&x, 1, MPI_INT, all, (MPI_Count[]){1}, &far[i], MPI_INT, 0, MPI_COMM_SELF));
    FAILS(NO_MEM, MPI_Alloc_mem(far[i], MPI_INFO_NULL, &block));
    FAILS(NO_MEM, MPI_Win_allocate(far[i], 1, MPI_INFO_NULL, WORLD, &block, &win));
    FAILS(NO_MEM, MPI_Win_allocate_shared(far[i], 1, MPI_INFO_NULL, MPI_COMM_SELF, &block, &win));
    FAILS(BASE, MPI_Win_create(&x, far[i], 1, MPI_INFO_NULL, WORLD, &win));
  }
  CHECK(x == 3);
}

/* The second round of each check finds its target listed in the short cut. */
static void wild_accesses(MPI_Aint unit) {
  MPI_Win win;
  long *cell, one = 1, zero = 0, got;
  int target = (rank + 1) % size;
  MPI_Win_allocate_c(2 * sizeof *cell, unit, MPI_INFO_NULL, WORLD, &cell, &win);
  MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
  cell[0] = cell[1] = 0;
  MPI_Barrier(WORLD);
  MPI_Win_lock_all(0, win);
  for (int round = 0; round < 2; round++) {
    for (int i = 0; i < LENGTH(far); i++) {
      FAILS(RMA_RANGE, MPI_Put(&one, 1, MPI_LONG, target, far[i], 1, MPI_LONG, win));
      FAILS(RMA_RANGE, MPI_Fetch_and_op(&one, &got, MPI_LONG, target, far[i], MPI_SUM, win));
      FAILS(DISP, MPI_Put(&one, 1, MPI_LONG, target, -far[i], 1, MPI_LONG, win));
    }
    FAILS(RMA_RANGE, MPI_Put(&one, 1, MPI_LONG, target, unit == sizeof one ? 2 : 1, 1, MPI_LONG, win));
    FAILS(BUFFER, MPI_Put(WILD(&one), 1, MPI_LONG, target, 0, 1, MPI_LONG, win));
    FAILS(BUFFER, MPI_Get((void *)-8L, 1, MPI_LONG, target, 0, 1, MPI_LONG, win));
    FAILS(BUFFER, MPI_Get((void *)4096, 1, MPI_LONG, target, 0, 1, MPI_LONG, win));
    FAILS(WIN, MPI_Put(&one, 1, MPI_LONG, target, 0, 1, MPI_LONG, WILD(win)));
    CHECK(MPI_Fetch_and_op(&zero, &got, MPI_LONG, target, 0, MPI_SUM, win) == MPI_SUCCESS);
  }
  MPI_Win_unlock_all(win);
  MPI_Barrier(WORLD);
  CHECK(cell[0] == 0 && cell[1] == 0);
  MPI_Win_free(&win);
}

static void wild_dynamic_accesses(void) {
  static long cell;
  MPI_Win win;
  long one = 1;
  int target = (rank + 1) % size;
  MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &win);
  MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
  FAILS(ARG, MPI_Win_attach(win, &cell, LONG_MAX));
  MPI_Win_attach(win, &cell, sizeof cell);
  FAILS(RMA_RANGE, MPI_Win_detach(win, WILD(&cell)));
  MPI_Barrier(WORLD);
  MPI_Win_lock_all(0, win);
  for (int i = 0; i < LENGTH(far); i++) {
    FAILS(RMA_RANGE, MPI_Put(&one, 1, MPI_LONG, target, MPI_Aint_add((MPI_Aint)&cell, far[i]), 1, MPI_LONG, win));
    FAILS(RMA_RANGE, MPI_Put(&one, 1, MPI_LONG, target, (MPI_Aint)&cell - far[i], 1, MPI_LONG, win));
  }
  MPI_Win_unlock_all(win);
  MPI_Win_free(&win);
  CHECK(cell == 0);
}

int main(void) {
  begin();
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  longs();
  opaque_values();
  biased_buffers();
  wild_arguments();
  wild_accesses(sizeof(long));
  wild_accesses(4 * GIB + 8);
  wild_dynamic_accesses();
  return end();
}
