/* MPI-IO in the granted folder /scratch. What it writes is also read back with stdio. */
#include "check.h"

#define OK(call) CHECK((call) == MPI_SUCCESS)
#define PATH "/scratch/data"

enum { ROWS = 5, MOST = 256 };
static int on_disk[MOST];

static MPI_File create(int mode) {
  MPI_File f;
  OK(MPI_File_open(WORLD, PATH, MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_DELETE_ON_CLOSE | mode, MPI_INFO_NULL, &f));
  return f;
}

/* Reads the whole file once every rank has written, and returns how many ints it has. */
static int load(MPI_File f) {
  OK(MPI_File_sync(f));
  FILE *stream = fopen(PATH, "rb");
  int n = (int)fread(on_disk, sizeof(int), MOST, stream);
  fclose(stream);
  MPI_Barrier(WORLD);
  return n;
}

static int ints_in(const MPI_Status *status) {
  int n;
  MPI_Get_count(status, MPI_INT, &n);
  return n;
}

/* Each rank sees one column of a matrix, after a header of one int. */
static void columns(const char *representation) {
  MPI_File f = create(MPI_MODE_RDWR);
  MPI_Datatype column;
  MPI_Status status;
  MPI_Request request;
  MPI_Offset at;
  int mine[ROWS], back[ROWS + 2];
  for (int i = 0; i < ROWS; i++) mine[i] = i * size + rank;
  MPI_Type_create_subarray(1, &size, (int[]){1}, &rank, MPI_ORDER_C, MPI_INT, &column);
  MPI_Type_commit(&column);
  OK(MPI_File_set_view(f, 4, MPI_INT, column, representation, MPI_INFO_NULL));
  MPI_Type_free(&column);
  OK(MPI_File_write_all(f, mine, 2, MPI_INT, &status));
  OK(MPI_File_iwrite(f, mine + 2, 1, MPI_INT, &request));
  OK(MPI_Wait(&request, &status));
  OK(MPI_File_write_at_all_begin(f, 3, mine + 3, 2, MPI_INT));
  FAILS(IO, MPI_File_read_all_begin(f, back, 1, MPI_INT));
  OK(MPI_File_write_at_all_end(f, mine + 3, &status));
  CHECK(ints_in(&status) == 2 && load(f) == 1 + ROWS * size);
  for (int i = 0; i < ROWS * size; i++) CHECK(on_disk[1 + i] == (*representation == 'e' ? i << 24 : i));

  CHECK(MPI_File_get_position(f, &at) == MPI_SUCCESS && at == 3);
  CHECK(MPI_File_get_byte_offset(f, 2, &at) == MPI_SUCCESS && at == 4 + 4 * (2 * size + rank));
  OK(MPI_File_seek(f, -4, MPI_SEEK_END));
  OK(MPI_File_read(f, back, ROWS + 2, MPI_INT, &status));
  CHECK(ints_in(&status) == 4 && memcmp(back, mine + 1, 4 * sizeof(int)) == 0);

  char name[MPI_MAX_DATAREP_STRING];
  MPI_Datatype etype;
  MPI_Aint extent;
  OK(MPI_File_get_view(f, &at, &etype, &column, name));
  CHECK(at == 4 && etype == MPI_INT && MPI_Type_free(&column) == MPI_SUCCESS && strcmp(name, representation) == 0);
  CHECK(MPI_File_get_type_extent(f, MPI_DOUBLE_INT, &extent) == MPI_SUCCESS && extent == (*name == 'e' ? 12 : 16));
  OK(MPI_File_close(&f));
}

