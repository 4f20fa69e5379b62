/* Measures a real cluster with a ping-pong, and prints a machine for --simulate. It needs two ranks on the first node,
 * and one on another:
 *
 *   wrun -n 3 --nodes 2 fit-machine.c CORES SPEED > here.toml
 *
 * CORES is a node's, and SPEED a core's in steps a second: see docs/scaling.md. It runs under any MPI.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { SMALL = 8, LARGE = 256 << 10, BURST = 32, TRIALS = 15 };

static char buffer[LARGE];
static int rank;

static int ascending(const void *a, const void *b) {
  double difference = *(const double *)a - *(const double *)b;
  return (difference > 0) - (difference < 0);
}

/* Returns the median time in which rank 0 sends a burst of messages to another, and gets one back. */
static double round_trip(int other, int bytes, int burst) {
  const int rounds = bytes == LARGE ? 20 : 200;
  int peer = rank == 0 ? other : 0;
  double times[TRIALS];
  for (int trial = 0; trial < TRIALS; trial++) {
    double start = MPI_Wtime();
    for (int i = 0; i < rounds * (burst + 1); i++) {
      int is_answer = i % (burst + 1) == burst;
      if (is_answer == (rank != 0))
        MPI_Send(buffer, bytes, MPI_BYTE, peer, 0, MPI_COMM_WORLD);
      else
        MPI_Recv(buffer, bytes, MPI_BYTE, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    times[trial] = (MPI_Wtime() - start) / rounds;
  }
  qsort(times, TRIALS, sizeof *times, ascending);
  return times[TRIALS / 2];
}

static double at_least(double least, double value) { return value > least ? value : least; }

/* A message takes the overhead on each side, the latency, and its bytes at the bandwidth. */
static void fit(const char *channel, int other) {
  if (rank != 0 && rank != other) return;
  double small = round_trip(other, SMALL, 1) / 2;
  double large = round_trip(other, LARGE, 1) / 2;
  double overhead = at_least(0, (round_trip(other, SMALL, BURST) - 2 * small) / (BURST - 1));
  if (overhead > small / 2) overhead = small / 2;
  if (rank != 0) return;
  printf("\n[%s]\n", channel);
  printf("latency = \"%.0f ns\"\n", 1e9 * (small - 2 * overhead));
  printf("overhead = \"%.0f ns\"\n", 1e9 * overhead);
  printf("bandwidth = \"%.4f GB/s\"\n", (LARGE - SMALL) / at_least(1e-9, large - small) / 1e9);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int size, neighbours;
  MPI_Comm node;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_size(node, &neighbours);
  MPI_Comm_free(&node);
  if (argc != 3 || size != 3 || neighbours != (rank < 2 ? 2 : 1)) {
    fprintf(stderr, "usage: wrun -n 3 --nodes 2 fit-machine.c CORES SPEED\n");
    MPI_Abort(MPI_COMM_WORLD, 2);
  }
  if (rank == 0) printf("version = 1\ncores = %d\nspeed = %g\n", atoi(argv[1]), atof(argv[2]));
  fit("within", 1);
  MPI_Barrier(MPI_COMM_WORLD);
  fit("between", 2);
  return MPI_Finalize();
}
