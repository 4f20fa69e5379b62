/* A call or two from each family of MPI that comm.c leaves out, on small and on large data.
 * Usage: families NAME/SIZE...   where SIZE is 8 or 256k. Prints "row microseconds-per-operation". */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define W MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

enum { MOST_RANKS = 64, LARGE = 256 * 1024 / sizeof(double) };

static int rank, size, next, previous;
static int n; /* doubles in a block */
static int counts[MOST_RANKS], displs[MOST_RANKS];
static double *out, *in;
static MPI_Comm ring;
static MPI_Win window, dynamic;
static MPI_File file;
static MPI_Op user_sum;
static MPI_Request persistent[2];

static void ssend(void) {
  MPI_Request request;
  MPI_Irecv(in, n, MPI_DOUBLE, previous, 0, W, &request);
  MPI_Ssend(out, n, MPI_DOUBLE, next, 0, W);
  MPI_Wait(&request, IGNORE);
}

static void bsend(void) {
  MPI_Bsend(out, n, MPI_DOUBLE, next, 0, W);
  MPI_Recv(in, n, MPI_DOUBLE, previous, 0, W, IGNORE);
}

static void start_persistent(void) {
  MPI_Status statuses[2];
  MPI_Startall(2, persistent);
  MPI_Waitall(2, persistent, statuses);
}

static void probe(void) {
  MPI_Request request;
  MPI_Status status;
  int count;
  MPI_Isend(out, n, MPI_DOUBLE, next, 0, W, &request);
  MPI_Probe(MPI_ANY_SOURCE, 0, W, &status);
  MPI_Get_count(&status, MPI_DOUBLE, &count);
  MPI_Recv(in, count, MPI_DOUBLE, status.MPI_SOURCE, 0, W, IGNORE);
  MPI_Wait(&request, IGNORE);
}

static void waitany(void) {
  enum { MANY = 16 };
  MPI_Request requests[MANY];
  int index;
  for (int i = 0; i < MANY; i++) MPI_Irecv(in + i, 1, MPI_DOUBLE, previous, i, W, &requests[i]);
  for (int i = 0; i < MANY; i++) MPI_Send(out, 1, MPI_DOUBLE, next, MANY - 1 - i, W);
  for (int i = 0; i < MANY; i++) MPI_Waitany(MANY, requests, &index, IGNORE);
}

static void gather(void) { MPI_Gather(out, n, MPI_DOUBLE, in, n, MPI_DOUBLE, 0, W); }
static void scatter(void) { MPI_Scatter(out, n, MPI_DOUBLE, in, n, MPI_DOUBLE, 0, W); }
static void allgatherv(void) { MPI_Allgatherv(out, n, MPI_DOUBLE, in, counts, displs, MPI_DOUBLE, W); }
static void alltoallv(void) { MPI_Alltoallv(out, counts, displs, MPI_DOUBLE, in, counts, displs, MPI_DOUBLE, W); }
static void reduce(void) { MPI_Reduce(out, in, n, MPI_DOUBLE, MPI_MAX, 0, W); }
static void reduce_scatter(void) { MPI_Reduce_scatter(out, in, counts, MPI_DOUBLE, MPI_SUM, W); }
static void scan(void) { MPI_Scan(out, in, n, MPI_DOUBLE, MPI_SUM, W); }
static void user_op(void) { MPI_Allreduce(out, in, n, MPI_DOUBLE, user_sum, W); }
static void neighbor(void) { MPI_Neighbor_alltoall(out, n, MPI_DOUBLE, in, n, MPI_DOUBLE, ring); }

static void ibcast(void) {
  MPI_Request request;
  MPI_Ibcast(in, n, MPI_DOUBLE, 0, W, &request);
  MPI_Wait(&request, IGNORE);
}

static void lock_get(void) {
  MPI_Win_lock(MPI_LOCK_SHARED, next, 0, window);
  MPI_Get(in, n, MPI_DOUBLE, next, 0, n, MPI_DOUBLE, window);
  MPI_Win_unlock(next, window);
}

static void swap(void) {
  int value = 1, expected = 0, old;
  MPI_Win_lock_all(0, window);
  MPI_Compare_and_swap(&value, &expected, &old, MPI_INT, next, 0, window);
  MPI_Win_unlock_all(window);
}

static void attach(void) {
  MPI_Win_attach(dynamic, in, n * sizeof *in);
  MPI_Win_detach(dynamic, in);
}

static void write_and_read(void) {
  MPI_Offset offset = (MPI_Offset)rank * n * sizeof *out;
  MPI_File_write_at_all(file, offset, out, n, MPI_DOUBLE, IGNORE);
  MPI_File_read_at(file, offset, in, n, MPI_DOUBLE, IGNORE);
}

