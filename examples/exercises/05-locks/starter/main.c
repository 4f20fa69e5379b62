/* Runs your bank.c. The grader uses its own copy of this file. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

void deposit(int amount, int owner, MPI_Win win);

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  int deposits = argc > 1 ? atoi(argv[1]) : 1, account[2] = {0, 0};
  MPI_Win win;
  MPI_Win_create(account, sizeof account, sizeof *account, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  for (int i = 0; i < deposits; i++) deposit((rank * 7 + i * 13) % 50 + 1, i % size, win);
  MPI_Win_free(&win);
  printf("account %d: total %d, largest %d\n", rank, account[0], account[1]);
  MPI_Finalize();
  return 0;
}
