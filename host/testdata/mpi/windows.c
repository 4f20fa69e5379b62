/* Random one-sided operations, on every flavour of window and in every kind of epoch, against a model.
 * Every rank draws the same numbers, and so knows what each window must hold. */
#include "check.h"

enum { MOST_RANKS = 16, CELLS = 60000 };
enum { PUT, GET, ADD, FETCH_MAX, FETCH_ADD, SWAP, ACTIONS };
enum { FENCE, PSCW, LOCK, LOCK_ALL, EPOCHS };

static uint64_t seed = 3;
static int model[MOST_RANKS][CELLS], data[CELLS], fetched[CELLS], expected[CELLS], *base;
static MPI_Aint starts[MOST_RANKS];
static MPI_Win win;
static MPI_Group everyone;

static MPI_Datatype strided(int n, int stride, int *count) {
  MPI_Datatype type = MPI_INT;
  if ((*count = n), stride > 1) {
    MPI_Type_vector(n, 1, stride, MPI_INT, &type);
    MPI_Type_commit(&type);
    *count = 1;
  }
  return type;
}

/* Does one operation in the model and, on its origin, for real. Returns how many values it fetches there. */
static int operate(int origin, int target, int action, int first, int n, int stride, int *into) {
  int count, *cells = model[target] + first, compare = cells[0] + draw(&seed, 2), salt = draw(&seed, 1000);
  int mine = origin == rank, *from = data + (into - fetched);
  for (int i = 0; i < n; i++) {
    int *cell = &cells[i * stride], value = salt + i % 50;
    if (mine) expected[into - fetched + i] = *cell, from[i] = value;
    if (action == PUT || (action == SWAP && *cell == compare) || (action == FETCH_MAX && value > *cell)) *cell = value;
    if (action == ADD || action == FETCH_ADD) *cell += value;
  }
  if (!mine) return 0;
  MPI_Datatype type = strided(n, stride, &count);
  MPI_Aint at = starts[target] + first * (MPI_Aint)sizeof(int);
  if (action == PUT) MPI_Put(from, n, MPI_INT, target, at, count, type, win);
  if (action == GET) MPI_Get(into, n, MPI_INT, target, at, count, type, win);
  if (action == ADD) MPI_Accumulate(from, n, MPI_INT, target, at, count, type, MPI_SUM, win);
  if (action == FETCH_MAX) MPI_Get_accumulate(from, n, MPI_INT, into, n, MPI_INT, target, at, count, type, MPI_MAX, win);
  if (action == FETCH_ADD) MPI_Fetch_and_op(from, into, MPI_INT, target, at, MPI_SUM, win);
  if (action == SWAP) from[1] = compare, MPI_Compare_and_swap(from, from + 1, into, MPI_INT, target, at, win);
  if (type != MPI_INT) MPI_Type_free(&type);
  if (action == PUT || action == ADD) memcpy(into, expected + (into - fetched), n * sizeof *into);
  return n;
}

/* Each rank works on a target of its own, in three parts of it that do not overlap. */
static void epoch(int kind) {
  enum { PARTS = 3, PART = CELLS / PARTS };
  int shift = draw(&seed, size), mine = (rank + shift) % size, sizes[PARTS] = {0};
  if (kind == FENCE) MPI_Win_fence(0, win);
  if (kind == PSCW) MPI_Win_post(everyone, 0, win), MPI_Win_start(everyone, 0, win);
  if (kind == LOCK) MPI_Win_lock(shift % 2 ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, mine, 0, win);
  if (kind == LOCK_ALL) MPI_Win_lock_all(0, win);
  for (int part = 0; part < PARTS; part++) {
    int action = draw(&seed, ACTIONS), stride = action < FETCH_ADD ? 1 + draw(&seed, 2) * 2 : 1;
    int n = action >= FETCH_ADD ? 1 : draw(&seed, 10) ? 1 + draw(&seed, 4) : (PART - 10) / stride;
    for (int origin = 0; origin < size; origin++)
      sizes[part] += operate(origin, (origin + shift) % size, action, part * PART + draw(&seed, 10), n, stride, fetched + part * PART);
  }
  if (kind == FENCE) MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
  if (kind == PSCW) MPI_Win_complete(win), MPI_Win_wait(win);
  if (kind == LOCK) MPI_Win_unlock(mine, win);
  if (kind == LOCK_ALL) MPI_Win_flush_all(win);
  for (int part = 0; part < PARTS; part++) CHECK(memcmp(fetched + part * PART, expected + part * PART, sizes[part] * sizeof(int)) == 0);
  if (kind >= LOCK) MPI_Barrier(WORLD);
  CHECK(memcmp(base, model[rank], sizeof model[rank]) == 0);
  if (kind == LOCK_ALL) MPI_Win_unlock_all(win);
  MPI_Barrier(WORLD);
}

