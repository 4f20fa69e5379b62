/* Thousands of shared windows live at once, and are freed and made again in any order. */
#include "check.h"

enum { WINDOWS = 1200 };

static MPI_Win wins[WINDOWS];
static int *arrays[WINDOWS], me, ranks;
static MPI_Comm host;

static void make(int w) {
  MPI_Aint bytes;
  int unit, owner = w % ranks, n = 1 + w % 300;
  MPI_Win_allocate_shared(me == owner ? n * sizeof(int) : 0, sizeof(int), MPI_INFO_NULL, host, &arrays[w], &wins[w]);
  MPI_Win_shared_query(wins[w], owner, &bytes, &unit, &arrays[w]);
  CHECK(bytes == n * (MPI_Aint)sizeof(int) && unit == sizeof(int));
  for (int i = 0; me == owner && i < n; i++) arrays[w][i] = w + i;
}

int main(void) {
  begin();
  MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  MPI_Comm_rank(host, &me);
  MPI_Comm_size(host, &ranks);
  for (int w = 0; w < WINDOWS; w++) make(w);
  for (int w = 0; w < WINDOWS; w++)
    if (w % 7 == 0 || w < 200) MPI_Win_free(&wins[w]), make(w);
  MPI_Barrier(host);
  for (int w = 0; w < WINDOWS; w++)
    for (int i = 0; i <= w % 300; i++) CHECK(arrays[w][i] == w + i);
  for (int w = 0; w < WINDOWS; w++) MPI_Win_free(&wins[w]);

  /* Too large to map into every rank, so the short cut gives way. The checker takes no short cut, and marks every byte. */
  char *large, byte = 0;
  int bytes = (getenv("CHECKED") ? 6 : 600) << 20;
  MPI_Win_allocate(bytes, 1, MPI_INFO_NULL, WORLD, &large, &wins[0]);
  large[bytes - 1] = (char)(rank + 1);
  MPI_Win_fence(0, wins[0]);
  MPI_Get(&byte, 1, MPI_CHAR, (rank + 1) % size, bytes - 1, 1, MPI_CHAR, wins[0]);
  MPI_Win_fence(0, wins[0]);
  CHECK(byte == (rank + 1) % size + 1);
  MPI_Win_free(&wins[0]);
  return end();
}
