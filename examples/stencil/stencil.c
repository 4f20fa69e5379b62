/* Heat spreads over a plate. Each rank has a band of rows, and puts its edges into its neighbours' halos.
 *
 *   wrun -n 4 stencil.c [STEPS [ROWS]]
 *
 * The plate has 1,024 rows, or one a rank if that is more. Its answer is the same for any number of ranks.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { USUAL_ROWS = 1024, COLUMNS = 128 };
enum { ABOVE, BELOW }; /* the two rows of a halo */

typedef double row[COLUMNS];

/* The window's unit is a row, so a displacement is ABOVE or BELOW. A put to MPI_PROC_NULL does nothing. */
static void exchange(row *band, int rows, int up, int down, MPI_Win win) {
  MPI_Win_fence(MPI_MODE_NOPRECEDE, win); /* the neighbours have finished with their old halos */
  MPI_Put(band[0], COLUMNS, MPI_DOUBLE, up, BELOW, COLUMNS, MPI_DOUBLE, win);
  MPI_Put(band[rows - 1], COLUMNS, MPI_DOUBLE, down, ABOVE, COLUMNS, MPI_DOUBLE, win);
  MPI_Win_fence(MPI_MODE_NOSUCCEED, win); /* the new ones are there */
}

/* Each cell becomes the mean of itself and its four neighbours. The first and last columns stay cold. */
static void relax(row *next, row *band, int rows, row *halo) {
  for (int i = 0; i < rows; i++) {
    const double *above = i > 0 ? band[i - 1] : halo[ABOVE];
    const double *below = i < rows - 1 ? band[i + 1] : halo[BELOW];
    for (int j = 1; j < COLUMNS - 1; j++)
      next[i][j] = (band[i][j] + band[i][j - 1] + band[i][j + 1] + above[j] + below[j]) / 5;
  }
}

static void report(row *band, int rows, int all_rows, int steps, int rank) {
  double mine[2] = {0, 0}, sums[2];
  for (int i = 0; i < rows; i++) {
    for (int j = 0; j < COLUMNS; j++) {
      mine[0] += band[i][j];
      mine[1] += band[i][j] * band[i][j];
    }
  }
  MPI_Reduce(mine, sums, 2, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
  double cells = (double)all_rows * COLUMNS;
  if (rank == 0) printf("after %d steps: mean %.6f, mean square %.6f\n", steps, sums[0] / cells, sums[1] / cells);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int steps = argc > 1 ? atoi(argv[1]) : 20;
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  int all_rows = size > USUAL_ROWS ? size : USUAL_ROWS;
  if (argc > 2) all_rows = atoi(argv[2]);
  if (size > all_rows) {
    if (rank == 0) fprintf(stderr, "the plate has %d rows, too few for %d ranks\n", all_rows, size);
    MPI_Finalize();
    return 1;
  }

  int first = (long)all_rows * rank / size;
  int rows = (long)all_rows * (rank + 1) / size - first;
  row *band = calloc(rows, sizeof(row)), *next = calloc(rows, sizeof(row));
  for (int i = 0; i < rows; i++) {
    for (int j = 1; j < COLUMNS - 1; j++) band[i][j] = (7 * (first + i) + 3 * j) % 100;
  }

  /* No one writes the halos beyond the top and the bottom of the plate, so those stay cold too. */
  row *halo;
  MPI_Win win;
  MPI_Win_allocate(2 * sizeof(row), sizeof(row), MPI_INFO_NULL, MPI_COMM_WORLD, &halo, &win);
  for (int j = 0; j < COLUMNS; j++) halo[ABOVE][j] = halo[BELOW][j] = 0;

  int up = rank > 0 ? rank - 1 : MPI_PROC_NULL, down = rank < size - 1 ? rank + 1 : MPI_PROC_NULL;
  for (int step = 0; step < steps; step++) {
    exchange(band, rows, up, down, win);
    relax(next, band, rows, halo);
    row *old = band;
    band = next;
    next = old;
  }
  report(band, rows, all_rows, steps, rank);

  MPI_Win_free(&win);
  free(band);
  free(next);
  MPI_Finalize();
  return 0;
}
