/* A hash table that is spread over all ranks counts how often each key occurs.
 *
 *   wrun -n 4 hash-table.c [INSERTS]
 *
 * Any rank inserts anywhere, with no exclusive lock and no word to the slot's owner: MPI_Compare_and_swap
 * claims a slot, and MPI_Accumulate counts. The keys are the squares modulo a prime.
 */
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { PRIME = 1009, SLOTS = 2048 }; /* there are fewer keys than slots */
enum { KEY, COUNT, FIELDS }; /* a slot is two ints */
enum { EMPTY = -1 };

struct table {
  MPI_Win win;
  int ranks;
};

/* Slots are dealt to the ranks in turn. */
static int owner(struct table t, int slot) { return slot % t.ranks; }
static MPI_Aint displacement(struct table t, int slot, int field) { return slot / t.ranks * FIELDS + field; }
static int first_slot(int key) { return ((uint32_t)key * 2654435761u >> 16) % SLOTS; }

static void insert(struct table t, int key) {
  static const int empty = EMPTY, one = 1; /* an origin's buffer must last until its operation is complete */
  for (int slot = first_slot(key);; slot = (slot + 1) % SLOTS) {
    int found;
    MPI_Compare_and_swap(&key, &empty, &found, MPI_INT, owner(t, slot), displacement(t, slot, KEY), t.win);
    MPI_Win_flush(owner(t, slot), t.win);
    if (found == EMPTY || found == key) {
      MPI_Accumulate(&one, 1, MPI_INT, owner(t, slot), displacement(t, slot, COUNT), 1, MPI_INT, MPI_SUM, t.win);
      return;
    }
  }
}

/* MPI_Get is not atomic, so this is for after all inserts. */
static int count_of(struct table t, int key) {
  for (int slot = first_slot(key);; slot = (slot + 1) % SLOTS) {
    int fields[FIELDS];
    MPI_Get(fields, FIELDS, MPI_INT, owner(t, slot), displacement(t, slot, KEY), FIELDS, MPI_INT, t.win);
    MPI_Win_flush(owner(t, slot), t.win);
    if (fields[KEY] == EMPTY || fields[KEY] == key) return fields[COUNT];
  }
}

static struct table create(int ranks) {
  struct table t = {.ranks = ranks};
  int slots = (SLOTS + ranks - 1) / ranks, (*mine)[FIELDS];
  MPI_Win_allocate(slots * sizeof *mine, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &mine, &t.win);
  MPI_Win_lock_all(0, t.win); /* one epoch for the table's whole life */
  for (int i = 0; i < slots; i++) {
    mine[i][KEY] = EMPTY;
    mine[i][COUNT] = 0;
  }
  MPI_Win_sync(t.win);
  MPI_Barrier(MPI_COMM_WORLD);
  return t;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int inserts = argc > 1 ? atoi(argv[1]) : 2 * PRIME;
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  struct table t = create(size);

  for (int i = rank; i < inserts; i += size) insert(t, (int64_t)i * i % PRIME);
  MPI_Win_flush_all(t.win); /* this rank's counts are in */
  MPI_Barrier(MPI_COMM_WORLD); /* and so are everyone's */

  int mine[2] = {0, 0}, totals[2];
  for (int key = rank; key < PRIME; key += size) {
    int count = count_of(t, key);
    mine[0] += count;
    mine[1] += count > 0;
  }
  MPI_Reduce(mine, totals, 2, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0) printf("the table counted %d inserts of %d different keys\n", totals[0], totals[1]);

  MPI_Win_unlock_all(t.win);
  MPI_Win_free(&t.win);
  MPI_Finalize();
  return 0;
}
