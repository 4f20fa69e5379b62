/* Races of each sort. */
#include <unistd.h>
#include <wasm_simd128.h>

#include "cases.h"

static void operations(void) {
  int got;
  FENCE();
  if (rank == 0) {
    PUT(2, 1);                   // race:puts "bytes 4-7 of rank 2's window from cases.h:" "MPI_Win_fence"
    PUT(2, 2);                   // race:get
    ADD(MPI_INT, MPI_SUM, 2, 3); // race:ops "MPI_SUM on MPI_INT"
    ADD(MPI_INT, MPI_SUM, 2, 4); // race:types "MPI_FLOAT"
    ADD(MPI_INT, MPI_SUM, 2, 5); // race:plain
  } else if (rank == 1) {
    PUT(2, 1);                     // race:puts
    GET(&got, 2, 2);               // race:get
    ADD(MPI_INT, MPI_MAX, 2, 3);   // race:ops
    MPI_Accumulate(&(float){1}, 1, MPI_FLOAT, 2, 4, 1, MPI_FLOAT, MPI_SUM, win); // race:types
    PUT(2, 5);                     // race:plain
  }
  FENCE();
}

static int compare(const void *a, const void *b) { return memcmp(a, b, 1); } // race:compare

static void at_the_target(void) {
  char text[8] = "";
  FENCE();
  if (rank == 0) {
    PUT(2, 1);  // race:byte "byte 6 of"
    PUT(2, 3);  // race:unused
    PUT(2, 13); // race:fill "bytes 52-53"
    PUT(2, 20); // race:copy "bytes 80-83"
    PUT(2, 33); // race:vector "bytes 132-135"
    PUT(2, 40); // race:lane "bytes 162-163"
    PUT(2, 50); // race:libc
    PUT(2, 60); // race:write "byte 241"
    PUT(2, 70); // race:compare
  } else if (rank == 2) {
    int none = rank - 2;
    ((char *)cells)[6] = 1;                                               // race:byte
    int unused = cells[3];                                                // race:unused
    memset(cells + 10, 0, 14 + none);                                     // race:fill
    memcpy(text, cells + 20, 8 + none);                                   // race:copy
    wasm_v128_store(cells + 30, wasm_i32x4_splat(rank));                  // race:vector
    wasm_v128_store16_lane((char *)cells + 162, wasm_i32x4_splat(9), 0);  // race:lane
    snprintf((char *)(cells + 50), 3, "%d", rank);                        // race:libc
    sink = write(2, (char *)cells + 241, 1) + unused * 0 + text[none];    // race:write
    sink = !bsearch(&one, cells + 70, 1, sizeof(int), compare);
  }
  FENCE();
}

static void in_loops(void) {
  MPI_Datatype odd;
  MPI_Type_vector(CELLS / 4, 1, 2, MPI_INT, &odd);
  MPI_Type_commit(&odd);
  for (int step = 0; step < 20; step++) {
    FENCE();
    if (rank == 0) MPI_Put(ones, CELLS / 4, MPI_INT, 2, 1, 1, odd, win); // race:column "bytes 8188-8191"
    if (rank == 1) PUT(2, CELLS - 1 - step);                             // race:loop
    if (rank != 2) continue;
    for (int i = 0; i < CELLS / 2; i += 2) cells[i] = i;
    for (int i = CELLS - 1; i >= CELLS / 2; i--) cells[i] += i;          // race:loop
    for (int i = CELLS / 2 - 1; i < CELLS / 2 + 500; i += 5) sink = cells[i]; // race:column
  }
  FENCE();
  MPI_Type_free(&odd);
}

