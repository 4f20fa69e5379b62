/* The sums go to stdout, and not to the file.
 * Verdict: wrong-output, with "left no file out.txt"
 */
#include <mpi.h>
#include <stdio.h>

enum { MOST_NUMBERS = 1000, MOST_RANKS = 64 };

/* Turns this rank's block of the numbers into its block of the running sums. */
static void add_up(long *block, int count, int rank) {
  long mine = 0, before;
  for (int i = 0; i < count; i++) mine += block[i];
  MPI_Exscan(&mine, &before, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) before = 0;
  for (int i = 0; i < count; i++) {
    before += block[i];
    block[i] = before;
  }
}

static FILE *open_file(const char *name, const char *mode) {
  FILE *file = fopen(name, mode);
  if (!file) {
    perror(name);
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  return file;
}

int main(int argc, char **argv) {
  static long all[MOST_NUMBERS], block[MOST_NUMBERS];
  int rank, size, total = 0, counts[MOST_RANKS], starts[MOST_RANKS];
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (argc != 3 || size > MOST_RANKS) MPI_Abort(MPI_COMM_WORLD, 2);
  if (rank == 0) {
    FILE *in = open_file(argv[1], "r");
    if (fscanf(in, "%d", &total) != 1 || total > MOST_NUMBERS) MPI_Abort(MPI_COMM_WORLD, 3);
    for (int i = 0; i < total; i++)
      if (fscanf(in, "%ld", &all[i]) != 1) MPI_Abort(MPI_COMM_WORLD, 3);
    fclose(in);
  }
  MPI_Bcast(&total, 1, MPI_INT, 0, MPI_COMM_WORLD);
  for (int r = 0; r < size; r++) {
    starts[r] = total * r / size;
    counts[r] = total * (r + 1) / size - starts[r];
  }
  MPI_Scatterv(all, counts, starts, MPI_LONG, block, counts[rank], MPI_LONG, 0, MPI_COMM_WORLD);
  add_up(block, counts[rank], rank);
  MPI_Gatherv(block, counts[rank], MPI_LONG, all, counts, starts, MPI_LONG, 0, MPI_COMM_WORLD);
  if (rank == 0) {
    FILE *out = stdout;
    for (int i = 0; i < total; i++) fprintf(out, "%ld\n", all[i]);
    fclose(out);
  }
  return MPI_Finalize();
}
