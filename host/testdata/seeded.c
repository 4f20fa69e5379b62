/* Programs whose output depends on the schedule, the clocks or when operations complete. argv[1] picks one. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

static int rank, size, one = 1, two = 2;
static volatile int cells[2];
static MPI_Win win;

static void put(int *value, int cell) { MPI_Put(value, 1, MPI_INT, 1, cell, 1, MPI_INT, win); }

/* Everything that a rank can learn of its surroundings. */
static void world(void) {
  unsigned random;
  char name[MPI_MAX_PROCESSOR_NAME], line[64];
  int length;
  getentropy(&random, sizeof random);
  MPI_Get_processor_name(name, &length);
  usleep(random % 50);
  printf("%d: %u %s %.9f %lld %lld\n", rank, random, name, MPI_Wtime(), (long long)time(NULL), (long long)clock());
  while (fgets(line, sizeof line, stdin)) fprintf(stderr, "read %s", line);
}

static void wildcard(void) {
  MPI_Status status;
  if (rank > 0) MPI_Send(NULL, 0, MPI_INT, 0, 0, WORLD);
  for (int i = 1; rank == 0 && i < size; i++) {
    MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, &status);
    printf("%d", status.MPI_SOURCE);
  }
}

/* One rank fails while the others print, compute and wait. */
static void chaos(const char *how) {
  world();
  for (int i = 0;; i++) {
    printf("%d is at %d%s", rank, i, i % 3 ? "\n" : " ");
    if (rank == 1 && i == 20 && !strcmp(how, "trap")) abort();
    if (rank > 1 && i == 30) MPI_Barrier(WORLD);
    if (i == 40 && !strcmp(how, "deadlock")) MPI_Recv(NULL, 0, MPI_INT, 2, 0, WORLD, MPI_STATUS_IGNORE);
    for (volatile int work = 0; work < 20000;) work++;
  }
}

static void sleeper(void) {
  double start = MPI_Wtime();
  sleep(3600);
  if (rank == 0) printf("%.0f", MPI_Wtime() - start);
}

/* Each of these prints 1 if operations complete at once, and something else if they take as long as they may. */

static void unflushed(int locally) {
  MPI_Win_lock_all(0, win);
  if (rank == 0) put(&one, 0);
  if (locally) MPI_Win_flush_local_all(win);
  MPI_Barrier(WORLD);
  if (rank == 1) printf("%d", cells[0]);
  MPI_Barrier(WORLD);
  MPI_Win_unlock_all(win);
}

static void reused(void) {
  int value = 1;
  MPI_Win_fence(0, win);
  if (rank == 0) put(&value, 0);
  value = 2;
  MPI_Win_fence(0, win);
  if (rank == 1) printf("%d", cells[0]);
}

static void unfetched(void) {
  int value = 0;
  MPI_Request request;
  if (rank != 0) return;
  cells[0] = 1;
  MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win);
  MPI_Rget(&value, 1, MPI_INT, 0, 0, 1, MPI_INT, win, &request);
  printf("%d", value);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  if (value != 1) abort();
  MPI_Win_unlock(0, win);
}

static void unwaited(void) {
  MPI_Group all, other;
  MPI_Comm_group(WORLD, &all);
  MPI_Group_incl(all, 1, (int[]){!rank}, &other);
  if (rank == 1) MPI_Win_post(other, 0, win);
  if (rank == 0) MPI_Win_start(other, 0, win), put(&one, 0), MPI_Win_complete(win);
  MPI_Barrier(WORLD);
  if (rank == 1) printf("%d", cells[0]), MPI_Win_wait(win);
  if (rank == 1 && cells[0] != 1) abort();
}

/* A flag overtakes its data under some seeds. */
static void overtaken(void) {
  MPI_Win_lock_all(0, win);
  if (rank == 0) put(&one, 0), put(&one, 1), MPI_Win_flush(1, win);
  while (rank == 1 && !cells[1]) MPI_Win_sync(win);
  if (rank == 1) printf("%d", cells[0]);
  MPI_Win_unlock_all(win);
}

/* These are right, and print 1 under any seed. */

static void ordered(void) {
  int seen = 0;
  MPI_Win_lock_all(0, win);
  for (int i = 0; rank == 0 && i < 1000; i++) MPI_Accumulate(i < 999 ? &two : &one, 1, MPI_INT, 1, 0, 1, MPI_INT, MPI_REPLACE, win);
  if (rank == 0) MPI_Fetch_and_op(NULL, &seen, MPI_INT, 1, 0, MPI_NO_OP, win), MPI_Win_flush_local(1, win), printf("%d", seen);
  MPI_Win_unlock_all(win);
}

static void polled(void) {
  MPI_Win_lock_all(0, win);
  for (int i = 1; i <= 200; i++) {
    if (rank == 0) put(&i, 0), MPI_Win_flush_local(1, win), MPI_Recv(NULL, 0, MPI_INT, 1, 0, WORLD, MPI_STATUS_IGNORE);
    while (rank == 1 && cells[0] != i) {}
    if (rank == 1) MPI_Send(NULL, 0, MPI_INT, 0, 0, WORLD);
  }
  if (rank == 1) printf("1");
  MPI_Win_unlock_all(win);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &size);
  MPI_Win_create((void *)cells, sizeof cells, sizeof *cells, MPI_INFO_NULL, WORLD, &win);
#define CASE(name, ...) if (!strcmp(argv[1], #name)) name(__VA_ARGS__)
  CASE(world);
  CASE(wildcard);
  CASE(chaos, argv[2]);
  CASE(sleeper);
  CASE(unflushed, argc > 2);
  CASE(reused);
  CASE(unfetched);
  CASE(unwaited);
  CASE(overtaken);
  CASE(ordered);
  CASE(polled);
  MPI_Win_free(&win);
  return MPI_Finalize();
}
