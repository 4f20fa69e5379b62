/* Patterns whose time has a closed form. Each prints the time from a common start to the end of its last rank.
 * The arguments are the pattern and a number. A unit of work takes the same steps wherever it is done. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

static int rank, size, number;
static char *data, *more;
static MPI_Win win;
static volatile int *cell;

static __attribute__((noinline)) void work(int units) {
  for (volatile long i = 0; i < 10000L * units; i++) continue; /* work */
}

static void tell(int to) { MPI_Send(NULL, 0, MPI_BYTE, to, 0, WORLD); }
static void hear(int from) { MPI_Recv(NULL, 0, MPI_BYTE, from, 0, WORLD, IGNORE); }

static void alone(void) { work(number); }

static void amdahl(void) {
  if (rank == 0) work(number);
  MPI_Bcast(data, 1, MPI_BYTE, 0, WORLD);
  work(960 / size);
}

static void pipeline(void) {
  for (int item = 0; item < number; item++) {
    if (rank > 0) hear(rank - 1);
    work(10);
    if (rank < size - 1) tell(rank + 1);
  }
}

static void ping_pong(void) {
  int other = (rank + size / 2) % size;
  for (int i = 0; i < 100; i++) {
    if (rank < other) MPI_Send(data, number, MPI_BYTE, other, 0, WORLD);
    MPI_Recv(data, number, MPI_BYTE, other, 0, WORLD, IGNORE);
    if (rank > other) MPI_Send(data, number, MPI_BYTE, other, 0, WORLD);
  }
}

static void broadcast(void) { MPI_Bcast(data, number, MPI_BYTE, size - 1, WORLD); }
static void gather(void) { MPI_Gather(data, number, MPI_BYTE, more, number, MPI_BYTE, 0, WORLD); }
static void allgather(void) { MPI_Allgather(data, number, MPI_BYTE, more, number, MPI_BYTE, WORLD); }
static void alltoall(void) { MPI_Alltoall(data, number, MPI_BYTE, more, number, MPI_BYTE, WORLD); }
static void allreduce(void) { MPI_Allreduce(data, more, number, MPI_BYTE, MPI_BOR, WORLD); }

static void overlap(void) {
  MPI_Request request;
  MPI_Ibcast(data, number, MPI_BYTE, 0, WORLD, &request);
  int is_done;
  for (int i = 0; i < 100; i++) {
    work(1);
    MPI_Test(&request, &is_done, IGNORE);
  }
  MPI_Wait(&request, IGNORE);
}

static void lock(void) {
  for (int i = 0; i < 20; i++) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, size - 1, 0, win);
    work(number);
    MPI_Win_unlock(size - 1, win);
  }
}

static void get(void) {
  MPI_Win_lock_all(MPI_MODE_NOCHECK, win);
  for (int i = 0; i < 100 && rank == 0; i++) {
    MPI_Get(data, number, MPI_BYTE, 1, 0, number, MPI_BYTE, win);
    MPI_Win_flush(1, win);
  }
  MPI_Win_unlock_all(win);
}

static void post(void) {
  MPI_Group world, other;
  MPI_Comm_group(WORLD, &world);
  MPI_Group_incl(world, 1, (int[]){1 - rank}, &other);
  if (rank == 1) {
    work(10);
    MPI_Win_post(other, 0, win);
    MPI_Win_wait(win);
  } else {
    MPI_Win_start(other, 0, win);
    MPI_Put(data, number, MPI_BYTE, 1, 0, number, MPI_BYTE, win);
    MPI_Win_complete(win);
  }
}

/* The one long task goes to the first worker, and the others share the rest. */
static void manager(void) {
  MPI_Status status;
  int units = 1;
  for (int task = 0; rank == 0 && task < number + size - 1; task++) {
    MPI_Recv(NULL, 0, MPI_BYTE, MPI_ANY_SOURCE, 0, WORLD, &status);
    units = task == 0 ? number / (size - 2) : task < number;
    MPI_Send(&units, 1, MPI_INT, status.MPI_SOURCE, 0, WORLD);
  }
  while (rank > 0 && units > 0) {
    tell(0);
    MPI_Recv(&units, 1, MPI_INT, 0, 0, WORLD, IGNORE);
    work(units);
  }
}