static void shared_pointer(void) {
  MPI_File f = create(MPI_MODE_RDWR);
  MPI_Offset at;
  int twice[2] = {rank, rank}, times[MOST] = {0}, back = -1;
  OK(MPI_File_set_view(f, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL));
  for (int i = 0; i < ROWS; i++) OK(MPI_File_write_shared(f, twice, 2, MPI_INT, MPI_STATUS_IGNORE));
  OK(MPI_File_write_ordered(f, &rank, 1, MPI_INT, MPI_STATUS_IGNORE));
  CHECK(MPI_File_get_position_shared(f, &at) == MPI_SUCCESS && at == (2 * ROWS + 1) * size && load(f) == at);
  for (int i = 0; i < 2 * ROWS * size; i += 2) CHECK(on_disk[i] == on_disk[i + 1] && ++times[on_disk[i]] <= ROWS);
  CHECK(on_disk[2 * ROWS * size + rank] == rank);
  OK(MPI_File_seek_shared(f, -size, MPI_SEEK_CUR));
  OK(MPI_File_read_ordered_begin(f, &back, 1, MPI_INT));
  OK(MPI_File_read_ordered_end(f, &back, MPI_STATUS_IGNORE));
  CHECK(back == rank);
  OK(MPI_File_close(&f));
}

/* All ranks write the same scattered cells, and no read may see two ranks' values. */
static void atomic_mode(void) {
  MPI_File f = create(MPI_MODE_RDWR);
  MPI_Datatype spaced;
  int cells[100];
  MPI_Type_create_resized(MPI_INT, 0, 8, &spaced);
  MPI_Type_commit(&spaced);
  OK(MPI_File_set_view(f, 0, MPI_INT, spaced, "native", MPI_INFO_NULL));
  OK(MPI_File_set_atomicity(f, 1));
  for (int round = 0; round < 10; round++) {
    for (int i = 0; i < LENGTH(cells); i++) cells[i] = rank;
    OK(MPI_File_write_at(f, 0, cells, LENGTH(cells), MPI_INT, MPI_STATUS_IGNORE));
    OK(MPI_File_read_at(f, 0, cells, LENGTH(cells), MPI_INT, MPI_STATUS_IGNORE));
    for (int i = 0; i < LENGTH(cells); i++) CHECK(cells[i] == cells[0]);
  }
  OK(MPI_File_close(&f));
}

static void sizes_and_modes(void) {
  MPI_File f = create(MPI_MODE_WRONLY), other;
  MPI_Offset at;
  OK(MPI_File_preallocate(f, 40));
  OK(MPI_File_preallocate(f, 8));
  CHECK(MPI_File_get_size(f, &at) == MPI_SUCCESS && at == 40);
  OK(MPI_File_set_size(f, 4));
  FAILS(NOT_SAME, MPI_File_set_size(f, rank));
  FAILS(ACCESS, MPI_File_read(f, &at, 1, MPI_INT, MPI_STATUS_IGNORE));
  FAILS(ARG, MPI_File_write_at(f, -1, &at, 1, MPI_INT, MPI_STATUS_IGNORE));
  FAILS(FILE_EXISTS, MPI_File_open(WORLD, PATH, MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_RDWR, MPI_INFO_NULL, &other));

  OK(MPI_File_open(WORLD, PATH, MPI_MODE_WRONLY | MPI_MODE_APPEND | MPI_MODE_SEQUENTIAL, MPI_INFO_NULL, &other));
  FAILS(UNSUPPORTED_OPERATION, MPI_File_seek(other, 0, MPI_SEEK_SET));
  OK(MPI_File_set_view(other, MPI_DISPLACEMENT_CURRENT, MPI_INT, MPI_INT, "native", MPI_INFO_NULL));
  OK(MPI_File_write_ordered(other, &rank, 1, MPI_INT, MPI_STATUS_IGNORE));
  CHECK(load(other) == 1 + size && on_disk[1 + rank] == rank);
  OK(MPI_File_close(&other));

  OK(MPI_File_open(WORLD, PATH, MPI_MODE_RDONLY, MPI_INFO_NULL, &other));
  FAILS(READ_ONLY, MPI_File_write(other, &rank, 1, MPI_INT, MPI_STATUS_IGNORE));
  OK(MPI_File_close(&f));
  FAILS(FILE, MPI_File_get_size(f, &at));
  FAILS(NO_SUCH_FILE, MPI_File_delete(PATH, MPI_INFO_NULL));
  FAILS(AMODE, MPI_File_open(WORLD, PATH, MPI_MODE_CREATE, MPI_INFO_NULL, &f));
}

int main(void) {
  begin();
  columns("native");
  columns("external32");
  shared_pointer();
  atomic_mode();
  sizes_and_modes();
  return end();
}
