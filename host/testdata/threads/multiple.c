/* Under MPI_THREAD_MULTIPLE a blocking call holds up only its thread. */
#include <omp.h>

#include "expect.h"

enum { THREADS = 4, TURNS = 30, LONG = 30000 };

static int query(void *state, MPI_Status *status) {
  MPI_Status_set_elements(status, MPI_INT, *(int *)state);
  return MPI_Status_set_cancelled(status, 0);
}

static int forget(void *state) { return state == NULL; }
static int cancel(void *state, int is_complete) { return state == NULL && is_complete; }

static void add(void *from, void *to, int *count, MPI_Datatype *type) {
  for (int i = 0; i < *count && *type == MPI_INT; i++) ((int *)to)[i] += ((int *)from)[i];
}

static void messages(int me) {
  int next = (rank + 1) % size, previous = (rank + size - 1) % size, *data = calloc(LONG, sizeof(int));
  for (int turn = 0; turn < TURNS; turn++) {
    int count = turn % 10 ? 1 : LONG;
    if (me % 2 == 0) {
      data[count - 1] = turn;
      MPI_Ssend(data, count, MPI_INT, next, me, WORLD);
      continue;
    }
    MPI_Message message;
    MPI_Mprobe(previous, me - 1, WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(data, LONG, MPI_INT, &message, MPI_STATUS_IGNORE);
    EXPECT(data[count - 1] == turn);
  }
  free(data);
}

static void collectives(MPI_Comm comm, MPI_Op op, int me) {
  for (int turn = 0; turn < TURNS; turn++) {
    int sum;
    MPI_Comm copy;
    MPI_Comm_dup(comm, &copy);
    MPI_Allreduce(&me, &sum, 1, MPI_INT, turn % 2 ? op : MPI_SUM, copy);
    EXPECT(sum == me * size);
    MPI_Comm_free(&copy);
  }
}

static void one_sided(MPI_Win win, int me) {
  int one = 1, old, next = (rank + 1) % size;
  for (int turn = 0; turn < TURNS; turn++) {
    MPI_Put(&turn, 1, MPI_INT, next, 1 + me, 1, MPI_INT, win);
    MPI_Fetch_and_op(&one, &old, MPI_INT, 0, 0, MPI_SUM, win);
    MPI_Win_flush_all(win);
    MPI_Get(&old, 1, MPI_INT, next, 1 + me, 1, MPI_INT, win);
    MPI_Win_flush(next, win);
    EXPECT(old == turn);
  }
}

int main(void) {
  start(MPI_THREAD_MULTIPLE);
  MPI_Comm comms[THREADS];
  MPI_Op op;
  MPI_Win win;
  MPI_Request request;
  int *cells, state = 3;
  for (int i = 0; i < THREADS; i++) MPI_Comm_dup(WORLD, &comms[i]);
  MPI_Op_create(add, 1, &op);
  MPI_Win_allocate((1 + THREADS) * sizeof(int), sizeof(int), MPI_INFO_NULL, WORLD, &cells, &win);
  cells[0] = 0;
  MPI_Barrier(WORLD);
  MPI_Win_lock_all(0, win);
  MPI_Grequest_start(query, forget, cancel, &state, &request);
#pragma omp parallel num_threads(THREADS) firstprivate(request)
  {
    int me = omp_get_thread_num(), is_main;
    MPI_Is_thread_main(&is_main);
    EXPECT(is_main == (me == 0));
    if (me == 0) MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (me == 3) MPI_Grequest_complete(request);
    messages(me);
    collectives(comms[me], op, me);
    one_sided(win, me);
  }
  MPI_Win_unlock_all(win);
  MPI_Barrier(WORLD);
  EXPECT(rank > 0 || cells[0] == size * THREADS * TURNS);
  MPI_Win_free(&win);
  return finish();
}
