/* One-sided operations complete while their target computes and calls no MPI at all.
 *
 *   wrun -n 2 busy-target.c
 *   wrun -n 2 --nodes 2 busy-target.c
 *   wrun -n 2 busy-target.c plain-poll
 *
 * The last rank computes until rank 0 tells it to stop, and rank 0 does so only after a hundred whole epochs.
 * It looks for that word after each long stretch of work. An MPI that needs the target's help takes a stretch an epoch.
 *
 * With plain-poll it looks with a plain load, so such an MPI never ends. That works in wrun, but is a race.
 */
#include <mpi.h>
#include <stddef.h>
#include <stdio.h>

enum { EPOCHS = 100, STRETCH = 20000000 };

struct mailbox {
  int values[EPOCHS];
  volatile char stop; /* so that each plain look reads it anew */
};

static void deliver(const void *data, int bytes, int target, MPI_Aint offset, MPI_Win win) {
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, win);
  MPI_Put(data, bytes, MPI_BYTE, target, offset, bytes, MPI_BYTE, win);
  MPI_Win_unlock(target, win); /* returns once the data is in the target's memory */
}

static void interrupt(int target, MPI_Win win) {
  double start = MPI_Wtime();
  for (int i = 0; i < EPOCHS; i++) {
    int value = i + 1;
    deliver(&value, sizeof value, target, offsetof(struct mailbox, values) + i * sizeof value, win);
  }
  printf("lock, put and unlock took %.1f microseconds\n", (MPI_Wtime() - start) / EPOCHS * 1e6);
  const char stop = 1;
  deliver(&stop, sizeof stop, target, offsetof(struct mailbox, stop), win);
}

/* The lock keeps rank 0's put out while this rank reads. */
static char told_to_stop(const struct mailbox *box, int rank, MPI_Win win) {
  MPI_Win_lock(MPI_LOCK_SHARED, rank, 0, win);
  char stop = box->stop;
  MPI_Win_unlock(rank, win);
  return stop;
}

/* Sums Leibniz's series for as long as it may. */
static double compute_pi(const struct mailbox *box, int plain_poll, int rank, MPI_Win win) {
  double pi = 0, n = 1;
  do {
    for (int i = 0; i < STRETCH; i++, n += 4) pi += 4 / n - 4 / (n + 2);
  } while (!(plain_poll ? box->stop : told_to_stop(box, rank, win)));
  return pi;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  int target = size - 1;

  static struct mailbox box;
  MPI_Win win;
  MPI_Win_create(&box, sizeof box, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  if (rank == 0) interrupt(target, win);
  double pi = rank == target ? compute_pi(&box, argc > 1, rank, win) : 0;
  MPI_Win_free(&win);

  if (rank == target) {
    int sum = 0;
    for (int i = 0; i < EPOCHS; i++) sum += box.values[i];
    printf("rank %d got values with the sum %d, while it took pi as far as %f\n", rank, sum, pi);
  }
  MPI_Finalize();
  return 0;
}