enum { WAIT, TEST, PROBE, FETCH, SYNC };

static void await(int from) {
  MPI_Request request;
  int is_there = 0;
  if (number == TEST) MPI_Irecv(NULL, 0, MPI_BYTE, from, 0, WORLD, &request);
  while (number != WAIT && !is_there) {
    if (number == TEST) MPI_Test(&request, &is_there, IGNORE);
    if (number == PROBE) MPI_Iprobe(from, 0, WORLD, &is_there, IGNORE);
    if (number == FETCH) MPI_Fetch_and_op(NULL, &is_there, MPI_INT, rank, 0, MPI_NO_OP, win);
    if (number == FETCH) MPI_Win_flush(rank, win);
    if (number == SYNC) MPI_Win_sync(win);
    if (number == SYNC) is_there = *cell;
  }
  if (number == WAIT || number == PROBE) hear(from);
}

/* A chain, in which the number says how each rank waits for its turn. */
static void in_turn(void) {
  MPI_Win_lock_all(MPI_MODE_NOCHECK, win);
  if (rank > 0) await(rank - 1);
  work(10);
  sleep(1);
  if (rank < size - 1 && number < FETCH) tell(rank + 1);
  if (rank < size - 1 && number >= FETCH) MPI_Accumulate(&(int){1}, 1, MPI_INT, rank + 1, 0, 1, MPI_INT, MPI_REPLACE, win);
  MPI_Win_unlock_all(win);
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void *critical(void *unused) {
  for (int i = 0; i < 100; i++) {
    if (number) pthread_mutex_lock(&mutex);
    work(1);
    if (number) pthread_mutex_unlock(&mutex);
  }
  return unused;
}

static void threads(void) {
  pthread_t started[4];
  for (int i = 0; i < 4; i++) pthread_create(&started[i], NULL, critical, NULL);
  for (int i = 0; i < 4; i++) pthread_join(started[i], NULL);
}

static void team(void) {
#pragma omp parallel for schedule(dynamic) num_threads(number)
  for (int i = 0; i < 400; i++) work(1);
}

static void uneven(void) { work(number * (2 * rank + 1) / size / size); }

static double monotonic(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec + now.tv_nsec * 1e-9;
}

#define PATTERN(name) {#name, name}

static const struct {
  const char *name;
  void (*run)(void);
} patterns[] = {PATTERN(alone), PATTERN(amdahl), PATTERN(pipeline), PATTERN(ping_pong), PATTERN(broadcast), PATTERN(gather),
                PATTERN(allgather), PATTERN(alltoall), PATTERN(allreduce), PATTERN(overlap), PATTERN(lock), PATTERN(get),
                PATTERN(post), PATTERN(manager), PATTERN(in_turn), PATTERN(threads), PATTERN(team), PATTERN(uneven)};

int main(int argc, char **argv) {
  int level;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &size);
  number = atoi(argv[2]);
  data = malloc(number * size + 1);
  more = malloc(number * size + 1);
  MPI_Win_allocate(number + sizeof *cell, 1, MPI_INFO_NULL, WORLD, &cell, &win);
  *cell = 0;
  MPI_Barrier(WORLD);
  double start = MPI_Wtime(), other_start = monotonic();
  for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++)
    if (strcmp(argv[1], patterns[i].name) == 0) patterns[i].run();
  double taken = MPI_Wtime() - start, longest;
  double difference = monotonic() - other_start - taken;
  int is_seeded = time(NULL) < 1100000000;
  if (is_seeded && (difference < -1e-5 || difference > 1e-5)) MPI_Abort(WORLD, 3);
  MPI_Reduce(&taken, &longest, 1, MPI_DOUBLE, MPI_MAX, 0, WORLD);
  if (rank == 0) printf("%.9f\n", longest);
  MPI_Win_free(&win);
  return MPI_Finalize();
}
