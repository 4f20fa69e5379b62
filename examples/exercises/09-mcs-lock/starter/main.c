/* Runs your mcs.c. The grader uses its own copy of this file. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

void acquire(int rank, MPI_Win lock);
void release(int rank, MPI_Win lock);

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  int rounds = argc > 1 ? atoi(argv[1]) : 1, fields[3] = {-1, 0, -1}, counter = 0, owner = size - 1;
  MPI_Win lock, data;
  MPI_Win_create(fields, sizeof fields, sizeof *fields, MPI_INFO_NULL, MPI_COMM_WORLD, &lock);
  MPI_Win_create(&counter, sizeof counter, sizeof counter, MPI_INFO_NULL, MPI_COMM_WORLD, &data);
  MPI_Win_lock_all(0, lock);
  MPI_Win_lock_all(0, data);
  for (int round = 0; round < rounds; round++) {
    acquire(rank, lock);
    /* Nothing but your lock keeps two ranks from adding one to the same old value. */
    int old, unused;
    MPI_Fetch_and_op(NULL, &old, MPI_INT, owner, 0, MPI_NO_OP, data);
    MPI_Win_flush(owner, data);
    old++;
    MPI_Fetch_and_op(&old, &unused, MPI_INT, owner, 0, MPI_REPLACE, data);
    MPI_Win_flush(owner, data);
    release(rank, lock);
  }
  MPI_Win_unlock_all(data);
  MPI_Win_unlock_all(lock);
  MPI_Win_free(&data);
  MPI_Win_free(&lock);
  if (rank == owner) printf("the counter stands at %d\n", counter);
  MPI_Finalize();
  return 0;
}