static void at_the_origin(void) {
  int given = 1, got = 0, requested = 0;
  MPI_Request request;
  MPI_Win_lock_all(0, win);
  MPI_Put(&given, 1, MPI_INT, 2, rank, 1, MPI_INT, win); // race:given "bytes 0-3 of its buffer" "MPI_Win_flush_local"
  given = 2;                                             // race:given
  GET(&got, 2, 10);                                      // race:got
  MPI_Win_flush(1, win);
  sink = got;                                                         // race:got
  MPI_Rget(&requested, 1, MPI_INT, 2, 10, 1, MPI_INT, win, &request); // race:requested "MPI_Wait"
  sink = requested;                                                   // race:requested
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  PUT(2, 20 + rank); // race:local "put an MPI_Win_flush between"
  MPI_Win_flush_local(2, win);
  GET(&requested, 2, 20 + rank); // race:local
  MPI_Win_unlock_all(win);
}

static void nonblocking(void) {
  int out = 1, in = 0, sum = 0;
  MPI_Request requests[3];
  MPI_Isend(&out, 1, MPI_INT, (rank + 1) % 3, 0, WORLD, requests);    // race:isend "MPI_Wait"
  MPI_Irecv(&in, 1, MPI_INT, (rank + 2) % 3, 0, WORLD, requests + 1); // race:irecv
  MPI_Iallreduce(&one, &sum, 1, MPI_INT, MPI_SUM, WORLD, requests + 2); // race:collective
  out = 2;                                                            // race:isend
  sink = in;                                                          // race:irecv
  sink = sum;                                                         // race:collective
  MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
}

static void too_little_order(void) {
  MPI_Win_lock_all(0, win);
  if (rank == 0) PUT(2, 0); // race:unflushed "complete the one that should come first"
  MPI_Barrier(WORLD);
  if (rank == 2) sink = cells[0]; // race:unflushed
  MPI_Win_unlock_all(win);

  MPI_Win_lock(MPI_LOCK_SHARED, 2, 0, win);
  PUT(2, 1); // race:shared-locks
  MPI_Win_unlock(2, win);

  /* Only the root waits for the others. */
  MPI_Win_lock(MPI_LOCK_SHARED, 2, 0, win);
  if (rank == 0) PUT(2, 2); // race:reduce
  MPI_Win_unlock(2, win);
  MPI_Reduce(&one, (int[1]){0}, 1, MPI_INT, MPI_SUM, 0, WORLD);
  if (rank == 2) sink = cells[2]; // race:reduce
}

static void post_and_start(void) {
  if (rank == 0) {
    MPI_Win_start(only(2), 0, win);
    PUT(2, 0); // race:exposed "MPI_Win_wait"
    MPI_Win_complete(win);
  } else if (rank == 2) {
    MPI_Win_post(only(0), 0, win);
    sink = cells[0]; // race:exposed
    MPI_Win_wait(win);
  }
}

static void other_windows(void) {
  int *mine, *first, unit, attached = 0;
  MPI_Aint size, address;
  MPI_Win shared, dynamic;
  MPI_Win_allocate_shared(sizeof(int), 1, MPI_INFO_NULL, WORLD, &mine, &shared);
  MPI_Win_shared_query(shared, 0, &size, &unit, &first);
  if (rank == 1) *mine = 1;       // race:shared "bytes 4-7 of the shared window from races.c:"
  if (rank == 2) sink = first[1]; // race:shared
  MPI_Win_free(&shared);

  MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &dynamic);
  MPI_Win_attach(dynamic, &attached, sizeof attached);
  MPI_Get_address(&attached, &address);
  MPI_Bcast(&address, 1, MPI_AINT, 2, WORLD);
  MPI_Win_fence(0, dynamic);
  if (rank == 0) MPI_Put(&one, 1, MPI_INT, 2, address, 1, MPI_INT, dynamic); // race:dynamic
  sink = attached;                                                           // race:dynamic
  MPI_Win_fence(0, dynamic);
  MPI_Win_free(&dynamic);
}

int main(void) {
  return run((void (*const[])(void)){operations, at_the_target, in_loops, at_the_origin, nonblocking, too_little_order,
                                     post_and_start, other_windows, NULL});
}