static void flavour(int which) {
  static int own[CELLS];
  MPI_Aint start = 0;
  base = own;
  if (which == 0) MPI_Win_create(own, sizeof own, 1, MPI_INFO_NULL, WORLD, &win);
  if (which == 1) MPI_Win_allocate(sizeof own, 1, MPI_INFO_NULL, WORLD, &base, &win);
  if (which == 2) MPI_Win_allocate_shared(sizeof own, 1, MPI_INFO_NULL, WORLD, &base, &win);
  if (which == 3) {
    MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &win);
    MPI_Win_attach(win, own, sizeof own);
    MPI_Get_address(own, &start);
  }
  memset(base, 0, sizeof own);
  memset(model, 0, sizeof model);
  MPI_Allgather(&start, 1, MPI_AINT, starts, 1, MPI_AINT, WORLD);
  for (int i = 0; i < 40; i++) epoch(draw(&seed, EPOCHS));
  MPI_Win_free(&win);
}

/* More small puts than travel together: side by side, scattered, and to two targets in turn. */
static void small_puts(void) {
  enum { N = 9000 };
  static int cells[2 * N];
  MPI_Win_create(cells, sizeof cells, sizeof(int), MPI_INFO_NULL, WORLD, &win);
  for (int step = 1; step <= 7; step += 6) {
    for (int i = 0; i < N; i++) data[i] = i * step + rank;
    MPI_Win_fence(0, win);
    for (int i = 0; i < N; i++) MPI_Put(&data[i], 1, MPI_INT, (rank + 1) % size, i * step % N, 1, MPI_INT, win);
    for (int i = 0; i < 100; i++) MPI_Put(&data[i], 1, MPI_INT, (rank + 2 + i % 2) % size, N + i, 1, MPI_INT, win);
    MPI_Win_fence(0, win);
    for (int i = 0; i < N; i++) CHECK(cells[i * step % N] == i * step + (rank + size - 1) % size);
    for (int i = 0; i < 100; i++) CHECK(cells[N + i] == i * step + (rank + 2 * size - 2 - i % 2) % size);
  }
  MPI_Win_free(&win);
}

/* Elements with gaps in them, and elements of 16 bytes. */
static void odd_elements(void) {
  static struct { struct { short value; int index; } pairs[3]; long double sum; } target, mine;
  MPI_Request request;
  MPI_Win_create(&target, sizeof target, 1, MPI_INFO_NULL, WORLD, &win);
  for (int i = 0; i < 3; i++) mine.pairs[i].value = 1 + (rank == i), mine.pairs[i].index = rank;
  mine.sum = 1 + 0x1p-80L;
  MPI_Win_lock_all(0, win);
  MPI_Accumulate(mine.pairs, 3, MPI_SHORT_INT, size - 1, 0, 3, MPI_SHORT_INT, MPI_MAXLOC, win);
  MPI_Raccumulate(&mine.sum, 1, MPI_LONG_DOUBLE, size - 1, (char *)&mine.sum - (char *)&mine, 1, MPI_LONG_DOUBLE, MPI_SUM, win, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Win_flush_all(win);
  MPI_Barrier(WORLD);
  MPI_Rget(&mine, sizeof mine, MPI_BYTE, size - 1, 0, sizeof mine, MPI_BYTE, win, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  for (int i = 0; i < 3; i++) CHECK(mine.pairs[i].value == 2 && mine.pairs[i].index == i);
  CHECK(mine.sum == size * (1 + 0x1p-80L));
  MPI_Win_unlock_all(win);
  MPI_Win_free(&win);
}

/* An empty part has its place in the array, unless the program has said that there need be no array. */
static void empty_parts(const char *noncontiguous) {
  MPI_Info info;
  MPI_Aint bytes;
  char *mine, *first, *second;
  int unit;
  MPI_Info_create(&info);
  MPI_Info_set(info, "alloc_shared_noncontig", noncontiguous);
  MPI_Win_allocate_shared(rank % 2, 1, info, WORLD, &mine, &win);
  MPI_Win_shared_query(win, 1, &bytes, &unit, &second);
  MPI_Win_shared_query(win, 0, &bytes, &unit, &first);
  CHECK(bytes == 0 && second && first == (strcmp(noncontiguous, "true") == 0 ? NULL : second));
  MPI_Win_free(&win);
  MPI_Info_free(&info);
}

int main(void) {
  begin();
  MPI_Comm_group(WORLD, &everyone);
  for (int which = 0; which < 4; which++) flavour(which);
  small_puts();
  odd_elements();
  empty_parts("false");
  empty_parts("true");
  return end();
}