static void pack(void) {
  int packed = 0, unpacked = 0;
  MPI_Pack(out, n, MPI_DOUBLE, in, n * sizeof *in, &packed, W);
  MPI_Unpack(in, packed, &unpacked, out, n, MPI_DOUBLE, W);
}

static void type(void) {
  MPI_Datatype column;
  MPI_Type_vector(100, 1, 100, MPI_DOUBLE, &column);
  MPI_Type_commit(&column);
  MPI_Type_free(&column);
}

static void duplicate(void) {
  MPI_Comm copy;
  MPI_Comm_dup(W, &copy);
  MPI_Comm_free(&copy);
}

static void group(void) {
  MPI_Group all, one;
  MPI_Comm_group(W, &all);
  MPI_Group_incl(all, 1, &next, &one);
  MPI_Group_free(&one);
  MPI_Group_free(&all);
}

static void query(void) {
  int *bound, found, number;
  MPI_Comm_rank(W, &number);
  MPI_Comm_size(W, &number);
  MPI_Comm_get_attr(W, MPI_TAG_UB, &bound, &found);
}

static void add(void *from, void *to, int *count, MPI_Datatype *unused) {
  (void)unused;
  for (int i = 0; i < *count; i++) ((double *)to)[i] += ((double *)from)[i];
}

static const struct {
  const char *name;
  void (*once)(void);
} rows[] = {
    {"ssend/", ssend},         {"bsend/", bsend},           {"persistent/", start_persistent},
    {"probe/", probe},         {"waitany/", waitany},       {"gather/", gather},
    {"scatter/", scatter},     {"allgatherv/", allgatherv}, {"alltoallv/", alltoallv},
    {"reduce/", reduce},       {"scan/", scan},             {"reduce-scatter/", reduce_scatter},
    {"user-op/", user_op},     {"ibcast/", ibcast},         {"neighbor/", neighbor},
    {"lock-get/", lock_get},   {"swap/", swap},             {"attach/", attach},
    {"file/", write_and_read}, {"pack/", pack},             {"type/", type},
    {"dup/", duplicate},       {"group/", group},           {"query/", query},
};

/* Doubles the number of turns until they take long enough on every rank. */
static double seconds_each(void (*once)(void)) {
  for (int turns = 1;; turns *= 2) {
    MPI_Barrier(W);
    double spent = MPI_Wtime();
    for (int i = 0; i < turns; i++) once();
    spent = MPI_Wtime() - spent;
    MPI_Allreduce(MPI_IN_PLACE, &spent, 1, MPI_DOUBLE, MPI_MAX, W);
    if (spent > 0.03) return spent / turns;
  }
}

static void measure(const char *row, void (*once)(void)) {
  n = strstr(row, "/256k") ? LARGE : 1;
  for (int i = 0; i < size; i++) {
    counts[i] = n;
    displs[i] = i * n;
  }
  MPI_Recv_init(in, n, MPI_DOUBLE, previous, 0, W, &persistent[0]);
  MPI_Send_init(out, n, MPI_DOUBLE, next, 0, W, &persistent[1]);
  double seconds = seconds_each(once);
  if (rank == 0) printf("%s %.4f\n", row, seconds * 1e6);
  MPI_Request_free(&persistent[0]);
  MPI_Request_free(&persistent[1]);
}

int main(int argc, char **argv) {
  static char room[1 << 20];
  void *exposed;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(W, &rank);
  MPI_Comm_size(W, &size);
  if (size < 2 || size > MOST_RANKS) MPI_Abort(W, 2);
  next = (rank + 1) % size;
  previous = (rank + size - 1) % size;
  out = malloc(size * LARGE * sizeof *out);
  in = malloc(size * LARGE * sizeof *in);
  for (int i = 0; i < size * LARGE; i++) out[i] = in[i] = i;
  MPI_Buffer_attach(room, sizeof room);
  MPI_Op_create(add, 1, &user_sum);
  MPI_Cart_create(W, 1, &size, (int[]){1}, 0, &ring);
  MPI_Win_allocate(LARGE * sizeof(double), 1, MPI_INFO_NULL, W, &exposed, &window);
  MPI_Win_create_dynamic(MPI_INFO_NULL, W, &dynamic);
  if (MPI_File_open(W, "families.dat", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file)) MPI_Abort(W, 2);
  for (int a = 1; a < argc; a++)
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
      if (strncmp(argv[a], rows[i].name, strlen(rows[i].name)) == 0) measure(argv[a], rows[i].once);
  MPI_File_close(&file);
  MPI_Win_free(&dynamic);
  MPI_Win_free(&window);
  return MPI_Finalize();
}
