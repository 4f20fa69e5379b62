/* The program that the host's tests run. Its argument says what to do. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static int rank, size;

/* Every rank but the last spins outside MPI until the last one's put arrives. */
static void flag(void) {
    static volatile int raised;
    const int one = 1;
    MPI_Win win;
    MPI_Win_create((void *)&raised, sizeof raised, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    if (rank == size - 1) {
        usleep(100000);
        for (int target = 0; target < rank; target++) {
            MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, win);
            MPI_Put(&one, 1, MPI_INT, target, 0, 1, MPI_INT, win);
            MPI_Win_unlock(target, win);
        }
    } else {
        while (!raised) {}
    }
    MPI_Win_free(&win);
}

static void sum(void) {
    int total;
    MPI_Allreduce(&rank, &total, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0) printf("%d\n", total);
}

/* Each rank hangs in its own way. */
static void hang(void) {
    static volatile int never;
    printf("rank %d hangs\n", rank);
    if (rank == 0) getchar();
    if (rank == 1) while (!never) {}
    if (rank == 2) sleep(1000);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void flood(void) {
    for (int line = 0;; line++) printf("rank %d line %d\n", rank, line);
}

/* Each rank computes for a while, and sleeps. Rank 0 prints the least and the sum of their processor times. */
static void compute(void) {
    for (volatile int i = 0; i < 3000000; i++) {}
    usleep(200000);
    double used = (double)clock() / CLOCKS_PER_SEC, least, total;
    MPI_Reduce(&used, &least, 1, MPI_DOUBLE, MPI_MIN, 0, MPI_COMM_WORLD);
    MPI_Reduce(&used, &total, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0) printf("%f %f\n", least, total);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (!strcmp(argv[1], "flag")) flag();
    if (!strcmp(argv[1], "sum")) sum();
    if (!strcmp(argv[1], "hang")) hang();
    if (!strcmp(argv[1], "flood")) flood();
    if (!strcmp(argv[1], "compute")) compute();
    return MPI_Finalize();
}
