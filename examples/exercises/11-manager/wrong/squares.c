/* The search stops just short of the square root.
 * Verdict: wrong-output, with "49 is not prime"
 */
#include <mpi.h>
#include <stdio.h>

/* Returns the next number of the input, or 0 at its end. */
static long next_number(void) {
  long number;
  return scanf("%ld", &number) == 1 ? number : 0;
}

/* An answer is a number and a factor of it, which is 1 for a prime. */
static void print_answer(const long answer[2]) {
  if (answer[1] == 1)
    printf("%ld is prime\n", answer[0]);
  else
    printf("%ld = %ld x %ld\n", answer[0], answer[1], answer[0] / answer[1]);
}

static void manage(int workers) {
  int busy = 0;
  for (int worker = 1; worker <= workers; worker++) {
    long number = next_number();
    MPI_Send(&number, 1, MPI_LONG, worker, 0, MPI_COMM_WORLD);
    busy += number != 0;
  }
  while (busy > 0) {
    long answer[2];
    MPI_Status status;
    MPI_Recv(answer, 2, MPI_LONG, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &status);
    long number = next_number();
    MPI_Send(&number, 1, MPI_LONG, status.MPI_SOURCE, 0, MPI_COMM_WORLD);
    print_answer(answer);
    busy -= number == 0;
  }
}

static void work(void) {
  long answer[2];
  for (;;) {
    MPI_Recv(&answer[0], 1, MPI_LONG, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (answer[0] == 0) return;
    answer[1] = 1;
    for (long factor = 2; factor * factor < answer[0] && answer[1] == 1; factor++)
      if (answer[0] % factor == 0) answer[1] = factor;
    MPI_Send(answer, 2, MPI_LONG, 0, 0, MPI_COMM_WORLD);
  }
}

int main(int argc, char **argv) {
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (size < 2) MPI_Abort(MPI_COMM_WORLD, 2); /* a manager needs a worker */
  if (rank == 0)
    manage(size - 1);
  else
    work();
  return MPI_Finalize();
}
